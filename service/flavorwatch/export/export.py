"""Views or a query as a file to hand on: CSV, Excel, Parquet or a self-contained DuckDB file."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import duckdb

from flavorwatch.errors import UserError
from flavorwatch.export.pivoting import WIDE, wide_table, with_sheet_columns
from flavorwatch.files import replacing
from flavorwatch.ledger.connection import Connection, identifier, literal, one_line
from flavorwatch.ledger.layout import Layout
from flavorwatch.tables.writing import FORMULA, SIGNED_NUMBER, safe_cell

_EXCEL_ROWS = 1_048_575
_EXCEL_CELL_CHARACTERS = 32_767
_EVERYDAY = (
    "report",
    "samples",
    "results",
    "specifications",
    "gates",
    "runs",
    "compounds",
    "predictions",
    "shipments",
    WIDE,
)

Tables = Mapping[str, str]


def check_request(
    layout: Layout,
    path: Path,
    views: Sequence[str],
    query: str | None,
    since: datetime | None,
    *,
    force: bool,
) -> None:
    """Refuse an export that contradicts itself, or would overwrite something."""
    if query and (views or since):
        raise UserError("--query cannot go with --view or --since. Put the condition in the query.")
    if path.suffix.lower() == ".mzqc" and (query or views):
        raise UserError("mzQC holds run metrics only. Leave out --view and --query.")
    if any(map(path.resolve().is_relative_to, (layout.catalog, layout.log, layout.tables))):
        raise UserError(f"{path} is part of the ledger. Export to another place.")
    if path.exists() and not force:
        raise UserError(f"{path} exists already. Name another file, or add --force.")


def queries_for(
    connection: Connection,
    path: Path,
    views: Sequence[str],
    query: str | None,
    since: datetime | None,
) -> Tables:
    """Return the query given, or one for each view that is named or that suits the kind of file."""
    if query:
        return {"query": query.strip().rstrip(";") + "\n"}
    known = [name for (name,) in connection.execute("SHOW TABLES").fetchall()]
    for view in set(views) - {*known, WIDE}:
        raise UserError(f"There is no view {view!r}. Choose among {', '.join([*known, WIDE])}.")
    ending, tables = path.suffix.lower(), {}
    for view in views or {".xlsx": _EVERYDAY, ".duckdb": known}.get(ending, ["report"]):
        source = "samples" if view == WIDE else view
        rows = f"FROM {source}{_since(connection, source, since)}"
        if view == WIDE:
            rows = wide_table(connection, rows)
        elif ending != ".duckdb":
            rows = with_sheet_columns(connection, rows)
        tables[view] = rows
    return tables


def _since(connection: Connection, view: str, since: datetime | None) -> str:
    if since is None:
        return ""
    columns, recent = connection.sql(f"FROM {view}").columns, f"acquired_at >= '{since}'"
    if "acquired_at" in columns:
        return f" WHERE {recent}"
    for key, parent in ("run_id", "runs"), ("sample_id", "samples"):
        if key in columns:
            return f" WHERE {key} IN (SELECT {key} FROM {parent} WHERE {recent})"
    return f" WHERE recorded_at >= '{since}'" if "recorded_at" in columns else ""


def export(connection: Connection, tables: Tables, path: Path) -> None:
    """Write named queries to a file of the kind that its ending names. It appears whole."""
    ending = path.suffix.lower()
    if ending not in _WRITERS:
        raise UserError(
            f"{path.name} is not a kind of export. End it in {', '.join(_WRITERS)} or .mzQC."
        )
    if ending in (".csv", ".parquet") and len(tables) > 1:
        raise UserError(f"A {ending} file holds one view. Name one, or export to .xlsx or .duckdb.")
    with replacing(path, durable=True) as temporary:
        try:
            _WRITERS[ending](connection, tables, temporary)
        except duckdb.Error as error:
            raise UserError(one_line(error)) from error


def _flat(connection: Connection, query: str, *, for_csv: bool) -> str:
    """Return a query whose nested values are JSON and, for CSV, whose text is never a formula."""
    relation, columns = connection.sql(f"FROM ({query})"), []
    for name, kind in zip(relation.columns, relation.types, strict=True):
        column = identifier(name)
        if kind.id in ("list", "struct", "map"):
            column = f"CAST(to_json({column}) AS VARCHAR)"
        elif kind.id == "varchar" and for_csv:
            formula = f"regexp_matches({column}, {literal(f'^(?:{FORMULA.pattern})')})"
            number = f"regexp_full_match({column}, {literal(SIGNED_NUMBER.pattern)})"
            column = f"if({formula} AND NOT {number}, '''' || {column}, {column})"
        columns.append(f"{column} AS {identifier(safe_cell(name) if for_csv else name)}")
    return f"SELECT {', '.join(columns)} FROM ({query})"


def _copy(connection: Connection, query: str, path: Path, options: str) -> None:
    connection.execute(f"COPY ({query}) TO {literal(str(path))} ({options}, USE_TMP_FILE false)")


def _csv(connection: Connection, tables: Tables, path: Path) -> None:
    (query,) = tables.values()
    _copy(connection, _flat(connection, query, for_csv=True), path, "FORMAT csv")


def _parquet(connection: Connection, tables: Tables, path: Path) -> None:
    (query,) = tables.values()
    _copy(connection, query, path, "FORMAT parquet")


def _duckdb(connection: Connection, tables: Tables, path: Path) -> None:
    connection.execute(f"ATTACH {literal(str(path))} AS export (STORAGE_VERSION 'v1.4.0')")
    try:
        for name, query in tables.items():
            connection.execute(f"CREATE TABLE export.{name} AS {query}")
        comments = connection.execute(
            "SELECT table_name, column_name, comment FROM duckdb_columns()"
            " WHERE database_name = 'ledger' AND table_name IN ?",
            [list(tables)],
        )
        for table, column, comment in comments.fetchall():
            connection.execute(
                f"COMMENT ON COLUMN export.{table}.{identifier(column)} IS {literal(comment)}"
            )
    finally:
        connection.execute("DETACH export")


def _excel(connection: Connection, tables: Tables, path: Path) -> None:
    from xlsxwriter import Workbook

    for name, query in tables.items():
        if connection.execute(f"SELECT count(*) FROM ({query})").fetchall()[0][0] > _EXCEL_ROWS:
            raise UserError(f"{name} has more rows than Excel can hold. Use --since, or .parquet.")
    options = {
        "constant_memory": True,
        "nan_inf_to_errors": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with Workbook(path, options) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, query in tables.items():
            connection.execute(_flat(connection, query, for_csv=False))
            header = [column[0] for column in connection.description]
            sheet, number = workbook.add_worksheet(name), 0
            # Left to itself, the library would take some text for formulas and links.
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
            sheet.set_column(0, len(header) - 1, 18)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, header, bold)
            while rows := connection.fetchmany(4096):
                for number, row in enumerate(rows, start=number + 1):  # noqa: B020
                    if sheet.write_row(number, 0, row):
                        raise UserError(
                            f"{name} has text of over {_EXCEL_CELL_CHARACTERS} characters, "
                            "which Excel cannot hold. Export it to .parquet."
                        )
            sheet.autofilter(0, 0, number, len(header) - 1)


_WRITERS: dict[str, Callable[[Connection, Tables, Path], None]] = {
    ".csv": _csv,
    ".xlsx": _excel,
    ".parquet": _parquet,
    ".duckdb": _duckdb,
}
