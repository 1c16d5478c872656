"""Putting a mass axis that has drifted back on whole masses."""

from dataclasses import replace

import numpy as np

from flavorwatch.chromatography.run import Run

# Light organic ions are about this much over a whole mass, and a tuned axis is this close to it.
_USUAL_EXCESS = 0.05
_IN_TUNE = 0.12
_HEAVIEST_MZ = 250
_FEWEST_POINTS, _POINTS = 200, 2000
# Under this, the m/z values are spread too evenly to have a centre, as in profile data.
_LEAST_AGREEMENT = 0.3


def mass_offset(run: Run) -> float:
    """Return how far the full scans' m/z values are above where they belong. In tune, it is 0."""
    step = 1 + run.scans.mz.size // _POINTS
    mz, counts = run.scans.mz[::step], run.scans.counts[::step]
    weights = np.sqrt(counts, dtype=np.float64) * (mz < _HEAVIEST_MZ)
    centre = weights @ np.exp(2j * np.pi * (mz - _USUAL_EXCESS))
    offset = float(np.angle(centre)) / (2 * np.pi)
    clear = (
        run.scan_range_mz
        and mz.size >= _FEWEST_POINTS
        and abs(centre) > _LEAST_AGREEMENT * weights.sum()
    )
    return round(offset, 2) if clear and abs(offset) > _IN_TUNE else 0.0


def without_offset(run: Run, offset: float) -> Run:
    """Return the run with its full scans' m/z values lowered by an offset."""
    return replace(run, scans=replace(run.scans, mz=run.scans.mz - offset)) if offset else run
