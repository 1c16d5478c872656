"""The first look at a run: its total ion trace, and what the run says about how to integrate it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.chromatography.apexes import PeakWidths, peak_widths
from flavorwatch.chromatography.blocks import FEWEST_POINTS
from flavorwatch.chromatography.detection import Detection, detect_trace
from flavorwatch.chromatography.dropouts import collapsed_scans, lost_scans, stretches
from flavorwatch.chromatography.mass_axis import mass_offset, without_offset
from flavorwatch.chromatography.peak import Peak
from flavorwatch.chromatography.run import Run
from flavorwatch.chromatography.saturation import Saturation, find_saturation
from flavorwatch.chromatography.traces import ion_traces, mass_table, total_ion_trace
from flavorwatch.errors import RefusedError

Span = tuple[float, float]

_GAP_SCANS = 4.5


@dataclass(frozen=True)
class Survey:
    """A run with its integrated total ion trace.

    `threshold` is the least count that the instrument recorded. `kept` marks the scans that were
    not lost. `gaps_s` are the stretches without data, each long enough to hide a peak.
    `mass_offset` has been taken off the m/z values of `run`.
    """

    run: Run
    threshold: float
    kept: Mask
    widths: PeakWidths
    total: Detection
    gaps_s: tuple[Span, ...]
    saturation: Saturation | None
    mass_offset: float

    def ion_traces(self, windows: list[Span]) -> Floats:
        """Return a row for each sorted m/z window, at the times of the total ion trace."""
        return ion_traces(self.run.scans, windows, self._points)

    def mass_table(self, first: int, last: int, block: int = 1) -> Floats:
        """Return a spectrum for each whole block of the total ion trace's points in a range."""
        count = (last - first) // block
        points = self._points[first : first + count * block].reshape(count, -1)
        return mass_table(self.run.scans, points, self._masses)

    @cached_property
    def _points(self) -> Ints:
        size, block = self.total.chromatogram.times_s.size, self.total.scans_a_point
        return np.flatnonzero(self.kept)[: size * block].reshape(size, block)

    @cached_property
    def _masses(self) -> int:
        return int(self.run.scans.mz.max(initial=0)) + 2

    def peaks(self) -> tuple[Peak, ...]:
        """Return the total ion trace's peaks. Signal-to-noise is against a single scan's noise."""
        rows = self.total.peaks[["rt_s", "height", "area", "width_s", "floor", "noise"]].tolist()
        scan_noise = math.sqrt(self.total.scans_a_point)
        return tuple(
            Peak(
                rt_s=rt_s,
                height=height,
                log_height=math.log10(1 + height / max(floor, self.threshold, noise)),
                area=area,
                signal_to_noise=height / (noise * scan_noise),
                width_s=width_s,
            )
            for rt_s, height, area, width_s, floor, noise in rows
        )


def survey_run(run: Run) -> Survey:
    """Integrate a run's total ion trace, with settings that come from the run itself."""
    offset = mass_offset(run)
    run = without_offset(run, offset)
    scans = run.scans
    if scans.times_s.size < FEWEST_POINTS:
        raise RefusedError(
            f"The run has {scans.times_s.size} scans, too few for a chromatogram. "
            "Export the whole run."
        )
    threshold = float(scans.counts.min(initial=np.inf))
    if not 0 < threshold < np.inf:
        positive = scans.counts[scans.counts > 0]
        threshold = float(positive.min()) if positive.size else 1.0
    total = total_ion_trace(scans)
    if run.scan_range_mz:
        kept = ~lost_scans(total, threshold)
        filled = total > 0
        kept[filled] = ~collapsed_scans(total[filled], threshold)
    else:
        # Selected ions have no threshold, and their total leaps whenever their group changes.
        kept = ~lost_scans(total, threshold / 10)
    if np.count_nonzero(kept) < FEWEST_POINTS:
        kept[:] = True
    times_s, total = scans.times_s[kept], total[kept]
    widths = peak_widths(times_s, total)
    detection = detect_trace(times_s, total, widths, threshold)
    # Scans lost before the first signal are a solvent delay; those after the last are a gap.
    gaps_s = find_gaps(np.append(times_s, scans.times_s[-1]), widths)
    if run.scan_range_mz is None:
        # Selected ion monitoring may pause between its groups of ions.
        lost_s = scans.times_s[~kept]
        gaps_s = tuple(gap for gap in gaps_s if ((gap[0] < lost_s) & (lost_s < gap[1])).any())
    return Survey(run, threshold, kept, widths, detection, gaps_s, find_saturation(run), offset)


def find_gaps(times_s: Floats, widths: PeakWidths) -> tuple[Span, ...]:
    """Return the stretches between successive times that are long enough to hide a peak."""
    steps_s = np.diff(times_s)
    longest_s = max(_GAP_SCANS * float(np.median(steps_s)), widths.narrow_s / 2)
    return tuple(
        (float(times_s[start]), float(times_s[stop]))
        for start, stop in stretches(steps_s > longest_s)
    )
