"""Which sample an injection is, according to its file names, the sheets and a person's word.

A file name that comes round again is never guessed at. If a sample's row fits injections in two
folders, or the sheets of two sequences give one name different rows, the label is in doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations
from typing import NamedTuple, Protocol

from flavorwatch.samples.columns import column_meaning, merge_values
from flavorwatch.samples.keys import file_key, file_stem, folder_name
from flavorwatch.samples.saves import ListedRow, Roster, SavedSheet, are_two_sequences
from flavorwatch.samples.sheet import Role, SheetRow

_NO_ROW = SheetRow(None, None, None, {})
_OR_AMEND = "or name its sample with `flavorwatch amend`."
_GIVE_THE_FOLDER = f"Give the folder in the sheet's file column, as in monday/001, {_OR_AMEND}"

_NO_LONGER_LISTED = (
    "It was listed as a QC or a blank, and no sheet lists it now. List it again, or exclude it "
    "with `flavorwatch amend`."
)

_MOST_TIED = 20


class Namesakes(NamedTuple):
    """Whether other injections have a file's name: in its folder, or in others.

    Those that are `unplaced` lie in another folder, and have no row that gives that folder.
    """

    here: bool
    elsewhere: bool
    unplaced: bool


@dataclass(frozen=True)
class FileName:
    """A path of an injection, with what the name patterns and the sheets say of it."""

    path: str
    named: SheetRow | None
    rows: Sequence[ListedRow]
    namesakes: Namesakes

    @property
    def is_placed(self) -> bool:
        """Whether its rows give its folder."""
        here = folder_name(self.path)
        return any(here and folder_name(each.row.file) == here for each in self.rows)

    @property
    def stated(self) -> SheetRow:
        """The last sample id and role that it is given."""
        rows = self.named or _NO_ROW, *(each.row for each in self.rows)
        ids, roles = [r.sample_id for r in rows if r.sample_id], [r.role for r in rows if r.role]
        return SheetRow(self.path, ids[-1] if ids else None, roles[-1] if roles else None, {})


class Sheets(Protocol):
    """The sheets in force."""

    def rows_of_sample(self, sample_id: str) -> list[ListedRow]: ...
    def ever_listed(self, path: str) -> list[tuple[str, Role]]: ...
    def roster(self, sheet: SavedSheet) -> Roster: ...


@dataclass(frozen=True, slots=True)
class Label:
    """An injection's identity. `doubt` says why it may be another's."""

    sample_id: str
    role: Role
    values: dict[str, str]
    listed: bool
    doubt: str | None


def label(
    names: Sequence[FileName],
    former: Sequence[str],
    at: datetime,
    amended: SheetRow,
    sheets: Sheets,
) -> Label:
    """Return the label of an injection, given its names with the main one first.

    `former` has the paths that it has ever had.
    """
    claimed = _claimed(names)
    name = max(claimed, key=lambda each: list(each.rows[-1:]), default=names[0])
    own, stated = sorted({row for each in claimed for row in each.rows}), name.stated
    sample_id = stated.sample_id or _id_from_name(name, at)
    rows = own
    if amended.sample_id:
        sample_id, rows = _moved_to(amended.sample_id, own, sheets)
    listed = sorted([*rows, *_rows_of(sample_id, sheets, with_file=False)])
    layers = [name.named or _NO_ROW, *(each.row for each in listed), amended]
    role = [Role.SAMPLE, *(row.role for row in layers if row.role)][-1]
    doubt = None
    if not amended.sample_id:
        doubt = _named_twice(claimed) or _reused(name, role, sheets) or _tied(listed)
    if not (claimed or listed or amended.sample_id or amended.role):
        # A QC that failed, or a dirty blank, must not be lost by renaming it or deleting its row.
        roles = (role for path in former for _, role in sheets.ever_listed(path))
        if was := next((each for each in roles if each in (Role.QC, Role.BLANK)), None):
            role, doubt = was, _NO_LONGER_LISTED
    return Label(sample_id, role, merge_values(row.values for row in layers), bool(listed), doubt)


def _claimed(names: Sequence[FileName]) -> list[FileName]:
    """Return the names that say which sample it is: those in a sheet, or else in a pattern."""
    placed = {file_key(name.path) for name in names if name.is_placed}
    listed = [n for n in names if n.rows and (n.is_placed or file_key(n.path) not in placed)]
    return listed or [name for name in names if name.named]


def _id_from_name(name: FileName, at: datetime) -> str:
    """Return the file's name. One that comes round again does not make two runs replicates."""
    is_sample = name.stated.role in (None, Role.SAMPLE)
    recurs = name.namesakes.elsewhere or (name.namesakes.here and not name.rows)
    when = f" {at:%Y-%m-%d %H:%M:%S}" if recurs and (is_sample or not name.rows) else ""
    return file_stem(name.path) + when


