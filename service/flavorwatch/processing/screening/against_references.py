"""One run's components, held against the good lots."""

from collections.abc import Sequence
from dataclasses import replace

from flavorwatch.ledger.components import Component, Deviation, ScreenStatus
from flavorwatch.ledger.records import (
    AcceptanceRecord,
    ComponentsRecord,
    GoldStandardRecord,
    ScreenRecord,
)
from flavorwatch.ledger.state import LedgerState
from flavorwatch.libraries.search import Library
from flavorwatch.processing.screening.compositions import (
    composition_of,
    pure,
    stored,
)
from flavorwatch.processing.screening.examining import ExaminedRun, rounded
from flavorwatch.release.screen import excused_in_words
from flavorwatch.screening.composition import Composition
from flavorwatch.screening.gold_standard import GoldStandard, learn
from flavorwatch.screening.matching import is_same_substance
from flavorwatch.screening.screen import Difference, Finding, screen

_MOST_REMEMBERED = 16
# A run may be a little shorter than the good lots, as after a column is trimmed.
_SLACK = 1.05
# A file that does not state its scan range seems to begin at its lightest ion.
_SLACK_MZ = 10
_REMEDY = "Inject it again as the references were run, or set new ones"
_learnt: dict[str, GoldStandard] = {}


class ScreenedRun(ExaminedRun):
    """A run that can be told from the good lots."""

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
            limit_percent=rounded(found.limit_percent),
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
            rounded(finding.size_percent),
            tuple(map(rounded, finding.usual_percent)),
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
