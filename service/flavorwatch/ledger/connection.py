"""DuckDB connections, none of which may download an extension."""

import glob
import re
from collections.abc import Iterable
from pathlib import Path

import duckdb

from flavorwatch.errors import UserError
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import Head, Part, write_part

Connection = duckdb.DuckDBPyConnection

# The file cache is off because it would grow for as long as a daemon runs.
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "enable_external_file_cache": False,
    "temp_directory": "",
}

# By default DuckDB keeps the memory of a compaction for the next one, which is days away.
_FRUGAL = {"allocator_flush_threshold": "4MB", "allocator_bulk_deallocation_flush_threshold": "4MB"}
_QUIET = "SET enable_progress_bar = false;"


def scratch() -> Connection:
    """Return an in-memory database on one thread, which leaves the other cores to acquisition."""
    return duckdb.connect(config={**_SETTINGS, **_FRUGAL, "threads": 1}).execute(_QUIET)


def open_views(layout: Layout, *, threads: int | None = None) -> Connection:
    """Open a ledger's views to read, wherever it has been moved or mounted."""
    if not (layout.catalog.is_file() and layout.views.is_file()):
        raise UserError(f"{layout.catalog} is missing. Run `flavorwatch ledger relink`.")
    connection = duckdb.connect(config=_SETTINGS | ({"threads": threads} if threads else {}))
    with layout.views.open(encoding="utf-8") as views:
        edition = re.findall(r"\((\w+)\)", views.readline())
    # The variable is this catalog's own, so that a ledger attached beside it keeps its own rows.
    variable = f"ledger_dir_{edition[0]}" if edition and layout.version() > 1 else "ledger_dir"
    connection.execute(
        f"{_QUIET} ATTACH {literal(str(layout.catalog))} AS ledger (READ_ONLY); USE ledger;"
        f"SET VARIABLE {variable} = {literal(pattern(layout.folder))}"
    )
    return connection


def for_the_log(group_rows: float = 2048) -> str:
    """Return the options for a file of the log. Large records need groups of fewer rows."""
    rows = int(min(max(group_rows, 1), 2048))
    return f"COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE {rows}"


def copy_to(connection: Connection, query: str, path: Path, options: str = "") -> None:
    """Write a query's rows as a Parquet file. A group of rows is held in memory at a time."""
    try:
        target = (
            f"{literal(str(path))} (FORMAT parquet, {options or for_the_log()}, USE_TMP_FILE false)"
        )
        connection.execute(f"COPY ({query}) TO {target}")
    except duckdb.IOException as error:
        raise OSError(f"Cannot write to the ledger: {one_line(error)}") from error


def write_query(
    connection: Connection,
    folder: Path,
    first: int,
    head: Head,
    query: str,
    options: str = "",
) -> Part:
    """Write a query's rows as one of the ledger's files."""

    def write(path: Path) -> Head:
        copy_to(connection, query, path, options)
        return head

    return write_part(folder, first, write)


def files_query(paths: Iterable[Path]) -> str:
    """Return the table of some Parquet files. A folder named like `kind=gcms` is no column."""
    names = ", ".join(literal(pattern(path)) for path in paths)
    return f"read_parquet([{names}], hive_partitioning = false)"


def literal(text: str) -> str:
    """Quote text for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    """Quote a column's name."""
    return '"' + name.replace('"', '""') + '"'


def one_line(error: duckdb.Error) -> str:
    """Return DuckDB's complaint without its picture of the query."""
    return " ".join(str(error).split("\n\n")[0].split())


def pattern(path: Path) -> str:
    """Return a path as DuckDB's readers take it, to which brackets and stars are wildcards."""
    return glob.escape(path.as_posix())
