"""How large a difference must be to matter, judged by how the good lots differ among themselves."""

from typing import NamedTuple

import numpy as np

from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.screening.composition import CLEAR
from flavorwatch.screening.excess import excess
from flavorwatch.screening.peak_table import PeakTable

# Far higher is this many times the largest good lot: the more so, the more the good lots vary.
_FAR_HIGHER = (2.0, 3.5)
# A run vouches for the absence of an ion from this many times the faintest that it shows.
SEEN = 2.0
_MARGIN, _MOST_TRIALS = 1.5, 40
# Of a good lot's signal. However much the good lots differ, a new ion of this area is reported.
_CEILING_SHARE = 0.001


class Limits(NamedTuple):
    """A new ion counts from `clear` times the faintest of its own run, and from this `height`."""

    clear: float
    height: float


def far_higher(sizes: Floats) -> Floats:
    """Return how many times its largest size each substance may have. `sizes` has a row a lot."""
    spreads = sizes.max(axis=0) / np.median(sizes, axis=0).clip(min=1e-30)
    return np.asarray(np.clip(_FAR_HIGHER[0] * spreads, *_FAR_HIGHER))


def learn_limits(
    peaks: PeakTable, owners: Ints, most: Floats, faintest: Floats, bleed: Mask, narrow_s: float
) -> Limits:
    """Screen each good lot against the others. One odd lot does not raise the height."""
    least = SEEN * float(np.median(faintest))
    if faintest.size == 1:
        return Limits(CLEAR, least)
    lots = np.arange(0, faintest.size, 1 + (faintest.size - 1) // _MOST_TRIALS)
    oddest = np.zeros(lots.size)
    for trial, lot in enumerate(lots):
        own = owners == lot
        found = excess(peaks.take(own), peaks, most * ~own, faintest[lot])
        oddest[trial] = found.beyond[~bleed[own]].max(initial=0)
    ratios = oddest / faintest[lots]
    clear = float(np.clip(2 * np.quantile(ratios, 0.9), SEEN, CLEAR))
    usual = _MARGIN * np.quantile(oddest * (ratios >= clear), 0.75, method="lower")
    whole = np.median(np.bincount(owners, peaks.areas, faintest.size))
    return Limits(clear, max(least, float(min(usual, _CEILING_SHARE * whole / narrow_s))))
