"""One run's components, with their names and sizes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from flavorwatch.ledger.components import Component, Unnamed
from flavorwatch.ledger.records import (
    ComponentsRecord,
    RunRecord,
    SignalRecord,
)
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.screens import blank_before
from flavorwatch.ledger.state import LedgerState
from flavorwatch.libraries.entry import Phase
from flavorwatch.libraries.search import Library
from flavorwatch.method.retention_index import retention_index
from flavorwatch.processing.screening.compositions import (
    composition_of,
    compounds_in,
    with_standard,
)
from flavorwatch.processing.screening.good_lots import internal_standard_of
from flavorwatch.processing.screening.kept_libraries import candidates_for
from flavorwatch.screening.composition import Composition
from flavorwatch.screening.unnamed import unnamed_signal


class ExaminedRun:
    """A run that has been resolved, with what its method, its ladder and the libraries add."""

    def __init__(self, state: LedgerState, run: RunSummary, library: Library) -> None:
        self._state, self._run, self._library = state, run, library
        self._results = state.get(RunRecord, run.run_id)
        self.record = state.get(ComponentsRecord, run.run_id)
        self._composition = composition_of(self.record)
        self._named = compounds_in(state, self._results, self._composition)
        self._own = self.against(internal_standard_of(state, self._results))

    def against(self, standard: str | None) -> Composition:
        """Return the run with its sizes against an internal standard."""
        return with_standard(self._composition, self._named, standard)

    @cached_property
    def components(self) -> list[Component]:
        """The run's components, before any comparison."""
        measured = [each for each in self.record.components if not each.parted]
        names = {index: name for name, index in reversed(self._named.items())}
        return self._described(measured, [names.get(index) for index in range(len(measured))])

    def unnamed(self) -> Unnamed | None:
        """Return how much of the run its method leaves unnamed."""
        if not (self._run.method and self.record.mz_range):
            return None
        found = unnamed_signal(self._own, set(self._named.values()), self._blanks, self._solvent())
        rt_s = None if found.largest is None else self._own.components[found.largest].rt_s
        shares = round(found.sum_percent, 4), round(found.largest_percent, 4)
        return Unnamed(*shares, rt_s, found.is_large)

    def _solvent(self) -> set[int]:
        """Return the components that area percents leave out as solvent."""
        until_s = self._state.get(SignalRecord, self._run.run_id).analysis.solvent_until_s or 0
        compounds = self._state.method(str(self._run.method)).compounds
        named = (self._named.get(each.name) for each in compounds if each.solvent)
        early = {n for n, each in enumerate(self._own.components) if each.rt_s <= until_s}
        return (early | {n for n in named if n is not None}) - {self._own.internal_standard}

    @cached_property
    def _blanks(self) -> list[Composition]:
        blank = blank_before(self._state, self._run)
        return [composition_of(self._state.get(ComponentsRecord, blank))] if blank else []

    def _described(
        self, measured: Sequence[Component], names: Sequence[str | None], *, is_absent: bool = False
    ) -> list[Component]:
        ladder, standard = self._results.ladder, self._own.internal_standard
        alkanes = self._state.get(SignalRecord, ladder).analysis.alkanes if ladder else ()
        unit = None if standard is None else self._own.components[standard].area / 100
        plain = []
        for c, name in zip(measured, names, strict=True):
            # What is absent has the good lots' time, which this run's ladder does not speak for.
            index = None if is_absent else retention_index(c.rt_s, alkanes)
            size = rounded(c.area / unit) if unit else None
            peak = c.rt_s, c.height, c.area, c.width_s, c.signal_to_noise, c.mz, c.counts
            plain.append(Component(*peak, name, index and round(index, 1), size))
        phase = phase_of(self._state, self._run)
        found = candidates_for(self._library, plain, self.record, phase, most=1)
        return [
            replace(
                each, library_name=c[0].name, match=c[0].match, reverse_match=c[0].reverse_match
            )
            if c and not c[0].is_ruled_out
            else each
            for each, c in zip(plain, found, strict=True)
        ]


def phase_of(state: LedgerState, run: RunSummary) -> Phase:
    """Return the kind of column that a run was made on."""
    return state.method(run.method).column_phase if run.method else Phase.DB_5


def rounded(percent: float) -> float:
    """Return a size to four digits."""
    return float(f"{percent:.4g}")
