"""Finding samples in the current state, by their release and by what is wrong with them."""

import sqlite3
from datetime import datetime

from flavorwatch.clock import micros
from flavorwatch.ledger.outcomes import Release


class Samples:
    """The ids of the current samples. Each list has the newest first."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def all(self) -> list[str]:
        """Return every sample that has a run."""
        return self._ids("release IS NOT NULL ORDER BY at DESC")

    def in_state(self, release: Release, most: int) -> list[str]:
        """Return the samples in a state of release."""
        return self._ids("release = ? ORDER BY at DESC, sample_id DESC LIMIT ?", release, most)

    def of_concern(self, concern: str, since: datetime, most: int) -> list[str]:
        """Return those that came to fail a `specification`, or to need `review`, since a time."""
        newest = "ORDER BY changed_at DESC, at DESC LIMIT ?"
        return self._ids(f"concern = ? AND changed_at >= ? {newest}", concern, micros(since), most)

    def _ids(self, where: str, *values: object) -> list[str]:
        rows = self._connection.execute(f"SELECT sample_id FROM samples WHERE {where}", values)
        return [sample_id for (sample_id,) in rows]
