"""The one way in which a CSV file or a workbook becomes a table."""

from collections.abc import Collection, Iterable
from pathlib import Path

from flavorwatch.errors import UserError
from flavorwatch.tables.grid import Grid, delimited_grid
from flavorwatch.tables.layout import keyed_header, likely_header, table_under
from flavorwatch.tables.table import Table
from flavorwatch.tables.text import decode, read_bytes
from flavorwatch.tables.workbook import is_workbook, worksheet_grids

MAX_FILE_MB = 200


def read_table(
    path: Path, *, sheet: str | None = None, keys: Collection[str] = (), percents: bool = True
) -> Table:
    """Read a table as people save it.

    A workbook gives the worksheet named `sheet`, or else its first with data. `keys` are column
    names that the caller expects: a worksheet and a header row that have one are preferred.
    Without `percents`, a cell that shows 60% and holds 0.6 is refused.
    """
    fallback = None
    for grid in _grids(Path(path), sheet, percents=percents):
        if (header := keyed_header(grid, keys)) is not None:
            return table_under(grid, header)
        if grid.rows and (fallback is None or len(fallback.rows) == 1):
            fallback = grid
        if len(grid.rows) > 1 and not keys:
            break
    if fallback is None:
        raise UserError(f"{path} is empty. Save the table again, with a header row and data.")
    return table_under(fallback, likely_header(fallback))


def _grids(path: Path, sheet: str | None, *, percents: bool) -> Iterable[Grid]:
    content = read_bytes(path, MAX_FILE_MB)
    if is_workbook(content):
        return worksheet_grids(content, str(path), sheet, percents=percents)
    text = decode(content, str(path), "Save the table as 'CSV UTF-8' or as .xlsx.")
    return [delimited_grid(text, str(path))]
