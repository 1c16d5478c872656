"""Whether two components are one substance."""

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.drift import USUAL_SHARE
from flavorwatch.jit import kernel
from flavorwatch.screening.composition import PureComponent, spectra_of

SAME_MATCH = 0.8


def is_same_substance(one: PureComponent, other: PureComponent) -> bool:
    """Say whether components of two runs agree in time and spectrum, whatever their sizes.

    To leave drift out of it, give each the `aligned_rt_s` of its finding as its time.
    """
    reach_s = max(one.width_s, other.width_s, USUAL_SHARE * one.rt_s)
    if abs(one.rt_s - other.rt_s) > reach_s:
        return False
    first, second = spectra_of([one, other])
    return match(first, second) >= SAME_MATCH


@kernel
def matches(spectra: Floats, rows: Ints, others: Floats, other_rows: Ints) -> Floats:
    """Return the `match` of each pair of rows."""
    scores = np.empty(rows.size)
    for pair in range(rows.size):
        scores[pair] = match(spectra[rows[pair]], others[other_rows[pair]])
    return scores


@kernel
def match(one: Floats, other: Floats) -> float:
    """Return the cosine of two spectra's square roots, on the ions that could show in both.

    A small peak has lost its minor ions to the threshold. Its faintest ion tells how many.
    """
    top = other_top = 1e-300
    least = other_least = np.inf
    for mass in range(one.size):
        top, other_top = max(top, one[mass]), max(other_top, other[mass])
        least = min(least, one[mass]) if one[mass] > 0 else least
        other_least = min(other_least, other[mass]) if other[mass] > 0 else other_least
    floor = min(1.5 * max(least / top, other_least / other_top), 0.3)
    both = first = second = 1e-300
    for mass in range(one.size):
        a, b = one[mass] / top, other[mass] / other_top
        if max(a, b) >= floor:
            both, first, second = both + np.sqrt(a * b), first + a, second + b
    return float(both / np.sqrt(first) / np.sqrt(second))
