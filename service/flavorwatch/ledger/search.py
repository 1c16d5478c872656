"""Finding runs by any part of their sample's id, their file's name or their sheet's values."""

import re
import sqlite3
import unicodedata

from flavorwatch.ledger.runs import RunSummary

# The index is of trigrams, so anything shorter is found only as a whole word.
_SHORTEST_PART = 3


class Search:
    """An index of the runs' words. Case, accents and the kind of punctuation do not matter."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def note(self, run: RunSummary) -> None:
        """Index a run under its present names and values, and under no others."""
        source, execute = run.source, self._connection.execute
        names = run.sample_id, source.file_name, source.sample_name or "", *run.values.values()
        text = f" {' | '.join(map(_plain, names))} "
        if execute("SELECT text FROM texts WHERE run_id = ?", [run.run_id]).fetchone() != (text,):
            second = run.place.at // 1_000_000
            execute("DELETE FROM texts WHERE run_id = ?", [run.run_id])
            while execute("SELECT 1 FROM texts WHERE second = ?", [second]).fetchone():
                second += 1
            execute("INSERT INTO texts VALUES (?, ?, ?)", [second, run.run_id, text])

    def run_ids(self, query: str, most: int) -> list[str]:
        """Return the runs that have every term: as whole words first, and the newest first."""
        terms = list(filter(None, map(_plain, query.split())))
        whole = [f" {term} " for term in terms]
        parts = [term if len(term) >= _SHORTEST_PART else f" {term} " for term in terms]
        found: list[str] = []
        for phrases in (whole, parts) if terms else ():
            if len(found) < most:
                found += self._having(phrases, most)
        return list(dict.fromkeys(found))[:most]

    def _having(self, phrases: list[str], most: int) -> list[str]:
        query = "SELECT run_id FROM trigrams WHERE trigrams MATCH ? ORDER BY rowid {} LIMIT ?"
        values = " ".join(f'"{phrase}"' for phrase in phrases), most
        # The index is read far faster forwards, which will do unless there are many.
        rows = self._connection.execute(query.format("ASC"), values).fetchall()[::-1]
        if len(rows) == most:
            rows = self._connection.execute(query.format("DESC"), values).fetchall()
        return [run_id for (run_id,) in rows]


def _plain(text: str) -> str:
    """Return the words and numbers of some text, in lower case and a space apart."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))
