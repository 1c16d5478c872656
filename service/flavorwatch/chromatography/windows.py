"""Cutting windows out of a run, with their ions put in step."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.blocks import FEWEST_POINTS, averaged
from flavorwatch.chromatography.detection import Detection
from flavorwatch.chromatography.skew import in_step, measure_skew
from flavorwatch.chromatography.survey import Span, Survey
from flavorwatch.chromatography.window import Noise, Window, counting_noise, ion_noise, rises

_POINTS_A_WIDTH = 4
_NOISE_SAMPLES = 12
_RISE_DEVIATIONS = 4.0
# Beside a compound's own ions. The fainter ones add time, and little else.
_MOST_IONS = 56
# In scans: how far out of step ions may still be, after the skew is taken out and where it is not.
_SCANNED_LAG, _SELECTED_LAG = 0.3, 0.7


class Windows:
    """The windows of one run. Its noise and its skew are measured once."""

    def __init__(self, survey: Survey):
        self._survey = survey

    @cached_property
    def noise(self) -> Noise:
        """The noise of the run's scans."""
        survey = self._survey
        of_total = counting_noise(survey.total, survey.threshold)
        firsts = np.linspace(0, survey.total.noise.size - FEWEST_POINTS, _NOISE_SAMPLES, dtype=int)
        tables = [survey.mass_table(first, first + FEWEST_POINTS) for first in firsts.tolist()]
        return ion_noise(np.concatenate(tables, axis=1), of_total)

    def of_scans(self, span_s: Span, width_s: float) -> Window | None:
        """Return every ion that rises within a span, or None if the span has too few scans."""
        return self.of_traces(self._survey.total, [], span_s, width_s)

    def of_traces(
        self,
        detection: Detection,
        traces: Sequence[tuple[int, Floats]],
        span_s: Span,
        width_s: float,
        wanted: Sequence[int] = (),
    ) -> Window | None:
        """Return some traces with their masses, all on a detection's times, as the first columns.

        If those are the times of the scans, the `wanted` masses and all that rise follow.
        """
        survey, times_s = self._survey, detection.chromatogram.times_s
        first, last = times_s.searchsorted(span_s).tolist()
        first, last = max(min(first, last - FEWEST_POINTS), 0), max(last, first + FEWEST_POINTS)
        last = min(last, times_s.size)
        if last - first < FEWEST_POINTS:
            return None
        step_s = (times_s.item(last - 1) - times_s.item(first)) / (last - first - 1)
        block = max(min(int(width_s / step_s / _POINTS_A_WIDTH), (last - first) // 16), 1)
        lead = [mass for mass, _ in traces]
        counts = np.reshape([trace[first:last] for _, trace in traces], (-1, last - first))
        counts, masses = averaged(counts, block).T, np.array(lead, np.int64)
        if scanned := times_s is survey.total.chromatogram.times_s:
            low, high = survey.run.scan_range_mz or (1, 0)
            wanted = [mass for mass in wanted if low - 0.3 <= mass <= high + 0.3]
            noise, table = self.noise, survey.mass_table(first, last, block)
            scores = rises(table, noise.per_count, noise.hidden)
            rising = np.flatnonzero(scores > _RISE_DEVIATIONS)
            if lead:
                rising = rising[np.argsort(-scores[rising])[:_MOST_IONS]]
            others = sorted({*rising.tolist(), *wanted}.difference(lead))
            others = [mass for mass in others if mass < table.shape[1]]
            counts = np.concatenate((counts, table[:, others]), axis=1)
            masses = np.array(lead + others, np.int64)
            if not masses.size:
                return None
            # The first trace keeps its own times, and the total's are those of its middle mass.
            middle = lead[0] if lead and lead[0] else np.average(masses, weights=1 + counts.sum(0))
            delays = (masses > 0) * (masses - middle) * (self._skew_s / step_s / block)
            counts = in_step(np.ascontiguousarray(counts), np.asarray(delays, np.float64))
        else:
            noise = counting_noise(detection, survey.threshold)
        full_scan = scanned and survey.run.scan_range_mz is not None
        lag_s = (_SCANNED_LAG if full_scan else _SELECTED_LAG) * step_s / detection.scans_a_point
        own_s = averaged(times_s[first:last], block)
        return Window(own_s, masses, np.ascontiguousarray(counts), noise, lag_s, full_scan)

    @cached_property
    def _skew_s(self) -> float:
        return measure_skew(self._survey)
