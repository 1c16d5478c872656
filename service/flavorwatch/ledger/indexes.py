"""What each kind of record adds to the state's indexes, and whose verdicts it makes due."""

from typing import TYPE_CHECKING, Any

from flavorwatch.flags import Flag
from flavorwatch.ledger import records
from flavorwatch.ledger.choices import NO_METHOD
from flavorwatch.ledger.encoding import adapter
from flavorwatch.ledger.outcomes import Release, Verdict
from flavorwatch.ledger.records import Record, RunStatus
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.samples.keys import file_key, folder_name
from flavorwatch.samples.saves import Roster
from flavorwatch.samples.sheet import Role

if TYPE_CHECKING:
    from flavorwatch.ledger.state import LedgerState


def index_record(state: "LedgerState", record: Record[Any]) -> None:
    """Bring the indexes up to date with a record that has just become current."""
    if index := _INDEXES.get(type(record.body)):
        index(state, record)


def _replace(state: "LedgerState", table: str, *values: object) -> None:
    state.rows(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", *values)


def _json(value: object) -> bytes:
    return adapter(type(value)).dump_json(value, exclude_defaults=True)


def _run_changed(state: "LedgerState", run: RunSummary | None) -> None:
    if run is None:
        return
    state.grounds.change(run.role, run.place.at)
    if run.wait and run.role is not Role.SAMPLE:
        state.grounds.change(NO_METHOD, run.place.at)
    if run.role is Role.SAMPLE and run.sample_id:
        state.grounds.make_due(run.sample_id)
        state.grounds.change(f"id {run.sample_id.casefold()}")
    for (name,) in state.rows("SELECT DISTINCT name FROM names WHERE run_id = ?", run.run_id):
        state.grounds.change(f"name {name}")
    if original := run.export_of and state.runs.find(run.export_of):
        state.grounds.change(original.role, original.place.at)


def _name_lost(state: "LedgerState", path: str) -> None:
    for (sheet,) in state.rows("SELECT sheet FROM rows WHERE name = ?", file_key(path)):
        state.grounds.change(f"sheet {sheet}")


def _index_run(state: "LedgerState", record: Record[records.RunRecord]) -> None:
    run, source = RunSummary.of(record.key, record.body), record.body.source
    _run_changed(state, earlier := state.runs.find(record.key))
    if earlier and (source.renamed or earlier.source.path != source.path):
        _name_lost(state, earlier.source.path)
    unnamed = any(finding.flag is Flag.NO_LADDER for finding in record.body.findings)
    is_stale = unnamed and record.body.identified_by != record.body.ladder
    is_stale |= bool(run.wait and run.wait.reading)
    is_gone = source.status is RunStatus.SUPERSEDED
    _replace(
        state,
        "runs",
        *(run.run_id, run.at, source.file_name, run.role, run.method_name, source.status),
        None if is_gone or run.export_of else run.counts,
        *(run.listed, run.sample_id.casefold(), is_stale, source.transient),
        source.processed_at if run.is_refused and not run.excluded else None,
        source.path,
        None if is_gone or source.renamed else file_key(source.path),
        *(folder_name(source.path), bool(run.wait), _json(run)),
    )
    state.search.note(run)
    _run_changed(state, run)


def _index_file(state: "LedgerState", record: Record[records.FileRecord]) -> None:
    path, file = record.key, record.body
    if file.renamed or state.rows("SELECT 1 FROM files WHERE path = ?", path):
        _name_lost(state, path)
    name = None if file.renamed else file_key(path)
    _replace(state, "files", path, file.run_id, file.size, file.mtime_ns, name, folder_name(path))
    state.grounds.change(f"name {file_key(path)}")
    _run_changed(state, state.runs.find(file.run_id))


def _index_scans(state: "LedgerState", record: Record[records.ScansRecord]) -> None:
    signature = record.body.signature
    signed = (signature.key, _json(signature)) if signature else (None, None)
    _replace(state, "scans", record.key, record.body.size, record.recorded_at, *signed)
    state.rows("INSERT OR IGNORE INTO resolved (run_id, waits) VALUES (?, true)", record.key)


def _index_components(state: "LedgerState", record: Record[records.ComponentsRecord]) -> None:
    mz_range = record.body.mz_range or (None, None)
    _replace(state, "resolved", record.key, False, record.body.resolved, *mz_range)


def _index_screen(state: "LedgerState", record: Record[records.ScreenRecord]) -> None:
    if (run := state.runs.find(record.key)) and run.role is Role.SAMPLE:
        state.grounds.make_due(run.sample_id)


def _index_sheet(state: "LedgerState", record: Record[records.SheetRecord]) -> None:
    sheet = record.body
    times = sheet.saved_at.isoformat(), sheet.modified_at and sheet.modified_at.isoformat()
    _replace(
        state,
        "sheets",
        record.key,
        sheet.name,
        *times,
        False,
        _json(Roster.of(sheet.columns, sheet.rows)),
    )
    for row in (row for row in sheet.rows if row.file):
        name, sample_key = file_key(str(row.file)), (row.sample_id or "").casefold()
        _replace(
            state, "ever_listed", name, folder_name(row.file), sample_key, row.role or Role.SAMPLE
        )
    _index_rows(state, record)


def _index_rows(state: "LedgerState", record: Record[Any]) -> None:
    key, withdrawal = record.key, state.find(records.WithdrawalRecord, record.key)
    in_force = not (withdrawal and withdrawal.replaced_by)
    state.rows("UPDATE sheets SET in_force = ? WHERE key = ?", in_force, key)
    if in_force and (sheet := state.find(records.SheetRecord, key)):
        for position, row in enumerate(sheet.rows):
            name, sample = (
                row.file and file_key(row.file),
                row.sample_id and row.sample_id.casefold(),
            )
            # With no folder it matches none, not even that of a file at the root.
            folder = folder_name(row.file) or None
            _replace(
                state,
                "rows",
                key,
                position,
                name,
                folder,
                sample,
                row.role or Role.SAMPLE,
                _json(row),
            )
    for name, sample in state.rows("SELECT name, sample_key FROM rows WHERE sheet = ?", key):
        state.grounds.change(f"name {name}")
        state.grounds.change(f"id {sample}")
    if not in_force:
        state.rows("DELETE FROM rows WHERE sheet = ?", key)


def _index_amendment(state: "LedgerState", record: Record[records.AmendmentRecord]) -> None:
    sample_id = record.body.sample_id
    _replace(state, "amended", record.key, sample_id and sample_id.casefold())
    state.grounds.change(f"name {record.key.rpartition('/')[2]}")
    _index_check(state, record)


def _index_check(state: "LedgerState", record: Record[Any]) -> None:
    _run_changed(state, state.runs.find(record.key))


def _index_decision(state: "LedgerState", record: Record[records.DecisionRecord]) -> None:
    earlier = state.rows("DELETE FROM held WHERE sample_id = ? RETURNING run_id", record.key)
    held = record.body.run_ids if record.body.hold else ()
    for run_id in held:
        _replace(state, "held", record.key, run_id)
    for run_id in {*held, *(run_id for (run_id,) in earlier)}:
        _run_changed(state, state.runs.find(run_id))
    state.grounds.make_due(record.key)


def _index_review(state: "LedgerState", record: Record[records.ReviewRecord]) -> None:
    state.grounds.make_due(record.key)


def _index_sign_off(state: "LedgerState", record: Record[records.SignOffRecord]) -> None:
    state.grounds.change(record.key)


def _index_adoption(state: "LedgerState", record: Record[records.AdoptionRecord]) -> None:
    state.grounds.change(f"specifications {record.key}")


def _index_sample(state: "LedgerState", record: Record[records.SampleRecord]) -> None:
    sample, concern = record.body, None
    if sample.specification is Verdict.FAIL:
        concern = "specification"
    elif sample.release is Release.RELEASED and not sample.may_ship:
        concern = "review"
    changed_at = sample.changed_at or record.recorded_at
    _replace(state, "samples", record.key, sample.acquired_at, sample.release, concern, changed_at)
    state.queue.note(record.key, sample)
    state.rows("UPDATE head SET revision = max(revision, ?)", sample.revision or record.seq)


def _index_truth(state: "LedgerState", record: Record[records.TruthRecord]) -> None:
    state.rows("DELETE FROM pairs WHERE sample_id = ?", record.key)
    for pair in record.body.pairs:
        _replace(state, "pairs", record.key, pair.subject, record.body.acquired_at)


def _index_agreement(state: "LedgerState", record: Record[records.AgreementRecord]) -> None:
    state.rows("DELETE FROM agreements WHERE subject = ?", record.key)
    if record.body.sample_ids:
        _replace(state, "agreements", record.key, record.body.model_version, record.body.in_use)


_INDEXES: dict[type[records.Body], Any] = {
    records.RunRecord: _index_run,
    records.FileRecord: _index_file,
    records.ScansRecord: _index_scans,
    records.ComponentsRecord: _index_components,
    records.ScreenRecord: _index_screen,
    records.SheetRecord: _index_sheet,
    records.WithdrawalRecord: _index_rows,
    records.AmendmentRecord: _index_amendment,
    records.CheckRecord: _index_check,
    records.DecisionRecord: _index_decision,
    records.ReviewRecord: _index_review,
    records.SignOffRecord: _index_sign_off,
    records.AdoptionRecord: _index_adoption,
    records.SampleRecord: _index_sample,
    records.TruthRecord: _index_truth,
    records.AgreementRecord: _index_agreement,
}
