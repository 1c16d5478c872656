"""Telling that a file was written to, even by a program that keeps its size and time."""

from pathlib import Path

from flavorwatch.readers.paths import Stamp, stamp_of

# FAT keeps times to 2 s, and Linux remembers a share's answers for another 1 s.
COARSEST_TIME_S = 3.0

Marks = tuple[Stamp, int]


def marks_of(path: Path) -> Marks:
    """Return a stamp with the file system's own time of change, which no program can set back."""
    return stamp_of(path), path.stat().st_ctime_ns
