"""One commit in the making: what came in, and then all that follows from it.

Labels follow from names, sheets and amendments; amounts from labels, ladders and calibrants; QC
verdicts from amounts; and samples from all of these. Each is a function of what came in alone,
which is why the order of arrival does not matter.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from operator import attrgetter
from typing import Any

from flavorwatch.clock import micros
from flavorwatch.ledger.corrections import corrections_of
from flavorwatch.ledger.encoding import digest_of
from flavorwatch.ledger.grounds import REACH
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.outcomes import Verdict
from flavorwatch.ledger.records import (
    AdoptionRecord,
    Body,
    CalibrationRecord,
    CheckRecord,
    CorrectionRecord,
    DecisionRecord,
    MethodRecord,
    RunRecord,
    SampleRecord,
    SignalRecord,
)
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import Author, LedgerState
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import method_text, method_version
from flavorwatch.processing.assessment import reassess
from flavorwatch.processing.kept_bundles import KeptBundles
from flavorwatch.processing.labelling import label_fields
from flavorwatch.processing.references import References
from flavorwatch.processing.routing import blanks_after_ladders, method_fields
from flavorwatch.processing.screening.upkeep import Screens
from flavorwatch.processing.truth import check_models
from flavorwatch.release.checks import check, qcs_beside
from flavorwatch.release.decisions import injections_of
from flavorwatch.release.gates import judge, runs_of
from flavorwatch.samples.sheet import Role
from flavorwatch.scoring.bundle import Bundle

OnSample = Callable[[str, SampleRecord, SampleRecord], None]


class Change:
    """Unless it is `saved` it is a rehearsal, which has no `layout` and writes no file.

    `on_sample` hears of each sample that changes, as it was and as it is now.
    """

    def __init__(
        self,
        state: LedgerState,
        bundles: KeptBundles,
        author: Author,
        layout: Layout,
        *,
        saved: bool,
    ) -> None:
        self.state, self.bundles, self.author = state, bundles, author
        self.layout, self.screens = layout if saved else None, Screens(state, layout, author)
        self.on_sample: list[OnSample] = []
        self.entered: list[str] = []
        self.reassessed: set[str] = set()
        self.failed_qcs: dict[str, str | None] = {}
        self._unlabelled: set[str] = set()
        self._moved: list[RunSummary] = []
        # It follows the clock, so that it outranks what was sent before a backup was restored.
        self._revision = max(micros(author.at) // 1000, state.revision + 1)
        self._versions: dict[int, tuple[Method, str]] = {}

    def put(self, key: str, body: Body) -> None:
        """Stage a record."""
        self.state.stage(key, body, self.author)

    def put_run(self, run_id: str, run: RunRecord) -> None:
        """Stage a run that is new, or whose reading, name or models have changed."""
        self._move(run_id, run)
        self._unlabelled.add(run_id)

    def relabel(self, run_ids: Iterable[str]) -> None:
        """Have some runs' labels worked out again."""
        self._unlabelled.update(run_ids)

    def reconsider(self, runs: Iterable[RunSummary]) -> None:
        """Have some runs' results and verdicts checked again, with those that follow from them."""
        self._moved += runs

    def add_method(self, method: Method) -> str:
        """Record a method if it is new, and return its version."""
        if id(method) not in self._versions:
            self._versions[id(method)] = method, (version := method_version(method))
            if not self.state.has(MethodRecord, version):
                self.put(version, MethodRecord(method.name, method_text(method)))
        return self._versions[id(method)][1]

    def adopt(self, method: Method) -> None:
        """Make a method's specifications apply to every sample of its name that still waits."""
        adopted = self.state.find(AdoptionRecord, method.name)
        in_force = self.state.method(adopted.method).judging if adopted and adopted.method else []
        if method.judging != in_force:
            self.put(method.name, AdoptionRecord(self.add_method(method)))

    def add_bundles(self, bundles: Iterable[Bundle]) -> tuple[str, ...]:
        """Keep some bundles in the ledger, and return their versions."""
        versions = tuple(map(self.bundles.add, bundles))
        for version in versions if self.layout else ():
            self.bundles.write(version)
        return versions

    def settle(self) -> None:
        """Stage all that follows from the change so far."""
        self.settle_runs()
        for sample_id in (due := self.state.grounds.due()):
            self._judge(sample_id)
        check_models(self.state, self.bundles, due, self.author)

    def settle_runs(self) -> None:
        """Stage the labels, results, QC verdicts and screens that follow from the change so far."""
        self._label()
        self.relabel(blanks_after_ladders(self.state, self._moved))
        self._label()
        moved = [*self._moved, *self._assess()]
        self._check(moved)
        self.screens.settle(moved)
        self._moved = []

    def _move(self, run_id: str, run: RunRecord) -> None:
        self._moved += [*filter(None, [self.state.runs.find(run_id)]), RunSummary.of(run_id, run)]
        self.put(run_id, run)

    def _label(self) -> None:
        runs, done = self.state.runs, set()
        for run in filter(None, map(runs.find, sorted(self._unlabelled))):
            if run.run_id in done:
                continue
            exports = runs.exports(run)
            corrections = corrections_of(self.state, exports)
            shared = label_fields(self.state, exports) | {
                "corrections": None if corrections == CorrectionRecord() else digest_of(corrections)
            }
            for each in exports:
                done.add(each.run_id)
                fields: dict[str, Any] = shared | {
                    "export_of": None if each is exports[0] else exports[0].run_id
                }
                fields |= method_fields(self.state, each, shared)
                if any(getattr(each, name) != value for name, value in fields.items()):
                    self._give_label(each.run_id, fields)
        self._unlabelled = set()

    def _give_label(self, run_id: str, fields: dict[str, Any]) -> None:
        if record := self.state.record(RunRecord, run_id):
            software = record.body.software or record.software or None
            self._move(run_id, replace(record.body, software=software, **fields))

    def _assess(self) -> list[RunSummary]:
        """Work out again each run whose label, ladder or calibration is not what it was."""
        state, references = self.state, References(self.state)
        starts = [
            run.place.at - REACH
            if run.role is Role.LADDER
            else references.calibrants(run.method_name).reach_of(run)
            for run in self._moved
            if run.counts
        ]
        reached = [start for start in starts if start is not None]
        runs = {run.run_id: run for run in state.runs.since(min(reached))} if reached else {}
        runs |= {key: state.runs.get(key) for key in {r.run_id for r in self._moved} - runs.keys()}
        changed = [run for run in runs.values() if references.basis(run) != run.basis]
        for run in sorted(changed, key=lambda run: run.place):
            signal = state.get(SignalRecord, run.run_id) if run.signal else None
            record = reassess(state, references, self.bundles, run, signal)
            calibration = record.calibration and references.calibration(run)
            if calibration and not state.has(CalibrationRecord, str(record.calibration)):
                self.put(str(record.calibration), calibration)
            self.put(run.run_id, record)
            self.reassessed.add(run.run_id)
        return changed

    def _check(self, moved: list[RunSummary]) -> None:
        qcs = [run for run in moved if run.role is Role.QC]
        run_ids = {run.run_id for qc in qcs for run in (qc, *qcs_beside(self.state, qc, 1))}
        for run in sorted(map(self.state.runs.get, run_ids), key=lambda run: run.place):
            verdict = check(self.state, run)
            if verdict != (self.state.find(CheckRecord, run.run_id) or CheckRecord(None)):
                self.put(run.run_id, verdict)
                if verdict.verdict is Verdict.FAIL and not verdict.excluded:
                    self.failed_qcs[run.run_id] = verdict.reason

    def _judge(self, sample_id: str) -> None:
        state = self.state
        decision = state.find(DecisionRecord, sample_id)
        if decision and decision.hold:
            # A hold takes in each new injection of its sample, and then follows that one too.
            covered = tuple(sorted({*decision.run_ids, *injections_of(state, sample_id)}))
            if covered != decision.run_ids:
                self.put(sample_id, replace(decision, run_ids=covered))
        record = state.record(SampleRecord, sample_id)
        earlier = record.body if record else SampleRecord(None)
        with state.grounds.noting() as grounds:
            sample = judge(state, sample_id, earlier)
        state.grounds.settle(sample_id, grounds)
        # The reason only repeats the gates and the decision, in the words of its own release.
        reason = sample.reason if decision else earlier.reason
        as_before = replace(sample, revision=earlier.revision, changed_at=earlier.changed_at)
        if replace(as_before, reason=reason) == earlier:
            return
        if self.screens.catch_up(runs_of(state, sample_id)):
            # No lot gets a new verdict on a screen against earlier references, or against none.
            self._judge(sample_id)
            return
        is_newly_held = decision and decision.hold and decision.hold not in str(earlier.reason)
        if record and not (earlier.revision or is_newly_held) and _is_same(sample, earlier):
            # A sample of format 1 gains its gates, and is no news to anyone.
            sample = replace(sample, revision=record.seq, changed_at=record.recorded_at)
            self.put(sample_id, replace(sample, reason=earlier.reason))
            return
        sample = replace(sample, revision=self._revision, changed_at=self.author.at)
        self.put(sample_id, sample)
        for hear in self.on_sample:
            hear(sample_id, earlier, sample)


def _is_same(one: SampleRecord, other: SampleRecord) -> bool:
    verdict = attrgetter("release", "may_ship", "specification", "results", "contents")
    return bool(verdict(one) == verdict(other))
