"""Telling a sheet that was saved again from the next sequence's sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Self

from flavorwatch.samples.keys import file_key, folder_name
from flavorwatch.samples.sheet import Role, SheetRow


class SavedSheet(NamedTuple):
    """One save of a sheet. The later outranks the earlier."""

    saved_at: datetime
    name: str
    key: str


@dataclass(frozen=True, order=True, slots=True)
class ListedRow:
    """A row, with its sheet and its place in it."""

    sheet: SavedSheet
    position: int
    row: SheetRow = field(compare=False)


class _Line(NamedTuple):
    folder: str
    file: str
    sample_id: str
    role: Role | None


@dataclass(frozen=True)
class Roster:
    """The files and samples that a sheet lists."""

    columns: tuple[str, ...]
    lines: tuple[_Line, ...]

    @classmethod
    def of(cls, columns: tuple[str, ...], rows: Sequence[SheetRow]) -> Self:
        return cls(
            columns,
            tuple(
                _Line(
                    folder_name(r.file),
                    file_key(r.file or ""),
                    (r.sample_id or "").casefold(),
                    r.role,
                )
                for r in rows
            ),
        )

    def gives(self, column: str) -> bool:
        """Tell whether any row has a `folder`, `file`, `sample_id` or `role`."""
        return any(getattr(line, column) for line in self.lines)


def replaces(new: Roster, old: Roster) -> bool:
    """Tell whether a sheet is a corrected form of an earlier one of the same name.

    It is, if it has the same key columns and a file or sample in common, unless it is the next
    sequence's.
    """
    lacks = any(old.gives(key) and not new.gives(key) for key in ("file", "sample_id", "role"))
    if lacks and not set(new.columns) >= set(old.columns):
        return False
    ours, theirs = _comparable(new, old), _comparable(old, new)
    shared = {line[:2] for line in ours if line.file} & {line[:2] for line in theirs}
    shared_ids = {line.sample_id for line in ours} & {line.sample_id for line in theirs} - {""}
    return bool(shared or shared_ids) and not is_next_sequence(new, old)


def is_next_sequence(one: Roster, other: Roster) -> bool:
    """Tell whether two sheets differ in more than a row, and in most of their samples."""
    ours, theirs = _comparable(one, other), _comparable(other, one)
    if min(len(ours - theirs), len(theirs - ours)) < 2:
        return False
    samples = [
        {line.sample_id or line[:2] for line in lines if line.role is Role.SAMPLE}
        for lines in (ours, theirs)
    ]
    return 2 * len(samples[0] & samples[1]) < max(min(map(len, samples)), not any(samples))


def _comparable(roster: Roster, other: Roster) -> set[_Line]:
    """Return a sheet's lines, without the folders or ids that the other does not give."""
    folders, ids = other.gives("folder"), other.gives("sample_id")
    return {
        _Line(line.folder * folders, line.file, line.sample_id * ids, line.role or Role.SAMPLE)
        for line in roster.lines
    }
