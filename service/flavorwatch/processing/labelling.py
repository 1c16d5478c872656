"""Giving every export of an injection the label that its names, sheets and amendments make."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flavorwatch.ledger.corrections import in_order
from flavorwatch.ledger.records import AmendmentRecord, FileRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.release.worklist import level_of
from flavorwatch.samples.columns import overlay
from flavorwatch.samples.keys import file_key
from flavorwatch.samples.labels import FileName, label
from flavorwatch.samples.sheet import Role, SheetRow


def amendment_of(state: LedgerState, exports: Sequence[RunSummary]) -> AmendmentRecord:
    """Return a person's corrections to an injection, whichever export they were made on."""
    made = in_order(state, AmendmentRecord, exports)
    ids, roles = [a.sample_id for a in made if a.sample_id], [a.role for a in made if a.role]
    return replace(
        next((each for each in made if each.excluded), AmendmentRecord()),
        sample_id=ids[-1] if ids else None,
        role=roles[-1] if roles else None,
        values=overlay(each.values for each in made),
    )


def label_fields(state: LedgerState, exports: Sequence[RunSummary]) -> dict[str, Any]:
    """Return the fields that the records of an injection's exports share."""
    main, amended = exports[0], amendment_of(state, exports)
    run_ids = [run.run_id for run in exports]
    paths = [path for run in exports for path in state.runs.paths(run.run_id)]
    # A path that other content has taken still names it, unless it has that name elsewhere.
    taken = {run.source.path for run in exports} - set(paths)
    dropped = {path for path in taken if file_key(path) in map(file_key, paths)}
    sources = [
        run.source for run in exports if not (run.source.renamed or run.source.path in dropped)
    ]
    patterns = {source.path: source.named for source in sources}
    for path in (path for path in paths if path not in patterns):
        patterns[path] = state.get(FileRecord, path).named
    names = [
        FileName(path, named, state.sheets.rows_for(path), state.sheets.namesakes(path, run_ids))
        for path, named in (patterns or {main.source.path: main.source.named}).items()
    ]
    row = SheetRow(None, amended.sample_id, amended.role, amended.values)
    former = [path for run in exports for path in (run.source.path, *run.source.former_paths)]
    given = label(names, former, main.at, row, state.sheets)
    method = state.method(main.method) if main.method and given.role is Role.CALIBRATION else None
    return {
        "sample_id": given.sample_id,
        "role": given.role,
        "values": given.values,
        "listed": given.listed,
        "doubt": given.doubt,
        "excluded": amended.excluded,
        "level": level_of(method, given.values) if method else None,
    }
