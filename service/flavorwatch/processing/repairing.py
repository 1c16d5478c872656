"""Making a damaged ledger whole again, with a hold on every sample that the loss could concern."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from flavorwatch.ledger.compaction import held_still
from flavorwatch.ledger.gaps import Gap
from flavorwatch.ledger.heartbeat import read_heartbeat
from flavorwatch.ledger.mending import mend_files
from flavorwatch.ledger.outcomes import Release
from flavorwatch.ledger.records import (
    AdoptionRecord,
    CalibrationRecord,
    DecisionRecord,
    MethodRecord,
    RepairRecord,
    RunRecord,
    RunStatus,
    SampleRecord,
    ScansRecord,
    SignalRecord,
)
from flavorwatch.ledger.scans import read_scans
from flavorwatch.ledger.state import Author, LedgerState
from flavorwatch.processing.arrival import path_on_disk, path_text
from flavorwatch.processing.batch import Batch
from flavorwatch.processing.change import Change
from flavorwatch.processing.intake import Job
from flavorwatch.processing.rereading import method_for
from flavorwatch.readers.paths import is_run, run_paths
from flavorwatch.release.gates import runs_of

_WHY = "the ledger was repaired"
_LOST = "its results were lost with part of the ledger; `flavorwatch retry` reads it again"


@dataclass
class Repair:
    """What a repair found and did. `recovered` counts the records taken back from the state.

    It `is_uncertain` if nothing tells what the lost records were.
    """

    faults: list[str]
    lost: Sequence[Gap] = ()
    set_aside: Path | None = None
    is_uncertain: bool = False
    recovered: int = 0
    read_again: int = 0
    held: list[str] = field(default_factory=list)


def repair(batch: Batch, who: str, folder: Path | None) -> Repair:
    """Set the damage aside, rebuild what can be rebuilt, and hold what it could concern.

    If the state had seen the lost records, it says exactly what they were. If not, any of them
    might have been a hold, so every sample is held.
    """
    writer, store = batch.writer, batch.writer.store
    with store.locked(), held_still(writer.layout), store.repairing():
        mended = mend_files(store)
        done = Repair(mended.faults, mended.gaps, mended.set_aside)
        if not mended.faults:
            return done
        done.is_uncertain = mended.lost_records and not mended.state_saw_all
        concerned: set[str] = set()
        with writer.change(who, _WHY) as change:
            if mended.state_saw_all:
                done.recovered, concerned = _recover(change, mended.gaps)
            elif done.is_uncertain:
                _drop_loose_ends(change, batch)
            _drop_lost_scans(change)
            done.held = _hold(change, sorted(concerned), mended.gaps)
            for gap in mended.gaps if mended.state_saw_all else ():
                change.put(f"{gap.first}-{gap.last}", RepairRecord(gap.first, gap.last))
        if done.is_uncertain:
            with store.reading() as state:
                jobs = list(_unknown_files(state, batch, folder))
            done.read_again = len(batch.run(jobs, who, _WHY).processed)
            with writer.change(who, _WHY) as change:
                done.held = _hold(change, change.state.samples.all(), mended.gaps)
                for gap in mended.gaps:
                    change.put(f"{gap.first}-{gap.last}", RepairRecord(gap.first, gap.last))
        writer.layout.damaged.unlink(missing_ok=True)
    return done


def _recover(change: Change, gaps: Sequence[Gap]) -> tuple[int, set[str]]:
    """Write again the lost records that are still current, and return whom they concern."""
    state = change.state
    lost = [record for gap in gaps for record in state.between(gap.first, gap.last)]
    for record in lost:
        author = Author(record.recorded_at, record.who, f"{record.why} (recovered by a repair)")
        state.stage(record.key, record.body, author)
    of_samples = {each.key for each in lost if isinstance(each.body, SampleRecord | DecisionRecord)}
    runs = filter(None, (state.runs.find(each.key) for each in lost))
    return len(lost), of_samples | {run.sample_id for run in runs}


def _drop_loose_ends(change: Change, batch: Batch) -> None:
    """Mend each record that refers to one which was lost."""
    state = change.state
    for route in batch.processing.routes:
        change.add_method(route.method)
    for adoption in list(state.records(AdoptionRecord)):
        if not state.has(MethodRecord, adoption.body.method or ""):
            change.put(adoption.key, AdoptionRecord(None))
    for sample_id in state.samples.all():
        state.grounds.make_due(sample_id)
    for run in (runs := state.runs.since()):
        record = whole = state.get(RunRecord, run.run_id)
        if run.method and not state.has(MethodRecord, run.method):
            whole = replace(whole, method=None, method_name=None, models=(), basis="")
        kept = tuple(each for each in run.choices if state.has(MethodRecord, each.method))
        whole = replace(whole, choices=kept)
        if run.calibration and not state.has(CalibrationRecord, run.calibration):
            whole = replace(whole, basis="")
        if run.signal and not state.has(SignalRecord, run.run_id):
            source = replace(run.source, status=RunStatus.REFUSED, reason=_LOST, transient=True)
            whole = RunRecord(
                source, method=whole.method, method_name=whole.method_name, models=whole.models
            )
        if whole != record:
            change.put_run(run.run_id, whole)
    change.relabel(run.run_id for run in runs)
    change.reconsider(runs)


def _drop_lost_scans(change: Change) -> None:
    for record in list(change.state.records(ScansRecord)):
        scans = record.body
        if scans.sha256 and change.layout and not read_scans(change.layout, record.key, scans):
            change.put(record.key, ScansRecord(scans.signature))


def _unknown_files(state: LedgerState, batch: Batch, folder: Path | None) -> Iterator[Job]:
    """Yield a job for each run in the lab's folders that the ledger does not hold.

    Unless a method is given, it gets that of the last run that the ledger does hold.
    """
    beat = read_heartbeat(batch.writer.layout)
    paths = {path for (path,) in state.rows("SELECT path FROM files")}
    read = "SELECT files.path FROM files JOIN runs USING (run_id) WHERE status = 'processed'"
    known = {path for (path,) in state.rows(read)}
    found = {
        Path(parent, entry.name)
        for parent in {path_on_disk(path).parent for path in paths}
        for entry in (os.scandir(parent) if parent.is_dir() else ())
        if is_run(entry.name, entry.is_dir())
    }
    roots = filter(None, [folder, path_on_disk(beat.folder) if beat else None])
    found |= set(run_paths([root for root in roots if root.is_dir()], lambda _: None))
    for last in state.runs.where(
        "status = 'processed' AND method_name NOT NULL ORDER BY at DESC LIMIT 1"
    ):
        batch.use(method_for(state, batch.writer.bundles, last, batch.processing))
    return (Job((path,)) for path in sorted(found) if path_text(path) not in known)


def _hold(change: Change, sample_ids: Sequence[str], gaps: Sequence[Gap]) -> list[str]:
    state, held = change.state, [key for key in sample_ids if runs_of(change.state, key)]
    lost = ", ".join(f"{gap.first} to {gap.last}" for gap in gaps) or "after a restore"
    reason = f"the ledger lost records {lost}, which may have concerned it"
    for sample_id in held:
        earlier = state.find(DecisionRecord, sample_id)
        if not (earlier and earlier.release is Release.HELD):
            run_ids = earlier.run_ids if earlier else ()
            change.put(
                sample_id, DecisionRecord(Release.HELD, reason, change.author.who, "", run_ids)
            )
    return held
