"""The changes of mass range that a file states, scan by scan."""

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.run import Scans, ScanSegment

_FEWEST_SCANS_IN_A_SEGMENT = 25


def stated_segments(spectra: Scans, lows_mz: Floats, highs_mz: Floats) -> tuple[ScanSegment, ...]:
    """Return the stretches over which each scan's range holds, or none if it never changes.

    Many exporters write 0, -9999 or the span of the ions that a scan saw, which states no range.
    """
    stated = (lows_mz >= 0) & (lows_mz < highs_mz) & (spectra.times_s > 0)
    order = np.flatnonzero(stated)[np.argsort(spectra.times_s[stated], kind="stable")]
    changes = np.flatnonzero((np.diff(lows_mz[order]) != 0) | (np.diff(highs_mz[order]) != 0))
    if not 1 < changes.size + 1 <= order.size / _FEWEST_SCANS_IN_A_SEGMENT:
        return ()
    if _are_spans(spectra, lows_mz, highs_mz):
        return ()
    firsts, lasts = order[np.append(0, changes + 1)], order[np.append(changes, -1)]
    columns = spectra.times_s[firsts], spectra.times_s[lasts], lows_mz[firsts], highs_mz[firsts]
    return tuple(ScanSegment(*row) for row in np.column_stack(columns).tolist())


def _are_spans(spectra: Scans, lows_mz: Floats, highs_mz: Floats) -> bool:
    filled = np.diff(spectra.offsets) > 0
    firsts, lasts = spectra.offsets[:-1][filled], spectra.offsets[1:][filled] - 1
    seen_mz = np.sort(spectra.mz[[firsts, lasts]], axis=0)
    return np.allclose(seen_mz, (lows_mz[filled], highs_mz[filled]), rtol=0, atol=0.01)
