"""The views, each of which flattens one kind of record.

A view's file is a query on `{kind: columns}`, which stands for the current records of that kind.
It opens with the view's description, and has each column's after the column's name. A file of the
same name in `joins` adds what other views know of its `$rows`.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from string import Template

from flavorwatch.ledger.connection import literal
from flavorwatch.ledger.layout import SQL

_RECORDS = re.compile(r"\{(\w+): ([^{}]+)\}")
_COLUMN = re.compile(r'(\w+)"?,?  -- (.+)$', re.MULTILINE)

# What a gap in the log does to the views that say whether a sample may ship.
_HELD = """CASE WHEN found THEN 'held' ELSE release END AS release,
  may_ship AND NOT found AS may_ship, CASE WHEN found THEN words ELSE reason END AS reason"""
_UNMET = """met AND NOT (found AND gate = 'ledger') AS met,
  CASE WHEN found AND gate = 'ledger' THEN words ELSE reason END AS reason"""
_ON_A_GAP = {"samples": _HELD, "report": _HELD, "shipments": _HELD, "gates": _UNMET}


@dataclass(frozen=True)
class View:
    """`kind` is None for the history, which shows every record and not only the current ones."""

    name: str
    text: str
    kind: str | None
    columns: str
    join: str = ""

    def rows_of(self, records: str) -> str:
        """Return the query for the rows that some records give."""
        if self.kind:
            latest = f"SELECT max(seq) FROM {records} GROUP BY key"
            records = f"(FROM {records} WHERE seq IN ({latest}))"
        return _RECORDS.sub(lambda _: records, self.text)

    def renewed(self, table: str, records: str) -> str:
        """Return the query for all the view's rows, given its flat table and the later records."""
        rows = f"(\n{self.rows_of(records)})"
        if self.kind is None:
            return f"SELECT * FROM {table}\nUNION ALL {rows}"
        key = re.findall(r"\bkey AS (\w+)", self.text)[0]
        kept = f"{table} AS old ANTI JOIN {records} AS new ON old.{key} = new.key"
        return f"SELECT * FROM {kept}\nUNION ALL {rows}"

    def records_in(self, log: str) -> str:
        """Return the view's kind of record in some files of the log."""
        return f"(SELECT seq, key, {self.columns} FROM {log} WHERE {self._condition})"

    def statements(self, folder: str) -> list[str]:
        """Return the statements that make the view. `folder` is the ledger's, in SQL."""
        values = {
            "folder": folder,
            "view": self.name,
            "kind": self._condition,
            "columns": f"seq, key, {self.columns}",
            "materialized": "MATERIALIZED" if self.kind else "",
            "options": "hive_partitioning = false, filename = true, explicit_cardinality",
        }
        query, start = self.renewed("flat", "tail"), _template("view").substitute(values)
        if changed := _ON_A_GAP.get(self.name):
            start += _template("gap").substitute(values)
            query = f"SELECT * EXCLUDE (found, words) REPLACE ({changed}) FROM ({query}), gap"
        elif self.kind is None:
            # This takes out no row. With no join above its union, DuckDB 1.4 never ends the query.
            query = (
                f"SELECT * FROM ({query}) ANTI JOIN (SELECT -warm AS seq FROM sealed) USING (seq)"
            )
        if self.join:
            query = Template(self.join).substitute(rows=query).rstrip()
        description = self.text.splitlines()[0].removeprefix("-- ")
        return [
            f"CREATE OR REPLACE VIEW {self.name} AS\n{start}{query};",
            f"COMMENT ON VIEW {self.name} IS {literal(description)};",
            *(
                f'COMMENT ON COLUMN {self.name}."{column}" IS {literal(comment)};'
                for column, comment in _COLUMN.findall(self.text + self.join)
            ),
        ]

    @property
    def _condition(self) -> str:
        return f"kind = '{self.kind}'" if self.kind else "true"


@cache
def all_views() -> list[View]:
    """Return the views of this release, each after those that it joins."""
    texts = {file.stem: file.read_text("utf-8") for file in sorted((SQL / "views").glob("*.sql"))}
    joins = {file.stem: file.read_text("utf-8") for file in (SQL / "joins").glob("*.sql")}
    views = [
        View(name, text, None if kind == "any" else kind, columns, joins.get(name, ""))
        for name, text in texts.items()
        for kind, columns in _RECORDS.findall(text)
    ]
    return sorted(views, key=lambda view: bool(view.join))


@cache
def edition() -> str:
    """Return a digest of all that shapes the views."""
    sources = "".join(statement for view in all_views() for statement in view.statements(""))
    return hashlib.sha256(sources.encode()).hexdigest()[:16]


@cache
def _template(name: str) -> Template:
    return Template((SQL / f"{name}.sql").read_text("utf-8").partition("*/\n")[2])
