"""Cutting windows out of a run, with their ions put in step."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.blocks import FEWEST_POINTS, averaged
from flavorwatch.chromatography.detection import Detection
from flavorwatch.chromatography.skew import in_step, measure_skew
from flavorwatch.chromatography.survey import Span, Survey
from flavorwatch.chromatography.window import Noise, Window, counting_noise, ion_noise, rises

_POINTS_A_WIDTH = 4
_NOISE_SAMPLES = 12
_RISE_DEVIATIONS = 4.0
# Beside a compound's own ions. The fainter ones add time, and little else.
_MOST_IONS = 48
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

        If those are the times of the scans, the `wanted` masses and those that rise most follow.
        """
        survey, times_s = self._survey, detection.chromatogram.times_s
        first, last = times_s.searchsorted(span_s).tolist()
        first = max(min(first, last - FEWEST_POINTS), 0)
        last = min(max(last, first + FEWEST_POINTS), times_s.size)
        if last - first < FEWEST_POINTS:
            return None
        step_s = (times_s.item(last - 1) - times_s.item(first)) / (last - first - 1)
        block = max(min(int(width_s / step_s / _POINTS_A_WIDTH), (last - first) // 16), 1)
        own_s, scan_s = averaged(times_s[first:last], block), step_s / detection.scans_a_point
        masses = [mass for mass, _ in traces]
        rows = np.array([trace[first:last] for _, trace in traces]).reshape(-1, last - first)
        counts = averaged(rows, block).T
        if times_s is not survey.total.chromatogram.times_s:
            noise = counting_noise(detection, survey.threshold)
            lag_s = _SELECTED_LAG * scan_s
            return Window(own_s, np.array(masses), counts.copy(), noise, lag_s, full_scan=False)
        table = survey.mass_table(first, last, block)
        others = self._others(table, masses, wanted)
        if not masses + others:
            return None
        columns = np.array(masses + others, np.int64)
        counts = np.ascontiguousarray(np.concatenate((counts, table.take(others, axis=1)), axis=1))
        # The first trace keeps its own times. The total's are those of its middle mass.
        middle = (masses and masses[0]) or _middle_mass(columns, counts)
        delays: Floats = (columns > 0) * (columns - middle) * (self._skew_s / step_s / block)
        full_scan = survey.run.scan_range_mz is not None
        lag_s = (_SCANNED_LAG if full_scan else _SELECTED_LAG) * scan_s
        return Window(own_s, columns, in_step(counts, delays), self.noise, lag_s, full_scan)

    def _others(self, table: Floats, first: Sequence[int], wanted: Sequence[int]) -> list[int]:
        scores = rises(table, self.noise.per_count, self.noise.hidden)
        (rising,) = (scores > _RISE_DEVIATIONS).nonzero()
        if first and rising.size > _MOST_IONS:
            rising = rising[scores[rising].argsort()[-_MOST_IONS:]]
        low, high = self._survey.run.scan_range_mz or (1, 0)
        scanned = [mass for mass in wanted if low - 0.3 <= mass <= min(high + 0.3, scores.size - 1)]
        return sorted({*rising.tolist(), *scanned}.difference(first))

    @cached_property
    def _skew_s(self) -> float:
        return measure_skew(self._survey)


def _middle_mass(masses: Ints, counts: Floats) -> float:
    weights = 1 + counts.sum(axis=0)
    return float(masses @ weights / weights.sum())
