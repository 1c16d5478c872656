"""One run's components, named and held against the good lots."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from flavorwatch.ledger.components import Component, Deviation, ScreenStatus, Unnamed
from flavorwatch.ledger.records import (
    AcceptanceRecord,
    ComponentsRecord,
    GoldStandardRecord,
    RunRecord,
    ScreenRecord,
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
    pure,
    stored,
    with_standard,
)
from flavorwatch.processing.screening.good_lots import internal_standard_of
from flavorwatch.processing.screening.kept_libraries import candidates_for
from flavorwatch.release.screen import excused_in_words
from flavorwatch.screening.composition import Composition
from flavorwatch.screening.gold_standard import GoldStandard, learn
from flavorwatch.screening.matching import is_same_substance
from flavorwatch.screening.screen import Difference, Finding, screen
from flavorwatch.screening.unnamed import unnamed_signal

_MOST_REMEMBERED = 16
# A run may be a little shorter than the good lots, as after a column is trimmed.
_SLACK = 1.05
# A file that does not state its scan range seems to begin at its lightest ion.
_SLACK_MZ = 10
_REMEDY = "Inject it again as the references were run, or set new ones"
_learnt: dict[str, GoldStandard] = {}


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

    def screened(self, key: str, gold: GoldStandardRecord) -> ScreenRecord:
        """Screen the run, and mark its unexpected `components`."""
        standard, lot = learnt(self._state, gold), self.against(gold.internal_standard)
        found = screen(
            lot, standard, blanks=self._blanks, limit_percent=gold.references.limit_percent
        )
        short = _cut_short(lot, standard)
        is_void = short or found.is_void
        reason = short or found.doubt
        excused = [self.deviation(each)[0] for each in found.excused]
        also = _REMEDY if is_void else excused_in_words(excused)
        return ScreenRecord(
            status=ScreenStatus.NOT_SCREENED if is_void else ScreenStatus.SCREENED,
            reason=". ".join(filter(None, (reason, also))) or None,
            gold_standard=key,
            references=standard.references,
            internal_standard=gold.internal_standard if found.against_internal_standard else None,
            limit_percent=_rounded(found.limit_percent),
            unexpected=tuple(self._marked(key, each) for each in found.unexpected),
            missing=tuple(self.deviation(each)[0] for each in found.missing),
        )

    def deviation(self, finding: Finding) -> tuple[Deviation, Component]:
        """Return a difference from the good lots, and the component that it concerns."""
        if finding.index is not None:
            each = self.components[finding.index]
        else:
            is_absent = finding.difference is Difference.MISSING
            (each,) = self._described([stored(finding.component)], [None], is_absent=is_absent)
        deviation = Deviation(
            finding.difference.value,
            each.rt_s,
            round(finding.aligned_rt_s, 3),
            each.base_mz,
            _rounded(finding.size_percent),
            tuple(map(_rounded, finding.usual_percent)),
            each.compound,
            each.library_name,
            each.match,
        )
        return deviation, each

    def _marked(self, key: str, finding: Finding) -> Deviation:
        deviation, each = self.deviation(finding)
        covering = acceptances_of(self._state, key, self._run.sample_id, deviation, each).values()
        who = min(
            (a.who for a in covering if deviation.size_percent <= a.most_percent), default=None
        )
        each = replace(each, difference=deviation.difference, accepted_by=who)
        if finding.index is None:
            self.components.append(replace(each, parted=True))
        else:
            self.components[finding.index] = each
        return replace(deviation, accepted_by=who)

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
            size = _rounded(c.area / unit) if unit else None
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


def acceptances_of(
    state: LedgerState, key: str, sample_id: str, deviation: Deviation, component: Component
) -> dict[str, AcceptanceRecord]:
    """Return the acceptances in force for a sample's unexpected component, whatever its size."""
    aligned = pure(replace(component, rt_s=deviation.aligned_rt_s))
    return {
        each.key: each.body
        for each in state.records(AcceptanceRecord)
        if not each.body.withdrawn
        and each.body.gold_standard == key
        and each.body.sample_id in (None, sample_id)
        and is_same_substance(pure(each.body.component), aligned)
    }


def learnt(state: LedgerState, gold: GoldStandardRecord) -> GoldStandard:
    """Return what belongs, as learnt once in each process."""
    if gold.basis not in _learnt:
        if len(_learnt) >= _MOST_REMEMBERED:
            _learnt.clear()
        _learnt[gold.basis] = learnt_from(state, gold, gold.run_ids)
    return _learnt[gold.basis]


def learnt_from(
    state: LedgerState, gold: GoldStandardRecord, run_ids: Sequence[str]
) -> GoldStandard:
    """Learn what belongs from some of the good lots."""
    runs = (ExaminedRun(state, state.runs.get(run_id), Library([])) for run_id in run_ids)
    return learn([run.against(gold.internal_standard) for run in runs], blanks_of(state, gold))


def blanks_of(state: LedgerState, gold: GoldStandardRecord) -> list[Composition]:
    """Return the blanks that were run before the good lots."""
    return [composition_of(state.get(ComponentsRecord, blank)) for blank in gold.blank_ids]


def _cut_short(lot: Composition, standard: GoldStandard) -> str | None:
    """Say so if a run does not span the good lots' light ions, or the peaks that most have."""
    lightest = standard.lots.masses.start
    if lot.mz_range and lot.mz_range[0] > lightest + _SLACK_MZ:
        return f"it was scanned from m/z {lot.mz_range[0]:.0f}, and the references from {lightest}"
    first_s, last_s = lot.span_s
    for usual in standard.usual:
        rt_s, is_common = usual.component.rt_s, 2 * usual.lots > standard.references
        if is_common and not usual.background and not first_s / _SLACK <= rt_s <= last_s * _SLACK:
            span = f"{first_s:.0f} to {last_s:.0f} s"
            return f"it spans only {span}, and the references have a peak at {rt_s:.0f} s"
    return None


def _rounded(percent: float) -> float:
    return float(f"{percent:.4g}")
