"""Each compound's traces, from selected ion monitoring if it covers them, or from the scans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.analysis.coverage import Coverage
from flavorwatch.arrays import Floats
from flavorwatch.chromatography.blocks import FEWEST_POINTS, averaged
from flavorwatch.chromatography.detection import Detection, detect, detect_trace
from flavorwatch.chromatography.run import SelectedIon
from flavorwatch.chromatography.survey import Span, Survey, find_gaps
from flavorwatch.chromatography.traces import mz_window
from flavorwatch.method.definition import Compound
from flavorwatch.method.ions import ions_of


@dataclass(frozen=True)
class Channel:
    """A compound's integrated quantifier trace, and its qualifiers at the same times.

    `qualifiers` is keyed by m/z, and lacks those that the run did not acquire.
    """

    quantifier: Detection
    qualifiers: dict[float, Floats]
    gaps_s: tuple[Span, ...]


class Channels:
    """The traces of a method's ions in one run. Each is extracted and integrated once."""

    def __init__(self, survey: Survey, compounds: Sequence[Compound], tolerance: float | None):
        self._survey, self._tolerance = survey, tolerance
        self._coverage = Coverage(survey)
        quantifiers = self._scanned([c.quantifier_mz for c in compounds if c.quantifier_mz])
        windows = self._scanned([mz for compound in compounds for mz in ions_of(compound)])
        traces, total = survey.ion_traces(windows), survey.total
        self._traces = dict(zip(windows, traces, strict=True))
        rows = traces[[windows.index(window) for window in quantifiers]]
        times_s = total.chromatogram.times_s
        detections = detect(times_s, rows, survey.widths, survey.threshold, total.scans_a_point)
        self._detections = dict(zip(quantifiers, detections, strict=True))
        self._selected = [_without_lost_scans(ion, survey) for ion in survey.run.selected_ions]
        self._selected_detections: dict[int, Detection] = {}

    def of(self, compound: Compound, rt_s: float) -> Channel | None:
        """Return a compound's traces, or None if its quantifier was not acquired at `rt_s`."""
        survey = self._survey
        if compound.quantifier_mz is None:
            return Channel(survey.total, {}, survey.gaps_s)
        quantifier = self._detections.get(mz_window(compound.quantifier_mz, self._tolerance))
        gaps_s = survey.gaps_s
        if ion := self._monitored(compound.quantifier_mz, rt_s):
            quantifier = self._detect_selected(ion)
            gaps_s += find_gaps(ion.times_s, survey.widths)
        elif quantifier is None or self._coverage.misses(compound.quantifier_mz, rt_s):
            return None
        else:
            gaps_s += self._coverage.gaps_s(compound.quantifier_mz)
        traces = {mz: self._qualifier(mz, rt_s, quantifier) for mz in compound.qualifier_mz}
        return Channel(quantifier, {mz: y for mz, y in traces.items() if y is not None}, gaps_s)

    def _scanned(self, ions_mz: list[float]) -> list[Span]:
        """Return the sorted, distinct windows of those ions that the full scans cover."""
        low, high = self._survey.run.scan_range_mz or (np.inf, 0)
        return sorted(
            {mz_window(mz, self._tolerance) for mz in ions_mz if low - 0.3 <= mz <= high + 0.3}
        )

    def _monitored(self, mz: float, rt_s: float) -> SelectedIon | None:
        low, high = mz_window(mz, self._tolerance)
        for ion in self._selected:
            usable = low <= ion.mz < high and ion.times_s.size >= FEWEST_POINTS
            if usable and abs(ion.times_s - rt_s).min() < 2 * self._survey.widths.wide_s:
                return ion
        return None

    def _detect_selected(self, ion: SelectedIon) -> Detection:
        if id(ion) not in self._selected_detections:
            least = float(ion.counts.min(where=ion.counts > 0, initial=self._survey.threshold))
            detection = detect_trace(ion.times_s, ion.counts, self._survey.widths, least)
            self._selected_detections[id(ion)] = detection
        return self._selected_detections[id(ion)]

    def _qualifier(self, mz: float, rt_s: float, quantifier: Detection) -> Floats | None:
        times_s = quantifier.chromatogram.times_s
        if ion := self._monitored(mz, rt_s):
            block = min(quantifier.scans_a_point, ion.times_s.size)
            own = averaged(ion.times_s, block), averaged(ion.counts, block)
            return np.asarray(np.interp(times_s, *own))
        if self._coverage.misses(mz, rt_s):
            return None
        trace = self._traces.get(mz_window(mz, self._tolerance))
        if trace is None or not self._survey.run.selected_ions:
            return trace
        return np.asarray(np.interp(times_s, self._survey.total.chromatogram.times_s, trace))


def _without_lost_scans(ion: SelectedIon, survey: Survey) -> SelectedIon:
    kept = (ion.counts > 0) | (np.interp(ion.times_s, survey.run.scans.times_s, survey.kept) > 0.5)
    return SelectedIon(ion.mz, ion.times_s[kept], ion.counts[kept])
