"""A sample sheet: which run is which sample, in what role, with which bench values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from flavorwatch.errors import UserError
from flavorwatch.method.preparation import is_preparation, number_and_unit, preparation_of
from flavorwatch.samples.keys import file_key
from flavorwatch.samples.roles import Role, role_column, role_named, role_of
from flavorwatch.samples.vendors import in_folders, is_of_injection, is_worklist, typed_ids
from flavorwatch.tables.numbers import (
    AmbiguousNumberError,
    Notation,
    is_code,
    is_missing,
    number_text,
    parse_number,
)
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.table import ROW_NAMES, Table, clean_text

__all__ = ["Role", "SheetRow", "checked_value", "is_label", "read_sheet", "role_named"]

MAX_ROWS = 200_000
_FILE = ("file", "file name", "data file", "data file name", "raw file")
_SAMPLE_ID = ("sample_id", "sample name")
# In such a column 1.10 is not 1.1, and 12E3 is not 12000.
_LABEL = re.compile(r"(.*[\W_])?(id|lot|batch|code|barcode|plot|vial|name|no\.?|number)", re.I)
_KNOWN = (Role.CALIBRATION, Role.QC)
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")
# A look-up that failed must not pass for "undiluted", or for "no customer".
_FAILED_FORMULA = re.compile(r"#(N/A|[A-Z0/]+[!?])", re.I)
_CHOOSES_LIMITS = re.compile(r"(product|customer|client|method)s?\W?(name)?", re.I)


@dataclass(frozen=True, slots=True)
class SheetRow:
    """One row. `role` is None if not given, and `values` has the other filled cells by header."""

    file: str | None
    sample_id: str | None
    role: Role | None
    values: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    """A sheet's headers and rows."""

    columns: tuple[str, ...]
    rows: tuple[SheetRow, ...]


def read_sheet(path: Path) -> Sheet:
    """Read a sample sheet, or reject it whole with the line and the remedy."""
    table = read_table(path, keys=(*_FILE, *_SAMPLE_ID))
    if len(table) > MAX_ROWS:
        raise UserError(f"{table.source} is over the limit of {MAX_ROWS:,} rows. Split it.")
    keys, used = _keys(table)
    others = {c: _Column.of(table, c) for c in table.columns if c not in (*used, ROW_NAMES)}
    for name, column in others.items():
        if column.notation and "dilut" in name.casefold() and not is_preparation(name):
            raise UserError(
                f"{table.source}, line {table.header_line}: the column {name!r} may be a dilution. "
                "Name it dilution if the amounts are to be multiplied by it, and else rename it."
            )
    rows: dict[tuple[str, ...], tuple[int, SheetRow]] = {}
    for index, cells in enumerate(zip(*keys, strict=True)):
        # A worklist may end with a command to the instrument, which injects nothing.
        if not cells[0] and role_of(cells[2]) is Role.OTHER:
            continue
        row = _row(table, index, cells, others)
        first, earlier = rows.setdefault(_identity(row), (index, row))
        if earlier is not row:
            if differing := _difference(earlier, row):
                raise table.error(
                    index,
                    f"{row.file or row.sample_id!r} is also on line {table.lines[first]}, "
                    f"with another {differing}. Keep one of the rows.",
                )
            rows[_identity(row)] = first, _merged(earlier, row)
    return Sheet(tuple(table.columns), tuple(row for _, row in rows.values()))


def checked_value(column: str, text: str) -> str:
    """Return one typed value as a sheet's cell would be stored. "No value" becomes ""."""
    text = clean_text(text)
    try:
        return _stored(column, text, None if is_label(column) else Notation())
    except ValueError as error:
        raise UserError(f"{column}: {error}") from error


