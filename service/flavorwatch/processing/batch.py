"""A list of files, read by the workers and recorded."""

import queue
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from flavorwatch.ledger.compaction import compact
from flavorwatch.ledger.records import RunRecord, ScansRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.screens import resolved_as
from flavorwatch.processing.arrival import Arrival, Purpose, Refusal, path_on_disk
from flavorwatch.processing.change import Change
from flavorwatch.processing.intake import Intake, Job
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.processing.recording import add_choices
from flavorwatch.processing.rereading import (
    StaleRuns,
    method_for,
    reread,
    scans_job,
    scans_jobs,
    why_left_out,
)
from flavorwatch.processing.writer import LedgerWriter
from flavorwatch.settings import Settings

# Arrivals are gathered, since each commit is a file that queries open until it is compacted.
_GATHER_S = 2.0
_MOST_AT_ONCE = 128


@dataclass
class Tally:
    """How a batch went: the runs read or scored, the files known already, and the refusals.

    `waiting` says of each file that has no method yet why it has none.
    """

    processed: set[str] = field(default_factory=set)
    known: int = 0
    refused: dict[Path, str] = field(default_factory=dict)
    waiting: dict[Path, str] = field(default_factory=dict)


def rescore(change: Change, run_id: str, given: ProcessingMethod) -> bool:
    """Give a run other models or choices, which needs no reading. Return whether it had others."""
    run = change.state.get(RunRecord, run_id)
    new = replace(run, models=change.add_bundles(given.bundles), choices=add_choices(change, given))
    if new != run:
        change.put_run(run_id, replace(new, basis=""))
    return new != run


def offer_methods(change: Change, processing: ProcessingMethod, run_ids: Iterable[str]) -> None:
    """Let some runs that have no method yet choose among those that the lab has now."""
    for run in map(change.state.runs.get, sorted(run_ids)):
        if run.wait and not run.wait.reading:
            given = method_for(change.state, change.bundles, run, processing)
            rescore(change, run.run_id, replace(given, method=None, bundles=()))


class Batch:
    """Jobs for a ledger. `progress` is told how many are done, of how many."""

    def __init__(
        self,
        writer: LedgerWriter,
        processing: ProcessingMethod,
        settings: Settings,
        progress: Callable[[int, int], None],
    ) -> None:
        self.writer, self.processing, self.tally = writer, processing, Tally()
        self._settings, self._progress = settings, progress
        self._arrivals: queue.SimpleQueue[tuple[Job, Arrival]] = queue.SimpleQueue()
        self._intake = Intake(writer.store, processing, settings, self._arrivals.put)
        self._stale = StaleRuns(writer.bundles)
        self._done = self._total = 0

    def use(self, processing: ProcessingMethod) -> None:
        """Give new runs another method, without making it the lab's current one."""
        self._intake.processing = replace(processing, carried=True)

    def adopt(self, change: Change) -> None:
        """Make the methods that were named the lab's current ones."""
        for method in self.processing.named:
            change.adopt(method)

    def run(self, jobs: Iterable[Job], who: str, why: str, *, old_scans: bool = False) -> Tally:
        """Do the jobs and record them, with any second readings that they call for.

        With `old_scans`, it also takes in the scans of the runs from before an upgrade.
        """
        with self._intake:
            self._submit(jobs)
            with self.writer.change(who, why) as change:
                self.adopt(change)
            while self._submit_more(old_scans=old_scans):
                self.record(self._gather(), who, why)
                compact(self.writer.layout, time.time())
        self.writer.drop_old_scans(self._settings, who)
        compact(self.writer.layout, time.time())
        return self.tally

    def read(self, jobs: Iterable[Job]) -> list[Arrival]:
        """Do the jobs, and return the readings without recording them."""
        arrivals = []
        with self._intake:
            self._submit(jobs)
            while self._done < self._total:
                arrivals += self._gather()
        return [arrival for arrival in arrivals if not self._note_refusal(arrival)]

    def _submit(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self._intake.submit(job)
            self._total += 1

    def _submit_more(self, *, old_scans: bool) -> bool:
        """Return whether any job is left."""
        # Only once all else is in, so that a run is not read again for each ladder in turn.
        if self._done == self._total:
            with self.writer.store.reading() as state:
                self._submit(self._stale.jobs(state, self.processing))
                self._submit(scans_jobs(state, self.processing) if old_scans else ())
        return self._done < self._total

    def _gather(self) -> list[Arrival]:
        arrivals: list[Arrival] = []
        deadline = time.monotonic() + _GATHER_S
        while self._done < self._total and len(arrivals) < _MOST_AT_ONCE:
            try:
                timeout = max(deadline - time.monotonic(), 0) if arrivals else None
                arrivals.append(self._arrivals.get(timeout=timeout)[1])
            except queue.Empty:
                break
            self._done += 1
            self._progress(self._done, self._total)
        self._intake.done_with(len(arrivals))
        return arrivals

    def _note_refusal(self, arrival: Arrival) -> bool:
        if isinstance(arrival.outcome, Refusal):
            self.tally.refused[arrival.path] = arrival.outcome.reason
        return isinstance(arrival.outcome, Refusal)

    def _note_wait(self, run: RunSummary) -> None:
        path = path_on_disk(run.source.path)
        self.tally.waiting.pop(path, None)
        if run.wait:
            self.tally.waiting[path] = str(run.doubt)

    def record(self, arrivals: list[Arrival], who: str, why: str) -> None:
        """Record arrivals, and count them."""
        self.writer.record(arrivals, who, why)
        with self.writer.change(who, why) as change:
            for arrival in arrivals:
                run = change.state.runs.find(arrival.run_id)
                if arrival.purpose is Purpose.KEEP_SCANS or self._note_refusal(arrival) or not run:
                    continue
                self._note_wait(run)
                if run.is_refused:
                    self.tally.refused[arrival.path] = str(run.source.reason)
                elif arrival.outcome is None:
                    self._revisit(change, run, arrival.path)
                else:
                    self.tally.processed.add(arrival.run_id)

    def _revisit(self, change: Change, run: RunSummary, path: Path) -> None:
        """Give known content whichever method or models it has not had, and keep its scans."""
        state = change.state
        given = method_for(state, self.writer.bundles, run, self.processing)
        version = change.add_method(given.method) if given.method else None
        if reason := why_left_out(self.processing, given):
            self.tally.refused[path] = reason
        elif version != run.method or state.runs.where("stale AND run_id = ?", run.run_id):
            self._submit([reread(state, run, given, path)])
        elif rescore(change, run.run_id, given):
            self.tally.processed.add(run.run_id)
        else:
            self.tally.known += 1
            if state.find(ScansRecord, run.run_id) in (None, ScansRecord()) or not resolved_as(
                state, run.run_id
            ):
                self._submit([scans_job(state, run, self.processing)])
