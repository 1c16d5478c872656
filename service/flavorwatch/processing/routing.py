"""Keeping each run under the method that its label gives it, whenever that label comes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from flavorwatch.digests import digest
from flavorwatch.ledger.choices import Choice, MethodWait
from flavorwatch.ledger.records import SheetRecord, SignalRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.definition import Method
from flavorwatch.processing.arrival import path_text
from flavorwatch.processing.measuring import needs_ladder
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.processing.references import References
from flavorwatch.release.worklist import Worklist
from flavorwatch.samples.columns import merge_values
from flavorwatch.samples.methods import Assignment, Clues, assign
from flavorwatch.samples.patterns import row_from_name
from flavorwatch.samples.saves import ListedRow
from flavorwatch.samples.sheet import Role
from flavorwatch.samples.vendors import stated_methods
from flavorwatch.wording import listing


def for_new_file(state: LedgerState, processing: ProcessingMethod, path: Path) -> ProcessingMethod:
    """Return what a file's name and rows say is to be applied, which spares a second reading."""
    if not (routes := processing.routes):
        return processing
    listed = state.sheets.rows_for(path_text(path))
    named = row_from_name(path_text(path.name), processing.name_patterns)
    rows = [*filter(None, [named]), *(each.row for each in listed)]
    role = [Role.SAMPLE, *(row.role for row in rows if row.role)][-1]
    clues = Clues(role, merge_values(row.values for row in rows), None, _in_sheet(state, listed))
    return processing.under(routes, assign([(each.method, each.earlier) for each in routes], clues))


def clues_of(state: LedgerState, run: RunSummary) -> Clues:
    """Return all that is said of the method of a run's injection."""
    names = (each.source.acquisition_method for each in state.runs.exports(run))
    rows = Worklist(state).rows_of(run) if any(stated_methods(run.values)) else []
    return Clues(run.role, run.values, next(filter(None, names), None), _in_sheet(state, rows))


def choices_of(state: LedgerState, run: RunSummary) -> list[Choice]:
    """Return the methods that a run may go to. Its present one is as it has it now."""
    by_name = {state.method(each.method).name: each for each in run.choices}
    if run.method and run.method_name:
        own = by_name.get(run.method_name)
        by_name[run.method_name] = Choice(run.method, run.models, bool(own and own.earlier))
    return list(by_name.values())


def method_fields(state: LedgerState, run: RunSummary, label: Mapping[str, Any]) -> dict[str, Any]:
    """Return how a run stands to its method, under a new label. One that waits is in doubt."""
    choices = {state.method(each.method).name: each for each in choices_of(state, run)}
    if not choices:
        return {"wait": None}
    clues = clues_of(state, replace(run, role=label["role"], values=label["values"]))
    given = assign([(state.method(each.method), each.earlier) for each in choices.values()], clues)
    own = choices[given.own] if given.own else None
    if not run.was_read:
        # With no signal to read again, it is moved at once.
        version, models = (own.method, own.models) if own else (None, ())
        moved = {"method": version, "method_name": given.own, "models": models}
        return moved | {"choices": tuple(choices.values())} if version != run.method else {}
    shared = [choices[name].method for name in given.sharing]
    due = own and own.method, [(each, _ladder(state, run, each)) for each in shared]
    reading = None if due == _as_read(state, run) else digest(due)
    if not (reason := given.doubt or (reading and _to_be_read(given))):
        return {"wait": None}
    doubt = " ".join(filter(None, (label["doubt"], reason)))
    return {"wait": MethodWait(given.names, reading), "doubt": doubt}


def blanks_after_ladders(state: LedgerState, moved: Iterable[RunSummary]) -> list[str]:
    """Return the shared blanks whose compounds some ladders may have moved."""
    starts = [run.place.at for run in moved if run.role is Role.LADDER]
    query = "SELECT run_id FROM runs WHERE role = 'blank' AND at >= ? AND method_name IS NULL"
    return [run_id for (run_id,) in state.rows(query, min(starts))] if starts else []


def _as_read(state: LedgerState, run: RunSummary) -> tuple[object, ...]:
    signal = None if run.method else state.find(SignalRecord, run.run_id)
    return run.method, [(e.method, e.identified_by) for e in (signal.shared if signal else ())]


def _ladder(state: LedgerState, run: RunSummary, version: str) -> str | None:
    method: Method = state.method(version)
    under = replace(run, method=version, method_name=method.name)
    ladder = References(state).ladder(under) if needs_ladder(method) else None
    return ladder.run_id if ladder else None


def _to_be_read(given: Assignment) -> str:
    under = f"under {listing(given.names)}" if given.own or given.sharing else "with no method"
    return (
        f"It waits to be read again, {under}. If the ledger has not kept its scans, process its "
        "file again."
    )


def _in_sheet(state: LedgerState, rows: Sequence[ListedRow]) -> frozenset[str]:
    """Return the methods that are given anywhere in the last sheet to give a run one."""
    stating = [each for each in rows if any(stated_methods(each.row.values))]
    return _methods_in(state, stating[-1].sheet.key) if stating else frozenset()


@lru_cache(maxsize=8)
def _methods_in(state: LedgerState, key: str) -> frozenset[str]:
    rows = state.get(SheetRecord, key).rows
    return frozenset(word for row in rows for word in stated_methods(row.values) if word)