def _keys(table: Table) -> tuple[list[Sequence[str]], set[str | None]]:
    """Return the rows' files, sample ids and roles, and the columns that this has used up."""
    # "Sample" is no sign of the header row, because it is also a role.
    file, sample_id = table.find(*_FILE), table.find(*_SAMPLE_ID, "sample")
    if not file and not sample_id:
        raise UserError(
            f"{table.source}, line {table.header_line}: no column is named file or sample_id. "
            f"Rename the one that identifies the runs (it has {', '.join(table.columns[:8])})."
        )
    is_vendors = bool(file) and is_worklist(table)
    role = role_column(table, besides=(file, sample_id), is_worklist=is_vendors)
    used = {file, sample_id, role}

    def texts(column: str | None) -> Sequence[str]:
        return table.texts(column) if column else ("",) * len(table)

    files, ids, roles = map(texts, (file, sample_id, role))
    if is_vendors:
        name, folder = table.find("sample name", "name"), table.find("path", "data path")
        if sample_id != name:
            ids = typed_ids(table, ids, texts(name), roles)
        if not all(ids):
            ids = [key or own for key, own in zip(ids, texts(name), strict=True)]
            used.add(name)
        if folder:
            files = in_folders(files, texts(folder))
            used.add(folder)
    return [files, ids, roles], used


def is_label(column: str) -> bool:
    """Tell whether a column holds names, even if they look like numbers."""
    return bool(_LABEL.fullmatch(column)) or is_of_injection(column)


@dataclass(frozen=True)
class _Column:
    """A column's cells, with its `notation` if they are measurements."""

    texts: tuple[str, ...]
    notation: Notation | None

    @classmethod
    def of(cls, table: Table, column: str) -> "_Column":
        measured = table.is_numeric(column) and not is_label(column)
        return cls(table.texts(column), table.notation(column) if measured else None)


def _row(table: Table, index: int, keys: tuple[str, ...], others: dict[str, _Column]) -> SheetRow:
    file, sample_id, role_text = keys
    if not file and not sample_id:
        raise table.error(index, "the row has no file or sample_id. Fill one in, or delete it.")
    for key in filter(_ROUNDED_ID.fullmatch, (file, sample_id)):
        raise table.error(index, f"a spreadsheet rounded a name to {key}. Type it again as text.")
    for key in filter(_FAILED_FORMULA.fullmatch, keys):
        raise table.error(index, f"a formula gave {key}. Correct it, or delete the row.")
    try:
        role = None if is_missing(role_text) else role_named(role_text)
    except UserError as error:
        raise table.error(index, str(error)) from error
    values = {}
    for name, column in others.items():
        try:
            if role in (None, Role.SAMPLE):
                _check_worked_out(name, column.texts[index])
            if text := _stored(name, column.texts[index], column.notation):
                values[name] = text
                # With no method at hand, any column of numbers may hold the known amounts.
                if column.notation and role in _KNOWN and not is_preparation(name):
                    _check_known_amount(name, text)
        except ValueError as error:
            raise table.error(index, str(error), name) from error
    return SheetRow(file or None, sample_id or None, role, values)


def _stored(column: str, text: str, notation: Notation | None) -> str:
    """Return a cell with its number in canonical text. A remark such as `<LOD` stays as typed."""
    if is_missing(text):
        return ""
    if notation and not is_code(text):
        try:
            text = number_text(parse_number(text, notation))
        except AmbiguousNumberError:
            raise
        except ValueError:
            pass
    if is_preparation(column):
        preparation_of({column: text})
    return text


def _check_worked_out(column: str, text: str) -> None:
    if _FAILED_FORMULA.fullmatch(text) and (
        is_preparation(column) or _CHOOSES_LIMITS.fullmatch(column)
    ):
        raise ValueError(f"its formula gave {text}. Type the value, or leave the cell empty.")


def _check_known_amount(column: str, text: str) -> None:
    if number_and_unit(text, None)[0] < 0 and "temp" not in column.casefold():
        raise ValueError(f"a known amount cannot be {text}. Correct it, or leave the cell empty.")


def _identity(row: SheetRow) -> tuple[str, ...]:
    if row.file is None:
        return (str(row.sample_id),)
    folder = row.file.replace("\\", "/").rstrip("/").rpartition("/")[0]
    return folder.casefold(), file_key(row.file)


def _difference(first: SheetRow, second: SheetRow) -> str | None:
    one, other = ({**r.values, "sample_id": r.sample_id, "role": r.role} for r in (first, second))
    return next((key for key in one if one[key] and other.get(key) not in (None, one[key])), None)


def _merged(first: SheetRow, second: SheetRow) -> SheetRow:
    sample_id, role = first.sample_id or second.sample_id, first.role or second.role
    return SheetRow(first.file, sample_id, role, first.values | second.values)
