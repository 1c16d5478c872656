"""The board's own copy of the current records, which it can look up by key, time and state.

The ledger's Parquet files have no index, so asking them would cost more with every year. This copy
is an SQLite file, and is made again from the ledger whenever it is lost.
"""

import json
import sqlite3
import zlib
from dataclasses import dataclass
from datetime import date, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any, Generic

from flavorwatch.ledger.encoding import adapter
from flavorwatch.ledger.records import RunRecord, kind_of
from flavorwatch.ledger.store import B

SQL = files(__package__) / "sql"
ENVELOPE = "seq, recorded_at, who, software"


@dataclass(frozen=True)
class Entry(Generic[B]):
    """A current record."""

    key: str
    seq: int
    recorded_at: datetime
    who: str
    software: str
    body: B


class Mirror:
    """Each question takes a time that does not depend on the number of records."""

    def __init__(self, path: Path) -> None:
        # SQLite would make the file writable by its owner alone, whatever the umask allows.
        path.open("ab").close()
        self.connection = sqlite3.connect(path)

    def close(self) -> None:
        """Let go of the file, and drop whatever was not committed."""
        self.connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        """Run a statement. Dates and times are compared as text."""
        plain = [str(value) if isinstance(value, date) else value for value in values]
        return self.connection.execute(query, plain).fetchall()

    def entries(self, kind: type[B], where: str, *values: object) -> list[Entry[B]]:
        """Return the records that meet a condition, which must admit one kind only."""
        rows = self.rows(f"SELECT key, {ENVELOPE}, body FROM records WHERE {where}", *values)
        parse = adapter(kind).validate_json
        return [
            Entry(key, seq, datetime.fromisoformat(at), who, software, parse(zlib.decompress(body)))
            for key, seq, at, who, software, body in rows
        ]

    def entry(self, kind: type[B], key: str) -> Entry[B] | None:
        """Return the record with a key, if there is one."""
        return next(iter(self.entries(kind, "kind = ? AND key = ?", kind_of(kind), key)), None)

    def body(self, kind: type[B], key: str) -> B | None:
        """Return what the record with a key says, if there is one."""
        entry = self.entry(kind, key)
        return entry.body if entry else None

    def between(
        self, kind: type[B], start: datetime, end: datetime = datetime.max, most: int = -1
    ) -> list[Entry[B]]:
        """Return the records of a period, newest first."""
        where = "kind = ? AND at >= ? AND at < ? ORDER BY at DESC, key DESC LIMIT ?"
        return self.entries(kind, where, kind_of(kind), start, end, most)

    def in_state(self, kind: type[B], state: str, most: int) -> list[Entry[B]]:
        """Return the newest runs with a role, or the newest samples with a release."""
        return self.entries(kind, "state = ? ORDER BY at DESC, key DESC LIMIT ?", state, most)

    def last_read_before(self, end: datetime) -> datetime | None:
        """Return the time of the last run that could be read. A refused file's says little."""
        where = "kind = 'run' AND at < ? AND +state IS NOT NULL ORDER BY at DESC LIMIT 1"
        runs = self.entries(RunRecord, where, end)
        return runs[0].body.source.acquired_at if runs else None

    def neighbours(self, day: date) -> tuple[date | None, date | None]:
        """Return the nearest days with runs, before a day and after it."""
        before, after = self.rows(
            "SELECT (SELECT max(day) FROM days WHERE day < ?),"
            " (SELECT min(day) FROM days WHERE day > ?)",
            day,
            day,
        )[0]
        return before and date.fromisoformat(before), after and date.fromisoformat(after)

    def years(self) -> list[str]:
        """Return the years that have runs."""
        return [year for (year,) in self.rows("SELECT DISTINCT substr(day, 1, 4) FROM days")]

    def peaks(self, run_id: str) -> list[list[float]]:
        """Return the time, height and area of each peak of a run's total ion trace."""
        rows = self.rows("SELECT body FROM records WHERE kind = 'signal' AND key = ?", run_id)
        return json.loads(zlib.decompress(rows[0][0])) if rows else []
