"""When the full scans covered each mass. An ion that was not being scanned was not measured."""

import math
from collections.abc import Iterator

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.run import Scans, ScanSegment
from flavorwatch.chromatography.survey import Span, Survey

_SLACK_MZ = 0.3
# An ion at the very end of the range comes and goes with the jitter of the mass axis.
_LEAST_RISE_MZ = 1.5
# Background is in scan after scan, for longer than any peak whose edge is as sheer.
_PRESENT_SCANS, _ABSENT_SCANS = 60, 20
# In multiples of the instrument's threshold: a level that noise seldom takes to zero.
_CLEAR = 3.0
# Over this many scans, a peak's ions would fall by more than half on their way out.
_EDGE_SCANS = 4


class Coverage:
    """The stretches of a run in which the scans covered less than its whole mass range.

    The file may state them. Many do not, and then the background shows them: at one end of the
    range it breaks off from one scan to the next, where the ions of a peak would fade.
    """

    def __init__(self, survey: Survey) -> None:
        run = survey.run
        shown = _shown_segments(run.scans, survey.threshold) if run.scan_range_mz else ()
        self._segments = (*run.scan_segments, *shown)

    def gaps_s(self, mz: float) -> tuple[Span, ...]:
        """Return the stretches in which an ion was not being scanned."""
        return tuple(
            (segment.start_s, segment.end_s)
            for segment in self._segments
            if not segment.low_mz - _SLACK_MZ <= mz <= segment.high_mz + _SLACK_MZ
        )

    def misses(self, mz: float, time_s: float) -> bool:
        """Tell whether an ion was not being scanned at a time."""
        return any(start_s <= time_s <= end_s for start_s, end_s in self.gaps_s(mz))


def _shown_segments(scans: Scans, threshold: float) -> Iterator[ScanSegment]:
    """Look at each end of the range, forwards and backwards in time."""
    filled = np.flatnonzero(np.diff(scans.offsets))
    for order in filled, filled[::-1]:
        for sign, ends in (1, scans.offsets[order]), (-1, scans.offsets[order + 1] - 1):
            # With this sign on every mass, either end of the range is its low end.
            lowest = sign * scans.mz[ends]
            for first, limit in _rises(lowest):
                edge = [_tallest(scans, i, sign, limit) for i in order[first - _EDGE_SCANS : first]]
                counts, lost = edge[-1]
                if counts < max(_CLEAR * threshold, max(edge)[0] / 2):
                    continue
                stop = first + int(np.append(lowest[first:] <= lost + _SLACK_MZ, True).argmax())
                start_s, end_s = sorted(scans.times_s[order[[first, stop - 1]]].tolist())
                # The range is known only as far as the whole mass of the last ion seen.
                edge_mz = abs(math.floor(lowest[first:stop].min()))
                range_mz = (edge_mz, math.inf) if sign > 0 else (0, edge_mz)
                yield ScanSegment(start_s, end_s, *range_mz)


def _rises(lowest: Floats) -> Iterator[tuple[int, float]]:
    """Return each scan at which the lowest mass rises to stay, and the mass that it stays above."""
    firsts: Ints = np.flatnonzero(np.diff(lowest) > _LEAST_RISE_MZ) + 1
    firsts = firsts[(firsts >= _PRESENT_SCANS) & (firsts <= lowest.size - _ABSENT_SCANS)]
    after = lowest[firsts[:, None] + np.arange(_ABSENT_SCANS)].min(axis=1)
    before = lowest[firsts[:, None] - 1 - np.arange(_PRESENT_SCANS)].max(axis=1)
    rising = after - before > _LEAST_RISE_MZ
    return zip(firsts[rising].tolist(), after[rising].tolist(), strict=True)


def _tallest(scans: Scans, scan: int, sign: int, limit: float) -> tuple[float, float]:
    """Return the counts and the signed mass of a scan's tallest ion below a limit."""
    points = slice(*scans.offsets[scan : scan + 2])
    masses, counts = sign * scans.mz[points], scans.counts[points]
    tallest = np.where(masses < limit - _LEAST_RISE_MZ, counts, -1).argmax()
    return float(counts[tallest]), float(masses[tallest])
