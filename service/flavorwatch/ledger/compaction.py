"""Merging small files into large ones and renewing the tables, under readers who take no lock.

A merged file is published first. Once every running query must have listed it, a marker switches
the views over. Once every query that began before the switch must have ended, the small files go.
Each step is told from the files alone, so any process can continue after any crash.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from flavorwatch.files import replacing
from flavorwatch.ledger.connection import files_query, for_the_log, pattern, scratch, write_query
from flavorwatch.ledger.gaps import whole_log
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import Head, Part, Seal, parts_in, read_seal
from flavorwatch.ledger.tables import table_of, write_tables
from flavorwatch.ledger.views import all_views

SEAL_AFTER_S = 15.0
DELETE_AFTER_S = 60.0

# Each query opens the files since the tables, so there are never many, nor many records in them.
MOST_FILES, MOST_RECORDS = 16, 2048

# A group of rows is held in memory, so its size follows that of the largest records.
_GROUP_VALUES = 2**21
_VALUES_A_ROW = """
    SELECT max(total) FROM (
      SELECT sum(num_values / row_group_num_rows) AS total FROM parquet_metadata(?)
      GROUP BY file_name, row_group_id)"""


@contextmanager
def held_still(layout: Layout) -> Iterator[None]:
    """Keep files from being merged or deleted, if this user may take the ledger's locks."""
    with ExitStack() as stack:
        if layout.is_writable():
            stack.enter_context(FileLock(layout.locks / "compact"))
        yield


def compact(layout: Layout, now_s: float) -> None:
    """Take whichever steps are due at a POSIX time, unless another process is taking them."""
    layout.version()
    with suppress(Timeout), FileLock(layout.locks / "compact").acquire(blocking=False):
        whole_log(layout)
        _delete(layout, now_s)
        if _seal(layout, now_s):
            _merge(layout)


def write_seal(layout: Layout, seal: Seal) -> None:
    """Switch the views to the merged files and tables."""
    with replacing(layout.sealed / str(seal), durable=True) as temporary:
        temporary.touch()


def _older(path: Path, age_s: float, now_s: float) -> bool:
    # After the clock steps back, a file seems to come from the future, and would wait for it.
    return abs(now_s - path.stat().st_mtime) >= age_s


def _merge(layout: Layout) -> None:
    seal = read_seal(layout)
    hot = [part for part in parts_in(layout.hot) if part.last > seal.warm]
    if not _is_due(hot, MOST_RECORDS):
        return
    _join(hot, layout.warm)
    warm = [part for part in parts_in(layout.warm) if part.last > seal.cold]
    # The tables are written whole, so a large ledger renews them less often.
    if _is_due(warm, max(MOST_RECORDS, seal.cold // MOST_FILES)):
        write_tables(layout, _join(warm, layout.cold).last)


def _is_due(parts: Sequence[Part], most_records: int) -> bool:
    return len(parts) >= MOST_FILES or sum(p.last - p.first + 1 for p in parts) >= most_records


def _join(parts: Sequence[Part], folder: Path) -> Part:
    _require_intact(parts)
    head, query = Head(parts[-1].last, parts[-1].link), files_query(part.path for part in parts)
    with scratch() as connection:
        widest = connection.execute(_VALUES_A_ROW, [[pattern(part.path) for part in parts]])
        options = for_the_log(_GROUP_VALUES / (widest.fetchall()[0][0] or 1))
        return write_query(connection, folder, parts[0].first, head, f"FROM {query}", options)


def _require_intact(parts: Sequence[Part]) -> None:
    """Stop before damage gets a new checksum, or takes the place of sound files."""
    for part in parts:
        if not part.is_intact():
            raise OSError(f"{part.path} is damaged. Run `flavorwatch ledger repair`.")


def _seal(layout: Layout, now_s: float) -> bool:
    """Switch to the files that were published, if it is time. Return whether none still waits."""
    seal = read_seal(layout)
    warm = [part for part in parts_in(layout.warm) if part.last > seal.warm]
    cold = [part for part in parts_in(layout.cold) if part.last > seal.cold]
    if not warm:
        return True
    _require_intact([*warm, *cold])
    if cold:
        write_tables(layout, cold[-1].last)
    tables = (table_of(layout, view, part.last) for part in cold for view in all_views())
    published = [*warm, *cold, *filter(None, tables)]
    if not all(_older(part.path, SEAL_AFTER_S, now_s) for part in published):
        return False
    write_seal(layout, Seal(cold[-1].last if cold else seal.cold, warm[-1].last))
    return True


def _delete(layout: Layout, now_s: float) -> None:
    markers = sorted(layout.sealed.glob("[0-9]*"))
    settled = [marker for marker in markers if _older(marker, DELETE_AFTER_S, now_s)]
    if not settled or settled[-1] == markers[0]:
        return
    cold, warm = map(int, settled[-1].name.split("-"))
    unused = [
        *(file for file in layout.hot.glob("*/[0-9]*") if 0 < int(file.name[11:21]) <= warm),
        *(part.path for part in parts_in(layout.warm) if part.last <= cold),
        *(part.path for part in parts_in(layout.tables) if part.last < cold),
        *markers[: markers.index(settled[-1])],
    ]
    for file in unused:
        file.unlink()
    for folder in layout.hot.iterdir():
        if folder.name.isdecimal() and 0 < int(folder.name) < warm // 100:
            with suppress(OSError):
                folder.rmdir()
