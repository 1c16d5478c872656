"""What comes of looking at one file."""

import hashlib
import os
import re
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from flavorwatch import clock
from flavorwatch.processing.measuring import Measurement
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.readers.paths import Stamp


@dataclass(frozen=True)
class Refusal:
    """Why a file gave no run. It is `transient` if the file is unfinished or cannot be opened."""

    reason: str
    transient: bool = False
    gone: bool = False


class Purpose(Enum):
    """Why a file is looked at. Known content is not read on a first look."""

    FIRST_LOOK = auto()
    READ_AGAIN = auto()
    KEEP_SCANS = auto()


@dataclass(frozen=True)
class Arrival:
    """A file that was looked at, or with `from_scans` a run that was read without its file.

    It has no `sha256` if it could not be opened, and no `outcome` if it was not read. A blank has a
    `shared` measurement for each of the methods that share it.
    """

    path: Path
    stamp: Stamp | None
    sha256: str | None
    processing: ProcessingMethod
    outcome: Measurement | Refusal | None
    purpose: Purpose = Purpose.FIRST_LOOK
    from_scans: bool = False
    known_id: str | None = None
    shared: tuple[Measurement, ...] = ()

    @property
    def modified_at(self) -> datetime | None:
        """When the file was last written."""
        return clock.from_timestamp(self.stamp.mtime_ns / 1e9) if self.stamp else None

    @property
    def run_id(self) -> str:
        """The id of its content or, if that could not be seen, of its path."""
        return self.known_id or run_id_of(
            self.sha256 or hashlib.sha256(os.fsencode(self.path)).hexdigest()
        )


def run_id_of(sha256: str) -> str:
    """Return the id of the run with a given hash."""
    return sha256[:16]


def path_text(path: Path | str) -> str:
    """Return a path as the ledger stores it, with any byte that is not UTF-8 escaped."""
    return os.fsencode(path).decode(errors="backslashreplace")


def path_on_disk(text: str) -> Path:
    """Return the path that `path_text` wrote. On Windows, a backslash is no escape."""
    if os.name == "nt":
        return Path(text)
    escaped = re.compile(rb"\\x([89a-f][0-9a-f])")
    return Path(os.fsdecode(escaped.sub(lambda byte: bytes([int(byte[1], 16)]), text.encode())))
