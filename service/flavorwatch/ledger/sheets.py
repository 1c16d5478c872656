"""Finding the rows of the sheets in force, and the runs that they are meant for.

A row is meant for the file of its name in the folder that it gives. If it gives no folder, or one
that holds no such file, it is meant for any file of that name which has no row of its own.
"""

import sqlite3
from collections.abc import Collection, Iterator
from datetime import datetime

from flavorwatch.ledger.encoding import adapter
from flavorwatch.ledger.grounds import Grounds
from flavorwatch.samples.keys import file_key, folder_name
from flavorwatch.samples.labels import Namesakes
from flavorwatch.samples.saves import ListedRow, Roster, SavedSheet
from flavorwatch.samples.sheet import Role, SheetRow

_COLUMNS = "key, sheets.name, saved_at, position, row FROM rows JOIN sheets ON key = sheet"
_HAS_ITS_FILE = "EXISTS (SELECT 1 FROM names WHERE name = rows.name AND folder = rows.folder)"
_HAS_ITS_ROW = "EXISTS (SELECT 1 FROM rows WHERE name = names.name AND folder = names.folder)"
_HAS_ITS_ID = _HAS_ITS_ROW.replace(")", " AND sample_key IS NOT NULL)")


class Sheets:
    """The sample sheets of the current state."""

    def __init__(self, connection: sqlite3.Connection, grounds: Grounds) -> None:
        self._connection, self._grounds = connection, grounds

    def saves(self, name: str) -> list[tuple[SavedSheet, bool]]:
        """Return each save of a sheet's name, and whether it is in force."""
        query = "SELECT key, name, saved_at, in_force FROM sheets WHERE name = ?"
        rows = self._connection.execute(query, [name])
        return [(_saved(*sheet), bool(in_force)) for *sheet, in_force in rows]

    def saved_at(self, modified_at: datetime) -> datetime | None:
        """Return the time that was given to a sheet whose file had a modification time."""
        query = "SELECT min(saved_at) FROM sheets WHERE modified_at = ?"
        (text,) = self._connection.execute(query, [modified_at.isoformat()]).fetchone()
        return datetime.fromisoformat(text) if text else None

    def roster(self, sheet: SavedSheet) -> Roster:
        """Return the files and samples that a sheet lists."""
        query = "SELECT roster FROM sheets WHERE key = ?"
        (text,) = self._connection.execute(query, [sheet.key]).fetchone()
        roster: Roster = adapter(Roster).validate_json(text)
        return roster

    def rows_for(self, path: str) -> list[ListedRow]:
        """Return the rows that are meant for a file, oldest first."""
        name = file_key(path)
        self._grounds.note(f"name {name}")
        own = self._rows("rows.name = ? AND folder = ?", name, folder_name(path))
        if rows := sorted(own):
            # Folders of one name, such as week1/monday and week2/monday, differ in their parents.
            folders = {folder_name(each, 2) for each, _ in self._in_folder(path)}
            exact = [each for each in rows if folder_name(each.row.file, 2) == folder_name(path, 2)]
            return exact or [each for each in rows if folder_name(each.row.file, 2) not in folders]
        return sorted(self._rows(f"rows.name = ? AND NOT {_HAS_ITS_FILE}", name))

    def runs_for(self, row: SheetRow) -> list[str]:
        """Return the ids of the runs that a row with a file is meant for."""
        name = file_key(file := str(row.file))
        self._grounds.note(f"name {name}")
        if found := self._in_folder(file):
            meant = (
                run_id for path, run_id in found if row in (e.row for e in self.rows_for(path))
            )
            return list(dict.fromkeys(meant))
        query = f"SELECT DISTINCT run_id FROM names WHERE name = ? AND NOT {_HAS_ITS_ROW}"
        return [run_id for (run_id,) in self._connection.execute(query, [name])]

    def namesakes(self, path: str, run_ids: Collection[str]) -> Namesakes:
        """Return where the other injections with a file's name lie."""
        others = (
            "SELECT path FROM names WHERE name = ? AND {}"
            f" AND run_id NOT IN ({', '.join('?' * len(run_ids))})"
            " AND (SELECT status FROM runs WHERE run_id = names.run_id) = 'processed'"
        )
        values = file_key(path), folder_name(path), *run_ids
        alike, elsewhere, unplaced = (
            [found for (found,) in self._connection.execute(others.format(where) + most, values)]
            for where, most in (
                ("folder = ?", ""),
                ("folder <> ?", " LIMIT 1"),
                (f"folder <> ? AND NOT {_HAS_ITS_ROW}", " LIMIT 1"),
            )
        )
        shared = [each for each in set(alike) if self.rows_for(each) == self.rows_for(path)]
        return Namesakes(
            bool(shared), bool(elsewhere) or len(shared) < len(set(alike)), bool(unplaced)
        )

    def ever_listed(self, path: str) -> list[tuple[str, Role]]:
        """Return the sample ids and roles that any sheet gave a file, even a withdrawn one."""
        query = "SELECT sample_key, role FROM ever_listed WHERE name = ? AND folder IN ('', ?)"
        found = self._connection.execute(f"{query} ORDER BY 2", [file_key(path), folder_name(path)])
        return [(sample_key, Role(role)) for sample_key, role in found]

    def _in_folder(self, path: str) -> list[tuple[str, str]]:
        """Return the path and run of each file with this name, in a folder with this name."""
        query = "SELECT DISTINCT path, run_id FROM names WHERE name = ? AND folder = ?"
        return self._connection.execute(query, [file_key(path), folder_name(path)]).fetchall()

    def namesakes_affected(self, path: str) -> list[str]:
        """Return the runs of a file's name whose labels may turn on whether that file exists."""
        query = f"SELECT run_id FROM names WHERE name = ? AND (folder = ? OR NOT {_HAS_ITS_ID})"
        found = self._connection.execute(query, [file_key(path), folder_name(path)])
        return [run_id for (run_id,) in found]

    def runs_near(self, key: str) -> list[str]:
        """Return the runs whose labels may turn on the rows of a sheet that is in force."""
        ids = "sample_key IN (SELECT sample_key FROM rows WHERE sheet = :key)"
        found = self._connection.execute(
            "SELECT run_id FROM rows AS listed, names"
            " WHERE sheet = :key AND names.name = listed.name"
            f" AND (names.folder = listed.folder OR NOT {_HAS_ITS_ROW})"
            f" UNION SELECT run_id FROM runs WHERE {ids}"
            f" UNION SELECT run_id FROM amended WHERE {ids}",
            {"key": key},
        )
        return [run_id for (run_id,) in found]

    def all_rows(self) -> list[SheetRow]:
        """Return the rows of every sheet in force."""
        return [each.row for each in sorted(self._rows("true"))]

    def rows_of_sample(self, sample_id: str) -> list[ListedRow]:
        """Return the rows that give a sample id, in any case, oldest first."""
        self._grounds.note(f"id {sample_id.casefold()}")
        return sorted(self._rows("sample_key = ?", sample_id.casefold()))

    def nearest(self, row: ListedRow, role: Role, step: int) -> ListedRow | None:
        """Return the nearest row of a role: later in its sheet if `step` is 1, earlier if -1."""
        return next(self._walk(row, step, "role = ?", role), None)

    def walk(self, row: ListedRow, step: int) -> Iterator[ListedRow]:
        """Yield the rows with a file that come after a row, or with `step` -1 before it."""
        return self._walk(row, step, "true")

    def not_run(self, sheet: SavedSheet, role: Role) -> list[ListedRow]:
        """Return a sheet's rows of a role for whose file name no run has been read."""
        self._grounds.note(f"sheet {sheet.key}")
        # Asked row by row, since within one query SQLite would list every name in the ledger.
        read = (
            "SELECT 1 FROM runs WHERE run_id IN (SELECT run_id FROM names WHERE name = ?)"
            " AND status = 'processed'"
        )
        rows = self._rows("sheet = ? AND role = ? AND rows.name IS NOT NULL", sheet.key, role)
        return [
            each
            for each in rows
            if not self._connection.execute(read, [file_key(str(each.row.file))]).fetchall()
        ]

    def _walk(self, row: ListedRow, step: int, where: str, *values: str) -> Iterator[ListedRow]:
        onward = "> ? ORDER BY position" if step > 0 else "< ? ORDER BY position DESC"
        return self._rows(
            f"sheet = ? AND rows.name IS NOT NULL AND {where} AND position {onward}",
            *(row.sheet.key, *values, row.position),
        )

    def _rows(self, where: str, *values: object) -> Iterator[ListedRow]:
        parse = adapter(SheetRow).validate_json
        found = self._connection.execute(f"SELECT {_COLUMNS} WHERE {where}", values)
        for key, name, saved_at, position, row in found:
            yield ListedRow(_saved(key, name, saved_at), position, parse(row))


def _saved(key: str, name: str, saved_at: str) -> SavedSheet:
    return SavedSheet(datetime.fromisoformat(saved_at), name, key)
