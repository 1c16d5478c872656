"""What a run's screen rests on: the good lots laid under it, and each unexpected component."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.excerpts import IonTrace, Span, Spectrum, spectrum_of
from flavorwatch.errors import UserError
from flavorwatch.interface.evidence import RunEvidence
from flavorwatch.ledger.components import Deviation
from flavorwatch.ledger.records import GoldStandardRecord, ScreenRecord

if TYPE_CHECKING:
    from flavorwatch.processing.screening.reports import ComponentReport, LotComparison

# The latest good lots are drawn: these many as total ion traces, and these many ion by ion.
MOST_TOTALS, MOST_IONS = 20, 6
_BESIDE_WIDTHS, _LEAST_BESIDE_S = 4.0, 6.0


@dataclass(frozen=True)
class UnexpectedComponent:
    """A component with the traces of its strongest ions, and the good lots' of the first.

    `library` is the spectrum of the first of the report's candidates.
    """

    deviation: Deviation
    report: ComponentReport
    spectrum: Spectrum
    library: Spectrum | None
    traces: tuple[IonTrace, ...]
    references: tuple[IonTrace, ...]


@dataclass(frozen=True)
class _GoodLot:
    """A reference, lined up with a run on the compounds of both, and scaled to it."""

    evidence: RunEvidence
    own_s: Floats
    shifts_s: Floats
    scale: float

    def laid_under(self, trace: IonTrace) -> IonTrace:
        shifts_s = np.interp(trace.times_s, self.own_s, self.shifts_s)
        return IonTrace(trace.mz, trace.times_s + shifts_s, self.scale * trace.counts)

    def ion_trace(self, mz: float, span_s: Span) -> IonTrace:
        start_s, end_s = span_s - np.interp(span_s, self.own_s + self.shifts_s, self.shifts_s)
        return self.laid_under(self.evidence.ion_trace(mz, (start_s, end_s)))


class ScreenEvidence:
    """The evidence for one run's screen. Good lots are scaled as the screen sizes components."""

    def __init__(self, run: RunEvidence) -> None:
        self._run = run
        self.screen = run.state.find(ScreenRecord, run.run_id) or ScreenRecord()

    def total_range(self, times_s: Floats) -> tuple[Floats, Floats] | None:
        """Return the least and the most of the good lots' total ion traces, at some times."""
        levels = []
        for lot in self._good_lots:
            if total := lot.evidence.total():
                trace = lot.laid_under(IonTrace(None, total.times_s, total.counts))
                levels.append(np.interp(times_s, trace.times_s, trace.counts))
        return (np.min(levels, axis=0), np.max(levels, axis=0)) if levels else None

    def unexpected(self, most: int | None = None) -> list[UnexpectedComponent]:
        """Return the unexpected components: the largest first, and any that is accepted last."""
        if not self.screen.unexpected:
            return []
        from flavorwatch.processing.screening.reports import components_of

        run = self._run
        found = components_of(run.layout, run.state, run.run_id, None, None, unexpected=True)
        reports = {(each.component.rt_s, each.component.base_mz): each for each in found}
        ranked = sorted(
            self.screen.unexpected, key=lambda each: (bool(each.accepted_by), -each.size_percent)
        )
        return [self._component(each, reports[each.rt_s, each.base_mz]) for each in ranked[:most]]

    def comparison(self) -> LotComparison | None:
        """Return the run's similarity to its references and every difference, if it has any."""
        from flavorwatch.processing.screening.reports import comparisons_of

        if not self._good_lots:
            return None
        try:
            return comparisons_of(self._run.layout, self._run.state, self._run.run_id)[0]
        except UserError:
            return None

    @cached_property
    def _good_lots(self) -> list[_GoodLot]:
        run = self._run
        gold = run.state.find(GoldStandardRecord, self.screen.gold_standard or "")
        others = [each for each in gold.run_ids if each != run.run_id] if gold else []
        latest = sorted(others, key=lambda each: run.state.runs.get(each).place)[::-1]
        return [self._lined_up(run.other(each)) for each in latest[:MOST_TOTALS]]

    def _lined_up(self, good: RunEvidence) -> _GoodLot:
        own, wanted = ({c.compound: c for c in each.run.compounds} for each in (good, self._run))
        pairs = [(own[name].rt_s, wanted[name].rt_s) for name in own.keys() & wanted.keys()]
        own_s, wanted_s = np.array(sorted(each for each in pairs if all(each)) or [(0.0, 0.0)]).T
        name = self.screen.internal_standard
        sizes = [each[name].area if name in each else None for each in (own, wanted)]
        if not all(sizes):
            runs = good.analysis, self._run.analysis
            sizes = [sum(peak.area for peak in each.peaks) if each else None for each in runs]
        scale = sizes[1] / sizes[0] if sizes[0] and sizes[1] else 1.0
        return _GoodLot(good, own_s, np.sort(wanted_s) - own_s, scale)

    def _component(self, deviation: Deviation, report: ComponentReport) -> UnexpectedComponent:
        from flavorwatch.processing.screening.kept_libraries import library_of

        run, found = self._run, report.component
        ions = dict(zip(found.mz, found.counts, strict=True))
        strongest = sorted(ions, key=lambda mz: -ions[mz])[:3]
        beside_s = max(_BESIDE_WIDTHS * found.width_s, _LEAST_BESIDE_S)
        span_s = found.rt_s - beside_s, found.rt_s + beside_s
        best = report.candidates[0].name if report.candidates else None
        entries = (each for each in library_of(run.layout, run.state).entries if each.name == best)
        lots = [lot for lot in self._good_lots[:MOST_IONS] if run.scans and lot.evidence.scans]
        return UnexpectedComponent(
            deviation,
            report,
            spectrum_of(ions),
            next((spectrum_of(each.ions) for each in entries), None),
            tuple(run.ion_trace(mz, span_s) for mz in strongest if run.scans),
            tuple(lot.ion_trace(strongest[0], span_s) for lot in lots),
        )
