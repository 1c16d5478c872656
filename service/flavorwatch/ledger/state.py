"""The current state of a ledger: the last record of each kind and key, in one SQLite file.

Release, the pages and the commands all read this, and none of them reads the log.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from isal import isal_zlib
from isal.igzip_lib import IsalError

from flavorwatch.clock import micros
from flavorwatch.ledger.encoding import KINDS, adapter
from flavorwatch.ledger.grounds import Grounds
from flavorwatch.ledger.indexes import index_record
from flavorwatch.ledger.parts import Head
from flavorwatch.ledger.records import B, Body, MethodRecord, Record, kind_of
from flavorwatch.ledger.review_queue import ReviewQueue
from flavorwatch.ledger.runs import Runs
from flavorwatch.ledger.samples import Samples
from flavorwatch.ledger.search import Search
from flavorwatch.ledger.sheets import Sheets
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import parse_method

_ENVELOPE = "seq, key, recorded_at, who, why, software, body"


class Staged(NamedTuple):
    """The kind and key of a record that awaits its commit."""

    kind: type[Body]
    key: str


@dataclass(frozen=True)
class Author:
    """Who makes a change, when and why."""

    at: datetime
    who: str
    why: str


class LedgerState:
    """One thread's view of the current state. Within a transaction, no other writer shows in it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._methods: dict[str, Method] = {}
        self.grounds = Grounds(connection)
        self.queue = ReviewQueue(connection)
        self.runs = Runs(connection, self.grounds)
        self.samples = Samples(connection)
        self.search = Search(connection)
        self.sheets = Sheets(connection, self.grounds)

    @property
    def head(self) -> Head:
        """The last record that was taken in."""
        return Head(*self.rows("SELECT seq, digest FROM head")[0])

    @property
    def revision(self) -> int:
        """The highest revision of any sample."""
        return int(self.rows("SELECT revision FROM head")[0][0])

    def rows(self, query: str, *values: object) -> list[Any]:
        """Run a statement on the tables of state.sql."""
        plain = [micros(value) if isinstance(value, datetime) else value for value in values]
        return self.connection.execute(query, plain).fetchall()

    def find(self, kind: type[B], key: str) -> B | None:
        """Return what the current record with a key says, if there is one."""
        rows = self.rows("SELECT body FROM records WHERE kind = ? AND key = ?", kind_of(kind), key)
        return _body(kind, rows[0][0]) if rows else None

    def has(self, kind: type[Body], key: str) -> bool:
        """Tell whether there is a record of a kind and key."""
        return bool(
            self.rows("SELECT 1 FROM records WHERE kind = ? AND key = ?", kind_of(kind), key)
        )

    def numbers(self, key: str, *kinds: type[Body]) -> list[Any]:
        """Return the number and time of the current record of each kind with a key."""
        query = "SELECT seq, recorded_at FROM records WHERE kind = ? AND key = ?"
        return [self.rows(query, kind_of(kind), key) for kind in kinds]

    def get(self, kind: type[B], key: str) -> B:
        """Return what a current record says, which is known to exist."""
        if (body := self.find(kind, key)) is None:
            raise LookupError(f"the ledger has no {kind_of(kind)} {key}")
        return body

    def record(self, kind: type[B], key: str) -> Record[B] | None:
        """Return the current record with a key, with its number, time and author."""
        return next(self._records("kind = ? AND key = ?", kind_of(kind), key), None)

    def records(self, kind: type[B]) -> Iterator[Record[B]]:
        """Yield the current records of a kind."""
        return self._records("kind = ?", kind_of(kind))

    def between(self, first: int, last: int) -> Iterator[Record[Any]]:
        """Yield the current records whose numbers lie in a range, oldest first."""
        return self._records("seq BETWEEN ? AND ? ORDER BY seq", first, last)

    def method(self, version: str) -> Method:
        """Return a recorded method."""
        if version not in self._methods:
            self._methods[version] = parse_method(
                self.get(MethodRecord, version).text, f"the ledger's method {version}"
            )
        return self._methods[version]

    def changes(self, first: int, last: int) -> list[tuple[int, type[Body], str]]:
        """Return the number, kind and key of the current records in a range."""
        query = "SELECT seq, kind, key FROM records WHERE seq BETWEEN ? AND ? ORDER BY seq"
        return [(seq, KINDS[kind], key) for seq, kind, key in self.rows(query, first, last)]

    def staged(self) -> list[Staged]:
        """Return the records that await their commit, in the order in which they will have it."""
        rows = self.rows("SELECT kind, key FROM records WHERE seq IS NULL ORDER BY rowid")
        return [Staged(KINDS[kind], key) for kind, key in rows]

    def stage(self, key: str, body: Body, author: Author) -> None:
        """Make a record current, in place of any other of its kind and key, until the commit."""
        self._put(None, Record(0, key, author.at, author.who, author.why, "", body))

    def number(self, record: Record[Any]) -> None:
        """Give a staged record the number under which it goes into the log."""
        self.rows(
            "UPDATE records SET seq = ?, software = ? WHERE kind = ? AND key = ?",
            *(record.seq, record.software, kind_of(type(record.body)), record.key),
        )

    def take_in(self, record: Record[Any]) -> None:
        """Make a record of the log current."""
        self._put(record.seq, record)

    def advance(self, head: Head) -> None:
        """Note how far the log has been taken in."""
        self.rows("UPDATE head SET seq = ?, digest = ?", *head)

    def _put(self, seq: int | None, record: Record[Any]) -> None:
        kind = type(record.body)
        body = isal_zlib.compress(adapter(kind).dump_json(record.body), 1)
        self.rows(
            f"REPLACE INTO records (kind, {_ENVELOPE}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(kind_of(kind), seq, record.key, record.recorded_at.isoformat()),
            *(record.who, record.why, record.software, body),
        )
        index_record(self, record)

    def _records(self, where: str, *values: object) -> Iterator[Record[Any]]:
        query = f"SELECT kind, {_ENVELOPE} FROM records WHERE {where}"
        for kind, seq, key, at, who, why, software, body in self.connection.execute(query, values):
            parsed = _body(KINDS[kind], body)
            yield Record(seq, key, datetime.fromisoformat(at), who, why, software, parsed)


def _body(kind: type[B], stored: bytes) -> B:
    try:
        text = isal_zlib.decompress(stored)
    except IsalError as error:  # type: ignore[misc]
        raise sqlite3.DatabaseError("a record is damaged") from error
    body: B = adapter(kind).validate_json(text)
    return body
