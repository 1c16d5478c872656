"""Records as Parquet rows: the envelope in flat columns, and a nested column for each kind."""

import dataclasses
import json
import typing
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal

from flavorwatch.ledger.connection import (
    Connection,
    copy_to,
    files_query,
    for_the_log,
    literal,
    pattern,
    scratch,
)
from flavorwatch.ledger.encoding import KINDS, adapter, envelope
from flavorwatch.ledger.parts import Head
from flavorwatch.ledger.records import Record, kind_of

# Zstandard is slow to start on each of 500 columns, and a small file is soon merged anyway.
_SMALL_BYTES, _SMALL_FILE = 2**20, "COMPRESSION snappy"
_GROUP_BYTES = 2**23
_SCALARS = {
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE",
    str: "VARCHAR",
    datetime: "TIMESTAMP",
}


def sql_type(annotation: Any) -> str:
    """Return the DuckDB type that holds a Python type."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (UnionType, typing.Union):
        (present,) = set(arguments) - {NoneType}
        return sql_type(present)
    if origin is tuple:
        return f"{sql_type(arguments[0])}[]"
    if origin is dict:
        return f"MAP({sql_type(arguments[0])}, {sql_type(arguments[1])})"
    if origin is Literal:
        return sql_type(type(arguments[0]))
    if dataclasses.is_dataclass(annotation):
        fields = typing.get_type_hints(annotation).items()
        members = ", ".join(f'"{name}" {sql_type(hint)}' for name, hint in fields)
        return f"STRUCT({members})"
    return next(name for scalar, name in _SCALARS.items() if issubclass(annotation, scalar))


@cache
def _columns() -> str:
    hints = typing.get_type_hints(Record) | {"kind": str, "digest": str}
    types = {name: sql_type(hint) for name, hint in hints.items() if name != "body"}
    return repr(types | {kind: f"{kind}_record" for kind in KINDS})


@cache
def _database() -> Connection:
    """Return a database that knows each kind's type. Opening one costs as much as a commit."""
    types = (f"CREATE TYPE {kind}_record AS {sql_type(body)};" for kind, body in KINDS.items())
    return scratch().execute("".join(types))


def _line(record: Record[Any], digest: str) -> bytes:
    head = json.dumps({**envelope(record), "digest": digest})
    body = adapter(type(record.body)).dump_json(record.body)
    return f'{head[:-1]}, "{kind_of(type(record.body))}": '.encode() + body + b"}\n"


def write_records(records: Iterable[tuple[Record[Any], str]], path: Path) -> Head:
    """Write records and their digests as a Parquet file, and return the last one's head.

    They pass through a file of JSON, so that a large commit need not fit in memory.
    """
    lines, longest, head = path.with_suffix(".rows.tmp"), 0, Head()
    try:
        with lines.open("wb") as file:
            for record, digest in records:
                longest = max(longest, file.write(_line(record, digest)))
                head = Head(record.seq, digest)
        size = lines.stat().st_size
        # The reader takes twice this much at a time, which bounds the memory that it needs.
        buffer = max(longest + 1024, min(size, 2**21))
        query = (
            f"FROM read_json({literal(pattern(lines))}, columns = {_columns()},"
            f" format = 'newline_delimited', maximum_object_size = {buffer},"
            " hive_partitioning = false)"
        )
        options = _SMALL_FILE if size < _SMALL_BYTES else for_the_log(_GROUP_BYTES / longest)
        with _database().cursor() as connection:
            copy_to(connection, query, path, options)
    finally:
        lines.unlink(missing_ok=True)
    return head


def read_records(path: Path, after: int = 0) -> Iterator[tuple[Record[Any], str]]:
    """Yield the records in a file of any format, each with its stored digest."""
    with _database().cursor() as connection:
        source = files_query([path])
        kinds = [name for name in connection.sql(f"FROM {source}").columns if name in KINDS]
        bodies = " ".join(f"WHEN '{kind}' THEN to_json(\"{kind}\")" for kind in kinds)
        connection.execute(
            f"SELECT kind, digest, CASE kind {bodies} END, seq, key, recorded_at, who, why,"
            f" software FROM {source} WHERE seq > {after}"
        )
        while rows := connection.fetchmany(64):
            for kind, digest, body, seq, key, recorded_at, who, why, software in rows:
                parsed = adapter(KINDS[kind]).validate_json(body)
                yield Record(seq, key, recorded_at, who, why, software, parsed), digest
