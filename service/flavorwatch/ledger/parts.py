"""The ledger's immutable Parquet files. A file's name says what it must hold.

Each commit is one file in `hot`. Compaction merges those into `warm` files, and those into `cold`
ones. The highest marker in `sealed` says how far the merged files stand in for the smaller ones.
"""

import hashlib
import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from flavorwatch.errors import DamagedLedgerError
from flavorwatch.files import make_folder, sync
from flavorwatch.ledger.layout import Layout

_PART = re.compile(r"(\d{10})-(\d{10})-(\w*)-(\d+)-(\w{32})\.parquet")
_RECEIPT = re.compile(r"\d{10}-(\d{10})\.done")
_SEAL = re.compile(r"(\d{10})-(\d{10})")
LINK_DIGITS = 12


class Head(NamedTuple):
    """The end of the hash chain: its last record's number and digest."""

    seq: int = 0
    digest: str = ""


class Part(NamedTuple):
    """A file of the records `first` to `last`. `link` is the start of the last one's digest."""

    first: int
    last: int
    link: str
    size: int
    checksum: str
    path: Path

    def is_intact(self, *, by_size: bool = False) -> bool:
        """Tell whether the file is as it was written. Its size alone shows that it was cut."""
        try:
            status = self.path.stat()
            # On Windows, the first of these is when the file was made.
            changed_ns = status.st_ctime_ns, status.st_mtime_ns
            return status.st_size == self.size and (
                by_size or _remembered_checksum(self.path, changed_ns) == self.checksum
            )
        except FileNotFoundError:
            return False


class Seal(NamedTuple):
    """The last record that is read from the cold files or the tables, and from the warm files."""

    cold: int = 0
    warm: int = 0

    def __str__(self) -> str:
        return f"{self.cold:010}-{self.warm:010}"


def write_part(folder: Path, first: int, write: Callable[[Path], Head]) -> Part:
    """Have a file written, which tells its last record, and name it once it is on the disk."""
    make_folder(folder)
    temporary = folder / ".part.tmp"
    try:
        temporary.unlink(missing_ok=True)
        head = write(temporary)
        sync(temporary)
        link, size = head.digest[:LINK_DIGITS], temporary.stat().st_size
        checksum = _checksum(temporary)
        path = folder / f"{first:010}-{head.seq:010}-{link}-{size}-{checksum}.parquet"
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    sync(folder)
    return Part(first, head.seq, link, size, checksum, path)


def commit_folder(layout: Layout, first: int) -> Path:
    """Return a commit's folder. Each is small enough to be listed in one step, with no race."""
    return layout.hot / f"{first // 100:08}"


def write_receipt(layout: Layout, first: int, last: int) -> None:
    """Leave word beside a commit that it was made, by which its loss is noticed."""
    make_folder(folder := commit_folder(layout, first))
    (folder / f"{first:010}-{last:010}.done").touch()


def parts_in(folder: Path, *, empty_too: bool = False) -> list[Part]:
    """Return the files under a folder, oldest first. An empty one stands before the first."""
    named = (_part(parent, name) for parent, _, names in os.walk(folder) for name in names)
    found = filter(None, named)
    return sorted(part for part in found if part.last or empty_too)


def empty_file(folder: Path) -> Path:
    """Return a folder's file with no rows, which keeps the views' globs matching."""
    for path in folder.glob(f"{0:010}-{0:010}-*.parquet"):
        return path
    raise DamagedLedgerError(f"{folder} has lost its first file.")


def read_seal(layout: Layout) -> Seal:
    """Return the highest marker."""
    if seals := [Seal(int(match[1]), int(match[2])) for _, match in _named(layout.sealed, _SEAL)]:
        return max(seals)
    raise DamagedLedgerError(f"{layout.sealed} has lost its marker.")


def live_parts(layout: Layout) -> list[Part]:
    """Return the files that make up the log now, oldest first."""
    seal = read_seal(layout)
    return [
        *(part for part in parts_in(layout.cold) if part.last <= seal.cold),
        *(part for part in parts_in(layout.warm) if seal.cold < part.last <= seal.warm),
        *(part for part in parts_in(layout.hot) if part.last > seal.warm),
    ]


def last_receipt(layout: Layout) -> int:
    """Return the number of the last record that is known to have been written."""
    receipts = (int(match[1]) for _, match in _named(layout.hot, _RECEIPT))
    return max(read_seal(layout).warm, *receipts, 0)


@lru_cache(maxsize=8192)
def _part(parent: str, name: str) -> Part | None:
    """Read a file's name. Every look at the ledger lists them all, so each is read only once."""
    if not (match := _PART.fullmatch(name)):
        return None
    return Part(int(match[1]), int(match[2]), match[3], int(match[4]), match[5], Path(parent, name))


def _named(folder: Path, pattern: re.Pattern[str]) -> list[tuple[str, re.Match[str]]]:
    # Unlike `Path.glob`, a walk passes over a folder that compaction deletes meanwhile.
    names = ((parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [(parent, match) for parent, name in names if (match := pattern.fullmatch(name))]


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


@lru_cache(maxsize=2048)
def _remembered_checksum(path: Path, _changed_ns: tuple[int, int]) -> str:
    return _checksum(path)
