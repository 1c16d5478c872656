"""Compiled work on many pairs of spectra."""

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.jit import kernel
from flavorwatch.screening.matching import match

fast_match = kernel(match)


@kernel
def matches(spectra: Floats, rows: Ints, others: Floats, other_rows: Ints) -> Floats:
    """Return the `match` of each pair of rows."""
    scores = np.empty(rows.size)
    for pair in range(rows.size):
        scores[pair] = fast_match(spectra[rows[pair]], others[other_rows[pair]])
    return scores


@kernel
def greatest(spectra: Floats, sources: Ints, amounts: Floats, rows: Ints, count: int) -> Floats:
    """Return the most of each ion that any one source, in its amount, gives each of some rows."""
    most = np.zeros((count, spectra.shape[1]))
    for pair in range(rows.size):
        own, source = most[rows[pair]], spectra[sources[pair]]
        for mass in range(own.size):
            own[mass] = max(own[mass], amounts[pair] * source[mass])
    return most
