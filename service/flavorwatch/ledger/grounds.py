"""What each sample's verdict was drawn from, so that a change finds the samples that it concerns.

While a sample is judged, every look-up notes its topic: a file name, a sheet, or the runs of a role
within a span of time. A new record makes due each sample that noted one of the record's topics.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

HOUR = 3_600_000_000

# No run speaks for a sample further from it than this, so no span is longer.
REACH = 7 * 24 * HOUR

Ground = tuple[str, int, int]


class Grounds:
    """The topics that each sample depends on, and the samples that are due to be judged again."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._noted: set[Ground] | None = None

    def note(self, topic: str, since: int = 0, until: int = 0) -> None:
        """Note that a topic was looked up, if a sample is being judged."""
        if self._noted is not None:
            for start in range(since, until + 1, REACH):
                self._noted.add((topic, start, min(start + REACH, until)))

    @contextmanager
    def noting(self) -> Iterator[set[Ground]]:
        """Gather the look-ups of a block, which count for any block around it too."""
        outer, self._noted = self._noted, set()
        try:
            yield self._noted
        finally:
            inner, self._noted = self._noted, outer
            self.note_again(inner or ())

    def note_again(self, grounds: Iterable[Ground]) -> None:
        """Note the look-ups behind an answer that was remembered."""
        if self._noted is not None:
            self._noted.update(grounds)

    def settle(self, sample_id: str, grounds: Iterable[Ground]) -> None:
        """Keep the grounds of a sample that has just been judged."""
        self._connection.execute("DELETE FROM due WHERE sample_id = ?", [sample_id])
        self._connection.execute("DELETE FROM grounds WHERE sample_id = ?", [sample_id])
        rows = [(sample_id, *ground) for ground in grounds]
        self._connection.executemany("INSERT INTO grounds VALUES (?, ?, ?, ?)", rows)

    def change(self, topic: str, at: int = 0) -> None:
        """Make due the samples that looked up a topic."""
        self._connection.execute(
            "INSERT OR IGNORE INTO due SELECT sample_id FROM grounds"
            " WHERE topic = ? AND until BETWEEN ? AND ? AND since <= ?",
            (topic, at, at + REACH, at),
        )

    def make_due(self, sample_id: str) -> None:
        """Have a sample judged again."""
        self._connection.execute("INSERT OR IGNORE INTO due VALUES (?)", [sample_id])

    def due(self) -> list[str]:
        """Return the samples that await judgement."""
        return [key for (key,) in self._connection.execute("SELECT * FROM due ORDER BY 1")]
