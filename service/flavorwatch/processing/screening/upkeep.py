"""Keeping each run's screen in step with all that it is worked out from."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from flavorwatch.digests import digest
from flavorwatch.ledger.components import ScreenStatus
from flavorwatch.ledger.grounds import REACH
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import (
    ComponentsRecord,
    GoldStandardRecord,
    ReferenceRecord,
    RunRecord,
    ScreenRecord,
)
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.screens import blank_before, gold_standards, resolved_as
from flavorwatch.ledger.state import Author, LedgerState
from flavorwatch.processing.screening.examining import ExaminedRun
from flavorwatch.processing.screening.good_lots import Choice, choose, gold_standard_of
from flavorwatch.processing.screening.kept_libraries import library_of
from flavorwatch.processing.screening.past_runs import past_runs
from flavorwatch.samples.sheet import Role

_NONE = ScreenStatus.NO_REFERENCES
# New runs wait while a commit is made, and this many screens take a few seconds.
SCREENS_A_COMMIT = 50


class Screens:
    """The screens of one change.

    References are recorded together with the screens of their past lots, so that a command which
    is interrupted leaves none in force that a lot has escaped. `spared` counts the lots that were
    too old. Names decide nothing, so a library leaves a `backlog` of runs for further commits.
    """

    def __init__(self, state: LedgerState, layout: Layout, author: Author) -> None:
        self._state, self._layout, self._author = state, layout, author
        self.backlog: list[str] = []
        self.spared = 0
        self._changed_sets: dict[str, datetime | None] = {}
        self._redone: set[str] = set()

    def set_references(
        self, key: str, references: ReferenceRecord, since: datetime | None = None
    ) -> None:
        """Stage a person's good lots, for the past lots since a time or else the recent ones."""
        self._state.stage(key, references, self._author)
        self._changed_sets[key] = since

    def redo(self, run_ids: Iterable[str]) -> None:
        """Have some runs screened afresh, after a change to the libraries or the acceptances."""
        self._redone.update(run_ids)

    def redo_in_turn(self, run_ids: Iterable[str]) -> None:
        """Have the first few of some runs screened afresh, and add the rest to the backlog."""
        run_ids = list(run_ids)
        self.redo(run_ids[:SCREENS_A_COMMIT])
        self.backlog += run_ids[SCREENS_A_COMMIT:]

    def catch_up(self, runs: Iterable[RunSummary]) -> bool:
        """Screen those of some runs that new references spared, and return whether any was."""
        standards = gold_standards(self._state)
        return bool(standards) and sum(self._screen(run, standards) for run in runs) > 0

    def settle(self, moved: list[RunSummary]) -> None:
        """Stage what follows from a change to some runs, each as it was and as it is."""
        state = self._state
        if not (moved or self._changed_sets or self._redone):
            return
        due = {run.run_id for run in moved}
        for blank in (run for run in moved if run.role is Role.BLANK):
            due.update(self._lots_after(blank))
        standards = gold_standards(state)
        concerned = {key for key, gold in standards.items() if _concerns(gold, moved)}
        for key in sorted(concerned | self._changed_sets.keys()):
            gold = gold_standard_of(state, chosen := state.get(ReferenceRecord, key))
            versions = chosen, gold.references, standards.get(key, gold).references
            methods = {each.method_name for each in versions}
            if is_new := gold != standards.get(key):
                state.stage(key, gold, self._author)
                due.update(gold.run_ids)
            if key in self._changed_sets:
                past = past_runs(state, methods, self._changed_sets[key])
                self.redo(past.due)
                self.spared += past.spared
            elif is_new:
                due.update(past_runs(state, methods).due)
        standards = gold_standards(state) if concerned or self._changed_sets else standards
        for run in map(state.runs.get, sorted(due | self._redone)):
            self._screen(run, standards)
        self._changed_sets, self._redone = {}, set()

    def _lots_after(self, blank: RunSummary) -> list[str]:
        runs = self._state.runs
        following = runs.nearest(blank.place, [Role.BLANK], REACH, [blank.method_name])
        end = following.place.at if following else blank.place.at + REACH
        query = "SELECT run_id FROM runs WHERE role = 'sample' AND at BETWEEN ? AND ?"
        return [run_id for (run_id,) in self._state.rows(query, blank.place.at, end)]

    def _screen(self, run: RunSummary, standards: Mapping[str, GoldStandardRecord]) -> bool:
        """Stage a run's screen, and return whether it changed."""
        state, is_lot = self._state, run.role is Role.SAMPLE and run.was_read
        choice = choose(standards, run) if is_lot else Choice()
        gold, resolved = standards.get(choice.key or ""), resolved_as(state, run.run_id)
        record = _before_screening(state, run, choice, gold, resolved) if is_lot else ScreenRecord()
        earlier = state.find(ScreenRecord, run.run_id)
        if resolved:
            results, blank = state.get(RunRecord, run.run_id), is_lot and blank_before(state, run)
            ladder = results.ladder and state.runs.get(results.ladder).signal
            places = results.method, [(each.compound, each.rt_s) for each in results.compounds]
            against = gold and (gold.basis, gold.references.limit_percent, run.sample_id)
            basis = digest(
                *(resolved, places, ladder, blank and resolved_as(state, blank)),
                *(against, choice, record.status, record.reason),
            )
            if earlier and earlier.basis == basis and run.run_id not in self._redone:
                return False
            record = replace(self._examine(run, record, gold), basis=basis)
        elif not earlier and record in (ScreenRecord(), ScreenRecord(status=_NONE)):
            return False
        if record != earlier:
            state.stage(run.run_id, record, self._author)
        return record != earlier

    def _examine(
        self, run: RunSummary, record: ScreenRecord, gold: GoldStandardRecord | None
    ) -> ScreenRecord:
        library = library_of(self._layout, self._state)
        if gold and record.gold_standard and record.status is ScreenStatus.SCREENED:
            # Imported here, so that a change which screens nothing does not pay for Numba.
            from flavorwatch.processing.screening.against_references import ScreenedRun

            examined: ExaminedRun = (lot := ScreenedRun(self._state, run, library))
            record = lot.screened(record.gold_standard, gold)
        else:
            examined = ExaminedRun(self._state, run, library)
        if (components := tuple(examined.components)) != examined.record.components:
            named = replace(examined.record, components=components)
            self._state.stage(run.run_id, named, self._author)
        return replace(record, unnamed=examined.unnamed()) if record.status else record


