"""Queries that suit a pivot table: a column for each of the sheet's, and for each compound."""

import re
from collections import defaultdict
from collections.abc import Iterable

from flavorwatch.ledger.connection import Connection, identifier, literal
from flavorwatch.samples.sheet import is_label
from flavorwatch.tables.table import column_key

WIDE = "wide"
# Text that a number gives back unchanged, as 007 and 1.10 are not.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?")
_ANSWERS = """
    SELECT sample_id, compound || coalesce(' (' || unit || ')', '') AS name,
      amount AS number, 1 AS part FROM sample_compounds
    UNION ALL SELECT sample_id, compound || ' area %', area_percent, 2 FROM sample_compounds
    UNION ALL SELECT sample_id, compound || ' odor activity', odor_activity, 3 FROM sample_compounds
    UNION ALL SELECT sample_id, target || ' (' || model || ')', value, 4 FROM results
    WHERE NOT coalesce(ranking_only, false)
    UNION ALL SELECT sample_id, target || ' (' || model || ', only a ranking)', value, 4
    FROM results WHERE ranking_only"""
_CLASSES = "SELECT sample_id, target || ' (' || model || ')' AS name, label, 5 AS part FROM results"
_GAPS = """
    SELECT sample_id, string_agg(compound || ': ' || why, '; ' ORDER BY compound) AS remarks
    FROM (
      SELECT sample_id, compound, CASE
        WHEN status <> 'found' THEN replace(status, '_', ' ')
        WHEN disagree THEN 'replicates disagree'
        ELSE 'integrated by ' || integrated_by END AS why
      FROM sample_compounds
    ) WHERE why IS NOT NULL GROUP BY sample_id"""


def with_sheet_columns(connection: Connection, query: str) -> str:
    """Return a view's rows, with the columns of their samples' sheets after its own."""
    columns = connection.sql(query).columns
    if "sample_id" not in columns:
        return query
    rows, hidden = f"SELECT *, row_number() OVER () AS _row FROM ({query})", "_row"
    if "sheet" not in columns:
        sheets = "SELECT sample_id, sheet FROM samples"
        rows = f"SELECT * FROM ({rows}) LEFT JOIN ({sheets}) USING (sample_id)"
        hidden += ", sheet"
    added = _sheet_columns(connection, rows, columns)
    if not added:
        return query
    return f"SELECT * EXCLUDE ({hidden}), {', '.join(added)} FROM ({rows}) ORDER BY _row"


def wide_table(connection: Connection, samples: str) -> str:
    """Return a row for each of some samples, with a column for each compound and prediction.

    A cell with no number is empty, and `remarks` says which compounds were not detected.
    """
    names = ["sample_id", "acquired_at", "release", "specification", "may_ship", "simulated"]
    names += ["product", "customer"]
    selected = [*names, *_sheet_columns(connection, samples, names)]
    source = f"({samples})"
    for query, value in (_ANSWERS, "number"), (_CLASSES, "label"):
        given = f"FROM ({query}) SEMI JOIN ({samples}) USING (sample_id) WHERE {value} IS NOT NULL"
        listed = f"SELECT name {given} GROUP BY name ORDER BY min(part), lower(name), name"
        if headers := [name for (name,) in connection.execute(listed).fetchall()]:
            # DuckDB ignores case in names, so the columns are numbered until the very end.
            pairs = [(literal(name), f"_{value}{index}") for index, name in enumerate(headers)]
            chosen = ", ".join(f"{text} AS {alias}" for text, alias in pairs)
            pivot = f"PIVOT ({given}) ON name IN ({chosen}) USING first({value})"
            source += f" LEFT JOIN ({pivot} GROUP BY sample_id) USING (sample_id)"
            selected += [
                f"{alias} AS {identifier(name)}"
                for name, (_, alias) in zip(headers, pairs, strict=True)
            ]
    source += f" LEFT JOIN ({_GAPS}) AS gaps USING (sample_id)"
    return f"SELECT {', '.join(selected)}, gaps.remarks FROM {source} ORDER BY 2, 1"


def _sheet_columns(connection: Connection, query: str, taken: Iterable[str]) -> list[str]:
    """Return an expression for each column of the sheets, however they spell it."""
    cells = f"SELECT unnest(map_entries(sheet), recursive := true) FROM ({query})"
    numeric = f"bool_and(regexp_full_match(value, {literal(_PLAIN_NUMBER.pattern)}))"
    listed = f"SELECT key, {numeric} FROM ({cells}) GROUP BY key ORDER BY lower(key), key"
    spellings: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for name, is_numeric in connection.execute(listed).fetchall():
        spellings[column_key(name)][name] = is_numeric and not is_label(name)
    keys, columns = set(map(column_key, taken)), []
    for key, names in spellings.items():
        if key in keys and key in ("product", "customer"):
            continue
        cell = f"coalesce({', '.join(f'sheet[{literal(name)}]' for name in names)})"
        header = "sheet " * (key in keys or key == "sheet") + max(names)
        columns.append(f"{cell}{'::DOUBLE' * all(names.values())} AS {identifier(header)}")
    return columns
