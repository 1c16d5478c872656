"""Writing a file so that a reader sees all of it or none, under the rules of any system."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

_PAUSES_S = (0.01, 0.05, 0.2, 0.5)


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """Yield a temporary path, and rename what is written there into place.

    A `durable` file also survives a power cut. One writer at a time may replace a given path.
    """
    if durable:
        make_folder(path.parent)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.unlink(missing_ok=True)
    try:
        yield temporary
        if durable:
            sync(temporary)
        _rename(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    if durable:
        sync(path.parent)


def _rename(temporary: Path, path: Path) -> None:
    """Wait a little for any reader or virus scanner, since Windows replaces no open file."""
    for pause_s in _PAUSES_S:
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(pause_s)
    temporary.replace(path)


def remove_folder(folder: Path) -> None:
    """Remove all that can be of a folder. Windows deletes no file that is marked read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.name == "nt":
        for path in folder.rglob("*"):
            with suppress(OSError):
                path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


def sqlite_uri(path: PurePath) -> str:
    """Return a file's address for SQLite, which wants a Windows share's host within the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file:", "file://", 1)


def make_folder(folder: Path) -> None:
    """Make a folder, if need be, so that it survives a power cut."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync(folder.parent)


def sync(path: Path) -> None:
    """Flush a file or folder to its disk. Windows cannot open a folder, and needs no such flush."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