def _concerns(gold: GoldStandardRecord, moved: list[RunSummary]) -> bool:
    named = {lot.run_id for lot in gold.references.lots}
    return any(
        named & {run.run_id, run.export_of}
        or (run.role is Role.BLANK and run.at <= (gold.until or run.at))
        for run in moved
    )


def _before_screening(
    state: LedgerState,
    run: RunSummary,
    choice: Choice,
    gold: GoldStandardRecord | None,
    resolved: str | None,
) -> ScreenRecord:
    """Return a lot's status. It is `SCREENED` if nothing stands in the way of that."""
    if gold is None:
        status = ScreenStatus.NOT_SCREENED if choice.is_fault else _NONE
        return ScreenRecord(status=status, reason=choice.reason)
    record = ScreenRecord(gold_standard=choice.key, references=len(gold.run_ids))
    if (run.export_of or run.run_id) in gold.run_ids:
        return replace(record, status=ScreenStatus.REFERENCE)
    if not gold.run_ids:
        reason = "none of its references can be used. `flavorwatch reference list` says why"
    elif resolved:
        return replace(record, status=ScreenStatus.SCREENED)
    elif state.has(ComponentsRecord, run.run_id):
        reason = "its scans and its file are gone. Process a copy of the file, or inject it again"
    else:
        reason = "it has yet to be resolved into components"
    return replace(record, status=ScreenStatus.NOT_SCREENED, reason=reason)
