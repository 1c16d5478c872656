"""Records as Parquet rows: the envelope in flat columns, and a nested column for each kind."""

import dataclasses
import hashlib
import json
import typing
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal

from pydantic import TypeAdapter

from flavorwatch.ledger.connection import (
    Connection,
    copy_to,
    files_query,
    for_the_log,
    literal,
    pattern,
    scratch,
)
from flavorwatch.ledger.parts import Head
from flavorwatch.ledger.records import BODIES, Body, Record, kind_of

KINDS: dict[str, type[Body]] = {kind_of(body): body for body in BODIES}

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
    hints = typing.get_type_hints(Record) | {"kind": str, "digest": str} | KINDS
    types = (f"{name!r}: {literal(sql_type(hints[name]))}" for name in hints if name != "body")
    return f"{{{', '.join(types)}}}"


# The converter between a type and JSON.
adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def digest_of(value: object) -> str:
    """Return a short digest of a record's body or a part of one."""
    text = adapter(type(value)).dump_json(value, exclude_defaults=True)
    return hashlib.sha256(text).hexdigest()[:16]


def _envelope(record: Record[Any]) -> dict[str, Any]:
    return {
        "seq": record.seq,
        "kind": kind_of(type(record.body)),
        "key": record.key,
        "recorded_at": record.recorded_at.isoformat(),
        "who": record.who,
        "why": record.why,
        "software": record.software,
    }


def chain(previous: str, record: Record[Any]) -> str:
    """Return a record's digest, which covers the digest of the record before it.

    Defaults are left out, so that a field added by a later format leaves old digests valid.
    """
    body = adapter(type(record.body)).dump_python(record.body, mode="json", exclude_defaults=True)
    text = json.dumps([previous, _envelope(record), body], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _line(record: Record[Any], digest: str) -> bytes:
    envelope = json.dumps({**_envelope(record), "digest": digest})
    body = adapter(type(record.body)).dump_json(record.body)
    return f'{envelope[:-1]}, "{kind_of(type(record.body))}": '.encode() + body + b"}\n"


def write_records(
    connection: Connection, records: Iterable[tuple[Record[Any], str]], path: Path
) -> Head:
    """Write records and their digests as a Parquet file, and return the last one's head.

    They pass through a file of JSON, so that a large commit need not fit in memory.
    """
    lines, longest, head = path.with_suffix(".rows.tmp"), 0, Head()
    try:
        with lines.open("wb") as file:
            for record, digest in records:
                longest = max(longest, file.write(_line(record, digest)))
                head = Head(record.seq, digest)
        # The reader takes twice this much at a time, which bounds the memory that it needs.
        buffer = max(longest + 1024, min(lines.stat().st_size, 2**21))
        query = (
            f"FROM read_json({literal(pattern(lines))}, columns = {_columns()},"
            f" format = 'newline_delimited', maximum_object_size = {buffer},"
            " hive_partitioning = false)"
        )
        copy_to(connection, query, path, for_the_log(_GROUP_BYTES / max(longest, 1)))
    finally:
        lines.unlink(missing_ok=True)
    return head


def read_records(path: Path, after: int = 0) -> Iterator[tuple[Record[Any], str]]:
    """Yield the records in a file of any format, each with its stored digest."""
    with scratch() as connection:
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
