"""A person's corrections to labels and sheet values, checked before they are recorded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from flavorwatch.digests import digest
from flavorwatch.errors import UserError
from flavorwatch.ledger.records import (
    AmendmentRecord,
    LimitsRecord,
    MaintenanceRecord,
)
from flavorwatch.method.definition import Method
from flavorwatch.processing.change import Change
from flavorwatch.processing.labelling import amendment_of
from flavorwatch.processing.lookup import one_run, runs_named
from flavorwatch.release.worklist import Worklist, excuse_key
from flavorwatch.samples.columns import overlay
from flavorwatch.samples.sheet import Role, checked_value, role_named
from flavorwatch.tables.table import clean_text, column_key
from flavorwatch.tables.units import split_unit

_MEASURED = re.compile(
    r"(.+?)[\s._:]+(amount|area([ _]percent)?|height|rt(_s)?|retention[ _]\w+|status|window_s)",
    re.IGNORECASE,
)
_OTHER_OPTIONS = {
    "sampleid": "--sample-id",
    "role": "--role",
    "excluded": "--exclude",
    "release": "--release or --hold",
    "mayship": "--release or --hold",
}


@dataclass(frozen=True)
class Correction:
    """What a person says of a run. Whatever is None stays as it is."""

    sample_id: str | None = None
    role: str | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    excluded: bool | None = None


def correct(change: Change, name: str, correction: Correction) -> None:
    """Amend one injection. Values alone may be set on all the runs of a sample at once."""
    state = change.state
    values = {key: checked_value(key, text) for key, text in correction.values.items()}
    only_values = not (correction.sample_id or correction.role) and correction.excluded is None
    if correction == Correction(excluded=correction.excluded) and _excuse(change, name, correction):
        return
    runs = runs_named(state, name)
    if not only_values or len({run.sample_id for run in runs}) > 1:
        runs = [one_run(state, name)]
    for run in runs:
        exports = state.runs.exports(run)
        old = amendment_of(state, exports)
        role = role_named(correction.role) if correction.role else old.role
        for column in filter(values.get, values):
            _check_column(
                column, state.method(run.method) if run.method else None, role or run.role
            )
        amendment = replace(
            old if correction.excluded is None else _exclusion(change, correction),
            sample_id=clean_text(correction.sample_id or "") or old.sample_id,
            role=role,
            values=overlay([old.values, values]),
        )
        for each in exports:
            change.put(each.run_id, amendment)
        change.relabel([run.run_id])


def freeze(change: Change, limits: LimitsRecord) -> None:
    """Record control limits, and judge the QCs after their reference period by them."""
    change.put(digest(limits.method_name, limits.until), limits)
    later = change.state.runs.where("role = 'qc' AND method_name IS ?", limits.method_name)
    change.reconsider(run for run in later if run.at > limits.until)


def add_maintenance(change: Change, done_at: datetime, work: str) -> None:
    """Record work on the instrument."""
    change.put(digest((done_at, work)), MaintenanceRecord(done_at, work))


def _exclusion(change: Change, correction: Correction) -> AmendmentRecord:
    """Return an amendment that excludes or includes a run. The reason outlasts later amendments."""
    if not correction.excluded:
        return AmendmentRecord()
    author = change.author
    return AmendmentRecord(excluded=True, excluded_by=author.who, excluded_why=author.why)


def _excuse(change: Change, name: str, correction: Correction) -> bool:
    """Exclude or restore the listed runs of a name that never came, if there are any."""
    state, worklist = change.state, Worklist(change.state)
    unrun = [row for row in state.sheets.rows_for(name) if not worklist.injections(row)]
    if not unrun or state.runs.find(name) or state.runs.of_sample(name):
        return False
    for row in unrun:
        change.put(excuse_key(row.sheet, row.row), _exclusion(change, correction))
    return True


def _check_column(column: str, method: Method | None, role: Role) -> None:
    """Refuse a value that would be kept with the run, and change nothing that it seems to."""
    if option := _OTHER_OPTIONS.get(column_key(column)):
        raise UserError(f"--set does not change {column}. Use {option}.")
    if method is None:
        return
    name = split_unit(column)[0]
    parts = _MEASURED.fullmatch(name)
    is_known_amount = method.find(column) or method.find(name)
    is_measured = (parts and method.find(parts[1])) or method.find(column.rpartition(".")[0])
    if is_measured or (is_known_amount and role not in (Role.QC, Role.CALIBRATION)):
        raise UserError(
            f"{column} is measured, and cannot be set. Only a QC or a calibrant has a known "
            "amount. Correct the dilution, the calibrants or the method, or exclude the run."
        )
