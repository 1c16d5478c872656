"""The worksheets of an Excel or OpenDocument workbook, as rows of text."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from flavorwatch.errors import UserError
from flavorwatch.tables.formulas import check_formulas, check_percents
from flavorwatch.tables.grid import Grid, check_size
from flavorwatch.tables.numbers import number_text
from flavorwatch.tables.text import suggestion

MAX_UNPACKED_MB = 1000
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PROSE = re.compile(
    r"read.?me|notes?|info(rmation)?|about|legend|instructions?|cover|contents|meta.?data",
    re.IGNORECASE,
)


def is_workbook(content: bytes) -> bool:
    """Tell by content, because instrument software calls its text exports `.xls`."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def worksheet_grids(
    content: bytes, source: str, sheet: str | None, *, percents: bool
) -> Iterator[Grid]:
    """Yield the named worksheet, or else the visible ones, with a ReadMe and its like last."""
    try:
        _check_unpacked_size(content, source)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            for name in _sheet_names(book, source, sheet):
                check_formulas(content, name, where := f"{source}, sheet {name!r}")
                if not percents:
                    check_percents(content, name, where)
                yield _grid(book, name, where)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            f"{source} cannot be read as a workbook ({error}). "
            "Copy the table into a new workbook with no password, or save it as CSV."
        ) from error


def _check_unpacked_size(content: bytes, source: str) -> None:
    if content.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 1e6:
                raise UserError(
                    f"{source} unpacks to over the limit of {MAX_UNPACKED_MB} MB. Save it as CSV."
                )


def _sheet_names(book: CalamineWorkbook, source: str, wanted: str | None) -> list[str]:
    if wanted is not None:
        if names := [name for name in book.sheet_names if name.casefold() == wanted.casefold()]:
            return names
        raise UserError(f"{source} has no sheet {wanted!r}. {suggestion(wanted, book.sheet_names)}")
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    return sorted(visible, key=lambda name: bool(_PROSE.fullmatch(name.strip())))


def _grid(book: CalamineWorkbook, name: str, source: str) -> Grid:
    sheet, merged = _load(book, name)
    if sheet.end:
        check_size((sheet.end[0] + 1) * (sheet.end[1] + 1), source)
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_cell_text, row)) for row in cells]
    # A cell merged down several rows, such as a lot's name, belongs to each of them.
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    filled = [index for index, row in enumerate(rows) if any(map(str.strip, row))]
    margin = sheet.start[1] if sheet.start else 0
    return Grid(source, [rows[i][margin:] for i in filled], [i + 1 for i in filled])


def _load(
    book: CalamineWorkbook, name: str
) -> tuple[CalamineSheet, list[tuple[tuple[int, int], tuple[int, int]]]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)