def _moved_to(sample_id: str, own: list[ListedRow], sheets: Sheets) -> tuple[str, list[ListedRow]]:
    """Return the sample that a vial really held, as the sheets spell it, and its rows."""
    if not (theirs := _rows_of(sample_id, sheets, with_file=True)):
        return sample_id, own
    spelt = str(theirs[-1].row.sample_id)
    if any(each.row.sample_id == spelt for each in own):
        return spelt, [each for each in own if each.row.sample_id in (None, spelt)]
    return spelt, theirs


def _rows_of(sample_id: str, sheets: Sheets, *, with_file: bool) -> list[ListedRow]:
    """Return a sample's rows: those that spell it exactly, or else those in another case."""
    rows = [each for each in sheets.rows_of_sample(sample_id) if bool(each.row.file) == with_file]
    return [each for each in rows if each.row.sample_id == sample_id] or rows


def _named_twice(names: Sequence[FileName]) -> str | None:
    for one, other in combinations(names, 2):
        ids = {name.stated.sample_id or file_key(name.path) for name in (one, other)}
        roles = {name.stated.role or Role.SAMPLE for name in (one, other)}
        two_rows = any(a.sheet == b.sheet and a != b for a in one.rows for b in other.rows)
        if len(ids) > 1 or len(roles) > 1 or two_rows:
            both = " and ".join(sorted(file_stem(name.path) for name in (one, other)))
            return (
                f"The files {both} hold one and the same injection, but are listed as two. "
                f"Take the wrong one out of the sheet, {_OR_AMEND}"
            )
    return None


def _reused(name: FileName, role: Role, sheets: Sheets) -> str | None:
    apart, roster = name.namesakes.unplaced and not name.is_placed, sheets.roster
    # A file that overwrites another is a re-injection, unless its name has stood for two samples.
    ids = {key for key, _ in sheets.ever_listed(name.path) if key} if name.namesakes.here else ()
    if name.rows and (apart or len(ids) > 1) and role is Role.SAMPLE:
        return f"Another injection has the same file name, and fits its row too. {_GIVE_THE_FOLDER}"
    # A daily standard's rows repeat one another, so only the last of each wording is compared.
    distinct = {repr(each.row): each for each in name.rows}.values()
    for one, other in combinations(distinct, 2):
        if _contradict(one.row, other.row) and (
            apart
            or name.namesakes.here
            or are_two_sequences(roster(one.sheet), roster(other.sheet))
        ):
            return f"The sheets of two sequences give its file name other rows. {_GIVE_THE_FOLDER}"
    return None


def _tied(rows: Sequence[ListedRow]) -> str | None:
    """Of two sheets that were saved at one time neither is the later, until a third settles it."""
    for one, other in combinations({each.sheet: each for each in rows[-_MOST_TIED:]}.values(), 2):
        if one.sheet.saved_at == other.sheet.saved_at:
            later = [each.row for each in rows if each.sheet.saved_at > one.sheet.saved_at]
            if _contradict(one.row, other.row, *later):
                return (
                    f"The sheets {one.sheet.name} and {other.sheet.name} were saved at the same "
                    f"time, and disagree about it. Save the right one again, {_OR_AMEND}"
                )
    return None


def _contradict(one: SheetRow, other: SheetRow, *later: SheetRow) -> bool:
    """Tell whether it matters which of two rows is laid over the other."""
    return _outcome([one, other, *later]) != _outcome([other, one, *later])


def _outcome(rows: Sequence[SheetRow]) -> tuple[object, ...]:
    ids, roles = [r.sample_id for r in rows if r.sample_id], [r.role for r in rows if r.role]
    values = merge_values(row.values for row in rows)
    return (
        ids[-1:],
        roles[-1:],
        sorted((column_meaning(name)[0], text) for name, text in values.items()),
    )
