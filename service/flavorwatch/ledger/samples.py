"""Finding samples in the current state."""

import sqlite3


class Samples:
    """The ids of the current samples. Each list has the newest first."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def all(self) -> list[str]:
        """Return every sample that has a run."""
        return self._ids("release IS NOT NULL ORDER BY at DESC")

    def _ids(self, where: str, *values: object) -> list[str]:
        rows = self._connection.execute(f"SELECT sample_id FROM samples WHERE {where}", values)
        return [sample_id for (sample_id,) in rows]
