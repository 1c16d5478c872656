"""Finding where the detector was at its ceiling."""

from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats, Ints, Singles
from flavorwatch.chromatography.masses import mz_window
from flavorwatch.chromatography.run import Run

# Agilent's format ends just short of 2^23, where even one scan is known to be clipped.
_FORMAT_CEILING = (8_380_000, 2**23)
_LEAST_RANGE = 2.0


@dataclass(frozen=True)
class Saturation:
    """The time and m/z of every count that was clipped."""

    times_s: Floats
    mz: Floats

    def clips(
        self, mz: float | None, tolerance: float | None, start_s: float, end_s: float
    ) -> bool:
        """Tell whether an ion, or with none the total ion trace, was clipped between two times."""
        low, high = mz_window(mz, tolerance) if mz else (0, np.inf)
        during = (start_s <= self.times_s) & (self.times_s <= end_s)
        return bool((during & (low <= self.mz) & (self.mz < high)).any())


def find_saturation(run: Run) -> Saturation | None:
    """Look for flat tops: the run's highest count, repeated exactly in successive scans."""
    scans = run.scans
    ceiling = scans.counts.max(initial=0)
    points = np.flatnonzero(scans.counts == ceiling)
    owners = np.searchsorted(scans.offsets, points, side="right") - 1
    times_s, mz = [], []
    if _is_clipped(scans.counts, owners, np.round(scans.mz[points])):
        times_s, mz = [scans.times_s[owners]], [scans.mz[points]]
    for ion in run.selected_ions:
        top = np.flatnonzero(ion.counts == ion.counts.max(initial=0))
        ions = np.full(top.size, ion.mz)
        if _is_clipped(ion.counts, top, ions):
            times_s.append(ion.times_s[top])
            mz.append(ions)
    return Saturation(np.concatenate(times_s), np.concatenate(mz)) if times_s else None


def _is_clipped(counts: Floats | Singles, top_scans: Ints, top_mz: Floats) -> bool:
    ceiling = counts.max(initial=0)
    if _FORMAT_CEILING[0] <= ceiling <= _FORMAT_CEILING[1]:
        return True
    # Two equal scans can straddle an apex, and small whole counts repeat by chance.
    if top_scans.size < 3 or ceiling < max(_LEAST_RANGE * counts.min(), 1000):
        return False
    in_a_row = np.diff(np.unique(top_scans)) == 1
    return bool((in_a_row[1:] & in_a_row[:-1]).any() or (in_a_row.any() and np.ptp(top_mz) > 0))
