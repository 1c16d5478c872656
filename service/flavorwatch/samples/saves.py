"""Telling a sheet that was saved again from the next sequence's sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Self

from flavorwatch.samples.keys import file_key, folder_name
from flavorwatch.samples.sheet import Role, SheetRow

# A shorter sheet with no QC is taken for a correction, whatever it says.
_SHORTEST_SEQUENCE = 3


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

    @property
    def key(self) -> str:
        """What the row is about: its file, or else its sample."""
        return f"{self.folder}/{self.file}" if self.file else self.sample_id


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
                    folder_name(r.file, 2),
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

    It is, if it keeps most of that one's rows, and its samples are not those of the next sequence.
    """
    lacks = any(old.gives(key) and not new.gives(key) for key in ("file", "sample_id", "role"))
    if lacks and not set(new.columns) >= set(old.columns):
        return False
    ours, theirs = _comparable(new, old), _comparable(old, new)
    added, gone = ours - theirs, theirs - ours
    if len(added) == len(gone) == 1 and _is_one_row(*added, *gone):
        return bool(ours & theirs) or bool(_names(added) & _names(gone))
    keys = {line.key for line in ours}
    kept = sum(line.key in keys for line in theirs)
    keeps_most = 2 * kept > len(theirs) or (not added and 2 * kept == len(theirs))
    return keeps_most and not _has_other_samples(ours, theirs)


def are_two_sequences(one: Roster, other: Roster) -> bool:
    """Tell whether two sheets that name one file are of two sequences, and not a correction."""
    ours, theirs = _comparable(one, other), _comparable(other, one)
    if all(any(line.role is Role.QC for line in lines) for lines in (ours, theirs)):
        samples = _samples(ours), _samples(theirs)
        return 2 * len(samples[0] & samples[1]) <= min(map(len, samples)) > 0
    return min(len(ours), len(theirs)) >= _SHORTEST_SEQUENCE and _has_other_samples(ours, theirs)


def _is_one_row(new: _Line, old: _Line) -> bool:
    """Tell whether two lines differ in the file or in the id, but not in both."""
    return new.sample_id == old.sample_id or bool(new.file and new.key == old.key)


def _has_other_samples(ours: set[_Line], theirs: set[_Line]) -> bool:
    """Tell whether at least half the samples of each sheet are unknown to the other."""
    one, other = ({line.sample_id or line.key for line in _samples(s)} for s in (ours, theirs))
    return bool(one - other and other - one) and 2 * len(one & other) <= min(len(one), len(other))


def _samples(lines: set[_Line]) -> set[_Line]:
    return {line for line in lines if line.role is Role.SAMPLE}


def _names(lines: set[_Line]) -> set[str]:
    return {name for line in lines for name in (line.file, line.sample_id) if name}


def _comparable(roster: Roster, other: Roster) -> set[_Line]:
    """Return a sheet's lines, without the folders or ids that the other does not give."""
    folders, ids = other.gives("folder"), other.gives("sample_id")
    return {
        _Line(line.folder * folders, line.file, line.sample_id * ids, line.role or Role.SAMPLE)
        for line in roster.lines
    }
