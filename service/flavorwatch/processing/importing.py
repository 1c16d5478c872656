"""Taking a sample sheet into the ledger, and what its author should know of how it was taken."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from flavorwatch import clock
from flavorwatch.digests import digest
from flavorwatch.ledger.records import AdoptionRecord, SheetRecord, WithdrawalRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.definition import Method
from flavorwatch.method.known import amount_columns, known_amounts
from flavorwatch.method.levels import is_level
from flavorwatch.processing.arrival import path_text
from flavorwatch.processing.change import Change
from flavorwatch.release.specifications import unchecked_compounds
from flavorwatch.samples.columns import merge_values
from flavorwatch.samples.keys import file_stem
from flavorwatch.samples.methods import Clues, assign
from flavorwatch.samples.saves import SavedSheet, replaces
from flavorwatch.samples.sheet import Role, SheetRow, read_sheet
from flavorwatch.tables.units import split_unit
from flavorwatch.wording import listing


def load_sheet(path: Path) -> SheetRecord:
    """Read a sheet. One dated in the future would outrank every correction, so it is dated now."""
    sheet, modified_at = read_sheet(path), clock.from_timestamp(path.stat().st_mtime)
    saved_at = min(modified_at, clock.now())
    return SheetRecord(path_text(path.name), saved_at, sheet.columns, sheet.rows, modified_at)


def sheet_key(sheet: SheetRecord) -> str:
    """Return a digest of a sheet's name and content."""
    rows = [(row.file, row.sample_id, row.role, row.values) for row in sheet.rows]
    return digest(sheet.name, sheet.columns, rows)


def add_sheet(change: Change, sheet: SheetRecord) -> bool:
    """Record a sample sheet, and return whether it was new or saved anew."""
    state, key = change.state, sheet_key(sheet)
    if sheet.modified_at and sheet.saved_at < sheet.modified_at:
        # Two sheets from one time in the future must not be ranked by their order of import.
        sheet = replace(sheet, saved_at=state.sheets.saved_at(sheet.modified_at) or sheet.saved_at)
    if any(
        s.key == key and s.saved_at >= sheet.saved_at for s, _ in state.sheets.saves(sheet.name)
    ):
        return False
    change.put(key, sheet)
    withdraw_replaced(change, SavedSheet(sheet.saved_at, sheet.name, key))
    change.relabel(state.sheets.runs_near(key))
    return True


def withdraw_replaced(change: Change, sheet: SavedSheet) -> None:
    """Withdraw the earlier saves that a sheet replaces, or the sheet if a later one replaces it."""
    sheets, replaced_by = change.state.sheets, None
    roster, saves = sheets.roster(sheet), dict(sheets.saves(sheet.name))
    for other, in_force in sorted(saves.items()):
        if other.saved_at > sheet.saved_at and replaces(sheets.roster(other), roster):
            replaced_by = other.key
        elif (
            other.saved_at < sheet.saved_at and in_force and replaces(roster, sheets.roster(other))
        ):
            change.relabel(sheets.runs_near(other.key))
            change.put(other.key, WithdrawalRecord(sheet.key))
    if saves[sheet] == bool(replaced_by):
        change.relabel(sheets.runs_near(sheet.key))
        change.put(sheet.key, WithdrawalRecord(replaced_by))


def cautions(state: LedgerState, sheet: SheetRecord, methods: Sequence[Method]) -> Iterator[str]:
    """Yield a sentence for each way in which an imported sheet does not act as it reads."""
    adopted = (each.body.method for each in state.records(AdoptionRecord))
    offered = [(each, False) for each in methods or map(state.method, filter(None, adopted))]
    names: defaultdict[str, list[str]] = defaultdict(list)
    for row in sheet.rows:
        if row.file:
            runs = [state.runs.get(run_id) for run_id in state.sheets.runs_for(row)]
        else:
            runs = state.runs.of_sample(str(row.sample_id))
        own = next((state.method(run.method) for run in runs if run.method), None)
        if offered and not own:
            name = assign(offered, Clues(row.role or Role.SAMPLE, row.values)).own
            own = next((each for each, _ in offered if each.name == name), None)
        for remark in *_on_effect(state, sheet, row, runs), *(_on_amounts(row, own) if own else ()):
            names[remark].append(str(row.file or row.sample_id))
    yield from _withdrawn(state, sheet)
    for remark, rows in names.items():
        yield f"Note: {len(rows)} of the rows {remark}: {listing(rows, 5)}"


def _withdrawn(state: LedgerState, sheet: SheetRecord) -> Iterator[str]:
    """Say which rows of the sheet's earlier save are no longer in force."""
    key, listed = sheet_key(sheet), {(row.file, row.sample_id) for row in sheet.rows}
    for earlier, in_force in state.sheets.saves(sheet.name):
        if not in_force and state.get(WithdrawalRecord, earlier.key).replaced_by == key:
            rows = ((row.file, row.sample_id) for row in state.get(SheetRecord, earlier.key).rows)
            if gone := [" as ".join(filter(None, row)) for row in rows if row not in listed]:
                yield (
                    f"Note: this replaces the earlier {sheet.name}, and withdraws "
                    f"{listing(gone, 5)}. If it is another sequence's sheet, give it a name of "
                    "its own, and save the earlier one again."
                )


def _on_effect(
    state: LedgerState, sheet: SheetRecord, row: SheetRow, runs: list[RunSummary]
) -> Iterator[str]:
    number = file_stem(row.file or "")
    padded = ("0" * zeros + number for zeros in range(1, 4) if number.isdigit())
    if not runs and any(map(state.runs.named, padded)):
        yield "lack their runs' leading zeros, which a spreadsheet may have dropped"
    elif not runs:
        yield "have no run yet, and will apply when it arrives"
    elif doubt := next((run.doubt for run in runs if run.doubt), None):
        yield f"are in doubt ({doubt[0].lower()}{doubt[1:-1]})"
    elif not any(_holds(row, run) for run in runs):
        yield "are overruled by a sheet saved later or by an amendment"
    elif any(set(sheet.columns) & set(run.values) - set(row.values) for run in runs):
        yield "leave empty a value that another sheet gave; `amend --set COLUMN=` clears it"


def _on_amounts(row: SheetRow, method: Method) -> Iterator[str]:
    if row.role not in (Role.CALIBRATION, Role.QC):
        return
    known = known_amounts(method, row.values)
    others = [c for c in row.values if c not in {c for _, c in amount_columns(method, row.values)}]
    compounds = [each.name.casefold() for each in method.compounds]
    for column in others:
        if close := get_close_matches(split_unit(column)[0].casefold(), compounds, 1, cutoff=0.75):
            yield f"fill the column {column!r}, which the method lacks (is it {close[0]}?)"
    level = next((row.values[column] for column in row.values if is_level(column)), None)
    if level and not known:
        yield f"have a level that the method lacks (add {level} under [levels])"
    elif not known:
        have = f" (they fill {listing(map(repr, others), 4)})" if others else ""
        yield f"are calibrants or QCs with no column named after a compound of the method{have}"
    elif row.role is Role.QC:
        checked = {name for name, amount in known.items() if amount}
        if unchecked := unchecked_compounds(method, method.specifications, checked):
            yield f"are QCs that do not check {listing(unchecked)}, which a specification limits"


def _holds(row: SheetRow, run: RunSummary) -> bool:
    stated = merge_values([run.values, row.values]).values()
    same_id = not row.file or row.sample_id in (None, run.sample_id)
    return (
        same_id and row.role in (None, run.role) and sorted(stated) == sorted(run.values.values())
    )
