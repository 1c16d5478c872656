"""Taking a file that was looked at into the ledger."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from flavorwatch.files import replacing
from flavorwatch.ledger.choices import Choice, SharedReading
from flavorwatch.ledger.encoding import digest_of
from flavorwatch.ledger.records import (
    ComponentsRecord,
    FileRecord,
    RunRecord,
    RunStatus,
    ScansRecord,
    SignalRecord,
    Source,
)
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.scans import keep_scans
from flavorwatch.ledger.screens import resolved_as
from flavorwatch.processing.arrival import Arrival, Purpose, Refusal, path_on_disk, path_text
from flavorwatch.processing.change import Change
from flavorwatch.processing.measuring import Measurement
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.readers.paths import stamp_of
from flavorwatch.samples.keys import file_key
from flavorwatch.samples.patterns import row_from_name


def add_arrival(change: Change, arrival: Arrival) -> None:
    """Record a file. A refusal never replaces a good reading."""
    run_id, outcome, purpose = arrival.run_id, arrival.outcome, arrival.purpose
    if purpose is Purpose.KEEP_SCANS:
        # It is recorded even if the file has gone, so that the search is made only once.
        _keep_scans(change, arrival)
        if not change.state.has(ComponentsRecord, run_id):
            _keep_components(change, run_id, ComponentsRecord())
        change.relabel([run_id])
        return
    if purpose is Purpose.READ_AGAIN and not arrival.sha256:
        return
    known, again = change.state.runs.find(run_id), purpose is Purpose.READ_AGAIN
    was_read = bool(known and known.was_read)
    for method in () if again else arrival.processing.named:
        change.adopt(method)
    if isinstance(outcome, Measurement) and (again or not was_read):
        _keep_scans(change, arrival)
        _enter(change, run_id, _processed(change, arrival, outcome, known))
    elif (
        isinstance(outcome, Refusal)
        and not was_read
        and (again or not (known and known.is_refused))
    ):
        _enter(change, run_id, _refused(change, arrival, outcome))
    if not arrival.from_scans and change.state.runs.find(run_id):
        _see(change, arrival)


def add_choices(change: Change, given: ProcessingMethod) -> tuple[Choice, ...]:
    """Keep in the ledger the methods that a run may go to, if it may go to any but its own."""
    if given.method and len(given.routes) == 1:
        return ()
    return tuple(
        Choice(change.add_method(each.method), change.add_bundles(each.bundles), each.earlier)
        for each in given.routes
    )


def _enter(change: Change, run_id: str, run: RunRecord) -> None:
    change.put_run(run_id, run)
    change.entered.append(run_id)
    change.relabel(change.state.sheets.namesakes_affected(run.source.path))


def _keep_scans(change: Change, arrival: Arrival) -> None:
    run_id, measured = arrival.run_id, arrival.outcome
    earlier = change.state.find(ScansRecord, run_id)
    record = earlier or ScansRecord()
    if isinstance(measured, Measurement) and measured.scans:
        keeps = change.layout and arrival.processing.keeps_scans
        sha256 = (
            keep_scans(change.layout, run_id, measured.scans) if change.layout and keeps else None
        )
        kept = (sha256, len(measured.scans)) if sha256 else (record.sha256, record.size)
        record = ScansRecord(measured.signature, *kept)
    if record != earlier:
        change.put(run_id, record)
    found = measured.components if isinstance(measured, Measurement) else None
    if found and found.resolved != resolved_as(change.state, run_id):
        _keep_components(change, run_id, found)


def _keep_components(change: Change, run_id: str, components: ComponentsRecord) -> None:
    change.put(run_id, components)
    change.reconsider(filter(None, [change.state.runs.find(run_id)]))


def _source(change: Change, arrival: Arrival, acquired_at: datetime, status: RunStatus) -> Source:
    name = path_text(arrival.path.name)
    return Source(
        path_text(arrival.path),
        name,
        arrival.sha256,
        acquired_at,
        change.author.at,
        status,
        named=row_from_name(name, arrival.processing.name_patterns),
        modified_at=arrival.modified_at,
    )


def _processed(
    change: Change, arrival: Arrival, measured: Measurement, known: RunSummary | None
) -> RunRecord:
    analysis, patterns = measured.analysis, arrival.processing.name_patterns
    source = _source(change, arrival, measured.acquired_at, RunStatus.PROCESSED)
    if known and known.was_read:
        # It keeps its name, and also its time unless that is read at last or a zone is given.
        named = row_from_name(known.source.file_name, patterns) if patterns else known.source.named
        is_newly_timed = measured.dated and (arrival.processing.zone or not known.source.dated)
        at = measured.acquired_at if is_newly_timed else known.at
        source = replace(
            known.source, acquired_at=at, processed_at=source.processed_at, named=named
        )
    source = replace(
        source,
        dated=measured.dated,
        sample_name=measured.sample_name,
        instrument=measured.instrument,
        simulated=measured.simulated,
        acquisition_method=measured.acquisition_method,
    )
    shared = tuple(
        SharedReading(change.add_method(method), each.identified_by, each.analysis.signals)
        for method, each in zip(arrival.processing.shared_by, arrival.shared, strict=False)
    )
    change.put(arrival.run_id, SignalRecord(analysis, shared))
    if change.layout:
        with suppress(OSError), replacing(change.layout.trace(arrival.run_id)) as temporary:
            temporary.write_bytes(measured.trace)
    signal = digest_of(analysis)
    return replace(
        _run(change, arrival, source), signal=signal, identified_by=measured.identified_by
    )


def _refused(change: Change, arrival: Arrival, refusal: Refusal) -> RunRecord:
    source = _source(change, arrival, arrival.modified_at or change.author.at, RunStatus.REFUSED)
    reason = path_text(refusal.reason)
    return _run(change, arrival, replace(source, reason=reason, transient=refusal.transient))


def _run(change: Change, arrival: Arrival, source: Source) -> RunRecord:
    method = arrival.processing.method
    return RunRecord(
        source,
        method=change.add_method(method) if method else None,
        method_name=method.name if method else None,
        models=change.add_bundles(arrival.processing.bundles),
        choices=add_choices(change, arrival.processing),
    )


def _see(change: Change, arrival: Arrival) -> None:
    """Note the content at a path, and what that means for the content that was there before."""
    state, path = change.state, path_text(arrival.path)
    size, mtime_ns = arrival.stamp if arrival.stamp and arrival.sha256 else (None, None)
    earlier, patterns = state.find(FileRecord, path), arrival.processing.name_patterns
    named = (
        earlier.named
        if earlier and not patterns
        else row_from_name(path_text(arrival.path.name), patterns)
    )
    if (file := FileRecord(arrival.run_id, size, mtime_ns, named)) != earlier:
        change.put(path, file)
        change.relabel([file.run_id, *state.sheets.namesakes_affected(path)])
    _follow_renaming(change, state.runs.get(file.run_id), path)
    if earlier and earlier.run_id != file.run_id and (before := state.runs.find(earlier.run_id)):
        change.relabel([before.run_id])
        _follow_renaming(change, before, None)
        if before.source.transient and not state.runs.paths(before.run_id):
            _change_source(change, before.run_id, status=RunStatus.SUPERSEDED)


def _follow_renaming(change: Change, run: RunSummary, seen: str | None) -> None:
    """Take from an injection the names that it has left for another. A mere move changes none."""
    state = change.state
    exports = state.runs.exports(run)
    paths = {path: each.run_id for each in exports for path in state.runs.paths(each.run_id)}
    if len({file_key(path) for path in (*paths, *(each.source.path for each in exports))}) < 2:
        return
    present = [
        path for path in paths if path == seen or _is_there(path, state.get(FileRecord, path))
    ]
    names = set(map(file_key, present))
    for path in (path for path in paths if present and file_key(path) not in names):
        change.put(path, replace(state.get(FileRecord, path), renamed=True))
        change.relabel([run.run_id, *state.sheets.namesakes_affected(path)])
    for each in exports if present else ():
        is_left = file_key(each.source.path) not in names
        new = next((path for path in present if paths[path] == each.run_id), None)
        if is_left and new:
            name, named = path_text(path_on_disk(new).name), state.get(FileRecord, new).named
            former = (*each.source.former_paths, each.source.path)
            _change_source(
                change,
                each.run_id,
                path=new,
                file_name=name,
                named=named,
                renamed=False,
                former_paths=former,
            )
        elif is_left != each.source.renamed:
            _change_source(change, each.run_id, renamed=is_left)


def _is_there(path: str, file: FileRecord) -> bool:
    try:
        return stamp_of(path_on_disk(path)) == (file.size, file.mtime_ns)
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)


def _change_source(change: Change, run_id: str, **fields: object) -> None:
    run = change.state.get(RunRecord, run_id)
    change.put_run(run_id, replace(run, source=replace(run.source, **fields)))  # type: ignore[arg-type]
    change.relabel(change.state.sheets.namesakes_affected(run.source.path))
