"""Reading the ledger's new records into the mirror, and noting the pages that they change."""

import zlib
from datetime import date, datetime
from pathlib import Path
from typing import Any

from flavorwatch.ledger.connection import Connection, pattern
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.store import Head
from flavorwatch.web.addresses import Page
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.mirror import SQL, Mirror

_COMMITS_AT_ONCE = 32


class Follower:
    """Opens only the files that were committed after its position."""

    def __init__(self, layout: Layout, duck: Connection, mirror: Mirror, local: LocalTime) -> None:
        self._duck, self._mirror, self._local = duck, mirror, local
        self.position = Head(*mirror.rows("SELECT last_commit, seq, digest FROM position")[0])
        self._parts = [p for p in layout.live_parts() if _commit(p) >= self.position.commit]

    @property
    def behind(self) -> bool:
        return bool(self._parts) and _commit(self._parts[-1]) > self.position.commit

    def is_of_this_ledger(self) -> bool:
        """Return whether the last record read is still there. A restored backup may lack it."""
        if not self.position.seq or not self._parts:
            return not self.position.seq
        found = self._duck.execute(
            "SELECT digest FROM read_parquet(?) WHERE seq = ?",
            [pattern(self._parts[0]), self.position.seq],
        )
        return found.fetchall() == [(self.position.digest,)]

    def step(self) -> None:
        """Read a few commits, or one merged file, and keep all of it or none."""
        first, *later = (p for p in self._parts if _commit(p) > self.position.commit)
        reach = self.position.commit + _COMMITS_AT_ONCE
        parts = [first, *(part for part in later if _commit(part) <= reach)]
        last = "SELECT max(seq), arg_max(digest, seq) FROM read_parquet(?)"
        ((seq, digest),) = self._duck.execute(last, [pattern(parts[-1])]).fetchall()
        position, days = Head(_commit(parts[-1]), seq, digest), set()
        changes = self._duck.execute(
            (SQL / "changes.sql").read_text(),
            {"parts": list(map(pattern, parts)), "seq": self.position.seq},
        )
        with self._mirror.connection:
            while rows := changes.fetchmany(256):
                for row in rows:
                    days |= self._take(row)
            for day in days:
                self._renew_day(day, seq)
            self._mirror.rows(
                "UPDATE position SET last_commit = ?, seq = ?, digest = ?",
                *(position.commit, seq, digest),
            )
        self.position = position

    def _take(self, row: tuple[Any, ...]) -> set[date]:
        """Keep a record, and return the days whose sequences show it."""
        (kind, key, seq), at, sample_id = row[:3], row[6], row[7]
        rows = self._mirror.rows
        earlier = rows("SELECT at FROM records WHERE kind = ? AND key = ?", kind, key)
        body = zlib.compress(row[-1].encode(), 1)
        rows(f"REPLACE INTO records VALUES ({', '.join('?' * len(row))})", *row[:-1], body)
        times = []
        if kind in ("run", "signal", "check"):
            self._queue(Page.RUN, key, seq)
        if kind == "run":
            self._queue(Page.SAMPLE, sample_id, seq)
            times = [(at,), *earlier]
        elif kind == "check":
            times = rows("SELECT at FROM records WHERE kind = 'run' AND key = ?", key)
        elif kind == "sample":
            self._queue(Page.SAMPLE, key, seq, urgent=bool(earlier))
            for run_id, run_at in rows("SELECT key, at FROM records WHERE sample_id = ?", key):
                self._queue(Page.RUN, run_id, seq, urgent=bool(earlier))
                times.append((run_at,))
        return {self._local.day(datetime.fromisoformat(at)) for (at,) in times if at}

    def _renew_day(self, day: date, seq: int) -> None:
        """Queue a day's page and, if it is new or has emptied, the pages that lead to it."""
        rows = self._mirror.rows
        self._queue(Page.DAY, day, seq)
        runs = "SELECT 1 FROM records WHERE kind = 'run' AND at >= ? AND at < ? LIMIT 1"
        has_runs = rows(runs, *self._local.span(day))
        if has_runs == rows("SELECT 1 FROM days WHERE day = ?", day):
            return
        rows("INSERT INTO days VALUES (?)" if has_runs else "DELETE FROM days WHERE day = ?", day)
        for neighbour in filter(None, self._mirror.neighbours(day)):
            self._queue(Page.DAY, neighbour, seq)
        for year in {str(day.year), *self._mirror.years()}:
            self._queue(Page.YEAR, year, seq)

    def _queue(self, page: Page, key: str | date, seq: int, *, urgent: bool = False) -> None:
        self._mirror.rows(
            "INSERT INTO queue VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET urgent = max(urgent, excluded.urgent), seq = max(seq, excluded.seq)",
            *(page, key, urgent, seq),
        )


def _commit(part: Path) -> int:
    return int(part.stem)
