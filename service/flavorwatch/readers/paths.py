"""Which paths are runs, judged by name alone, and how to find them under a folder."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from flavorwatch.readers.vendors import OTHER_FORMATS

MZML_ENDINGS = (".mzml", ".mzml.gz")
ANDI_ENDINGS = (".cdf", ".netcdf")
SCAN_FILE, SIM_FILE = "data.ms", "datasim.ms"

_FILE_ENDINGS = (*MZML_ENDINGS, *ANDI_ENDINGS, ".ms", *OTHER_FORMATS)
_FOLDER_ENDINGS = (".d", ".raw")
# Hidden and temporary files, and the recycle bins and snapshots of Windows and of file servers.
_HIDDEN_STARTS = (".", "~", "$recycle.bin", "#recycle", "#snapshot", "@eadir", "__macosx")


class Stamp(NamedTuple):
    """What changes whenever a run's content does. A tuple, because a walk makes 50,000."""

    size: int
    mtime_ns: int


def is_run(name: str, is_folder: bool) -> bool:
    """Tell whether a file or folder of this name is a run, in a format that is read or not."""
    endings = _FOLDER_ENDINGS if is_folder else _FILE_ENDINGS
    return name.lower().endswith(endings) and not _is_hidden(name)


def run_of(path: Path, root: Path) -> Path | None:
    """Return the run under `root` that `path` is or lies inside, or None."""
    if not path.is_relative_to(root):
        return None
    candidate = root
    for name in path.relative_to(root).parts:
        candidate /= name
        if _is_hidden(name):
            break
        if is_run(name, candidate != path or os.path.isdir(path)):  # noqa: PTH112 (never raises)
            return candidate
    return None


def find_runs(
    root: Path, on_unreadable: Callable[[OSError], object] = lambda _: None
) -> Iterator[tuple[str, Stamp]]:
    """Yield the path and stamp of each run at or under `root`, in no set order.

    An unreadable `root` raises OSError, so that a lost share does not pass for an empty one.
    Anything unreadable below it goes to `on_unreadable`. Paths are text, since making a Path
    costs more than the rest of the walk.
    """
    if not root.is_dir() or is_run(root.name, is_folder=True):
        yield str(root), stamp_of(root)
        return
    visited = {os.path.realpath(root)}
    entries = _entries(root)
    while entries:
        entry = entries.pop()
        try:
            is_folder = entry.is_dir()
            if not is_run(entry.name, is_folder):
                if is_folder and not _is_hidden(entry.name):
                    entries += _unvisited_entries(entry.path, visited)
            elif is_folder:
                yield entry.path, stamp_of(Path(entry.path))
            elif entry.is_file():
                status = entry.stat()
                yield entry.path, Stamp(status.st_size, status.st_mtime_ns)
        except OSError as error:
            on_unreadable(error)


def run_paths(roots: Iterable[Path], on_unreadable: Callable[[OSError], object]) -> list[Path]:
    """Return the runs at or under some paths, in the order in which they were written."""
    found = dict(run for root in roots for run in find_runs(root.resolve(), on_unreadable))
    return [Path(run) for run in sorted(found, key=lambda run: (found[run].mtime_ns, run))]


def stamp_of(run: Path) -> Stamp:
    """Return a run's stamp. A folder's ignores the reports that its software adds later."""
    files = (signal_files(run) or _entries(run)) if run.is_dir() else [run]
    statuses = [file.stat() for file in files]
    return Stamp(
        sum(status.st_size for status in statuses),
        max((status.st_mtime_ns for status in statuses), default=0),
    )


def signal_files(folder: Path) -> list[Path]:
    """Return an Agilent folder's data.ms and then its dataSim.ms, where it has them."""
    by_name = {entry.name.lower(): entry.name for entry in _entries(folder)}
    return [folder / by_name[name] for name in (SCAN_FILE, SIM_FILE) if name in by_name]


def _is_hidden(name: str) -> bool:
    return name.lower().startswith(_HIDDEN_STARTS)


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return list(entries)


def _unvisited_entries(folder: str, visited: set[str]) -> list[os.DirEntry[str]]:
    """List a folder once, however many links lead to it."""
    real = os.path.realpath(folder)
    if real in visited:
        return []
    visited.add(real)
    return _entries(folder)
