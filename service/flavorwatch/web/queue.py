"""Which pages are out of date, kept in a small SQLite file beside them."""

import json
import sqlite3
from collections.abc import Iterator
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

from flavorwatch.ledger.records import (
    CheckRecord,
    LetterheadRecord,
    RunRecord,
    RunStatus,
    SampleRecord,
    ScreenRecord,
)
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.samples.sheet import Role
from flavorwatch.web.addresses import Page
from flavorwatch.web.attention import standing_of
from flavorwatch.web.local_time import LocalTime

SCHEMA = files(__package__) / "sql" / "queue.sql"
_RECORDS_AT_ONCE = 2000


class PageQueue:
    """`position` is the number of the last record whose pages have been queued."""

    def __init__(self, path: Path) -> None:
        # SQLite would make the file writable by its owner alone, whatever the umask allows.
        path.open("ab").close()
        self.connection = sqlite3.connect(path)

    def close(self) -> None:
        """Let go of the file, and drop whatever was not committed."""
        self.connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        """Run a statement. Dates are compared as text."""
        plain = [str(value) if isinstance(value, date) else value for value in values]
        return self.connection.execute(query, plain).fetchall()

    @property
    def position(self) -> int:
        return int(self.rows("SELECT seq FROM position")[0][0])

    def follow(self, state: LedgerState, local: LocalTime) -> None:
        """Queue the pages of the next records, and keep all of that or none."""
        first = self.position + 1
        last, days = min(state.head.seq, first + _RECORDS_AT_ONCE), set[date]()
        with self.connection:
            for seq, kind, key in state.changes(first, last):
                for page, name in pages_of(state, kind, key):
                    is_urgent = kind is SampleRecord and self._was_shown(key)
                    self._add(page, name, seq, urgent=is_urgent)
                    if page is Page.RUN:
                        days |= self._place(state, local, name)
                if kind is SampleRecord:
                    self.rows("INSERT OR IGNORE INTO shown VALUES (?)", key)
            for day in days:
                self._renew_day(day, last)
            self.rows("UPDATE position SET seq = ?", last)

    def _neighbours(self, day: date) -> tuple[date | None, date | None]:
        """Return the nearest days with runs, before a day and after it."""
        nearest = (
            "SELECT (SELECT max(day) FROM days WHERE day < ?1),"
            " (SELECT min(day) FROM days WHERE day > ?1)"
        )
        before, after = self.rows(nearest, day)[0]
        return before and date.fromisoformat(before), after and date.fromisoformat(after)

    def months(self) -> list[str]:
        """Return the months that have runs, the latest first."""
        query = "SELECT DISTINCT substr(day, 1, 7) FROM days ORDER BY 1 DESC"
        return [month for (month,) in self.rows(query)]

    def entries(self, month: str) -> list[str]:
        """Return what the search knows of each run of a month, the latest first."""
        query = "SELECT entry FROM placed WHERE day BETWEEN ? AND ? ORDER BY entry DESC"
        return [entry for (entry,) in self.rows(query, f"{month}-01", f"{month}-31")]

    def _was_shown(self, sample_id: str) -> bool:
        return bool(self.rows("SELECT 1 FROM shown WHERE sample_id = ?", sample_id))

    def _place(self, state: LedgerState, local: LocalTime, run_id: str) -> set[date]:
        """Note a run's day, and return it with the one that showed the run before."""
        run = state.runs.get(run_id)
        days = self.rows("DELETE FROM placed WHERE run_id = ? RETURNING day", run_id)
        if run.source.status is not RunStatus.SUPERSEDED:
            days += self.rows(
                "INSERT INTO placed VALUES (?, ?, ?) RETURNING day",
                *(run_id, local.day(run.at), _entry(state, local, run)),
            )
        return {date.fromisoformat(day) for (day,) in days}

    def _renew_day(self, day: date, seq: int) -> None:
        """Queue a day's page and, if it is new or has emptied, the pages that lead to it."""
        self._add(Page.DAY, day, seq)
        self._add(Page.INDEX, str(day)[:7], seq)
        has_runs = self.rows("SELECT 1 FROM placed WHERE day = ? LIMIT 1", day)
        if has_runs == self.rows("SELECT 1 FROM days WHERE day = ?", day):
            return
        self.rows(
            "INSERT INTO days VALUES (?)" if has_runs else "DELETE FROM days WHERE day = ?", day
        )
        for neighbour in filter(None, self._neighbours(day)):
            self._add(Page.DAY, neighbour, seq)
        for year in {str(day.year), *(month[:4] for month in self.months())}:
            self._add(Page.YEAR, year, seq)

    def _add(self, page: Page, key: str | date, seq: int, *, urgent: bool = False) -> None:
        self.rows(
            "INSERT INTO queue VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET urgent = max(urgent, excluded.urgent), seq = max(seq, excluded.seq)",
            *(page, key, urgent, seq),
        )


def _entry(state: LedgerState, local: LocalTime, run: RunSummary) -> str:
    """Return a run as a line of JSON for `search.js`."""
    lot = standing_of(state, run.sample_id) if run.role is Role.SAMPLE else None
    entry = [
        f"{local.of(run.at):%Y-%m-%d %H:%M}",
        *(run.sample_id, run.source.file_name, "refused" if run.is_refused else run.role),
        *(Page.RUN.address(run.run_id), run.values, run.source.simulated),
        *((lot.word, lot.tone, Page.SAMPLE.address(run.sample_id)) if lot else ()),
    ]
    return json.dumps(entry, separators=(",", ":")) + "\n"


def pages_of(state: LedgerState, kind: type, key: str) -> Iterator[tuple[Page, str]]:
    """Yield the run and sample pages that show a record."""
    if kind is SampleRecord:
        yield Page.SAMPLE, key
        yield from ((Page.RUN, run.run_id) for run in state.runs.of_sample(key))
    elif kind is LetterheadRecord:
        yield from ((Page.SAMPLE, sample_id) for sample_id in state.samples.all())
    elif kind in (RunRecord, CheckRecord) and (run := state.runs.find(key)):
        yield Page.RUN, key
        yield Page.SAMPLE, run.sample_id
    elif kind is ScreenRecord and state.runs.find(key):
        yield Page.RUN, key
