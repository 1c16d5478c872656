"""Starting a ledger, and moving one of an earlier format into this one."""

import json
import re
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from flavorwatch.errors import UserError
from flavorwatch.files import replacing
from flavorwatch.ledger import catalog
from flavorwatch.ledger.compaction import held_still, write_seal
from flavorwatch.ledger.connection import files_query, scratch
from flavorwatch.ledger.layout import FORMAT, Layout
from flavorwatch.ledger.parts import Seal, commit_folder, parts_in, write_part, write_receipt
from flavorwatch.ledger.record_files import read_records, write_records
from flavorwatch.ledger.tables import mend_tables

_OLD_COLD_SPAN = 1024


def create(layout: Layout) -> None:
    """Write an empty ledger, unless another process has just done so."""
    has_records = layout.log.exists() or _old_log(layout).exists()
    if layout.catalog.exists() and not has_records:
        raise UserError(f"{layout.catalog} is another program's. Choose another --ledger.")
    with FileLock(layout.locks / "write"):
        if layout.format.exists():
            return
        if parts_in(layout.log) or _old_log(layout).exists():
            raise UserError(f"{layout.format} is missing. Restore it from a backup.")
        write_empty_files(layout)
        write_seal(layout, Seal())
        mend_tables(layout)
        _write_format(layout)


def write_empty_files(layout: Layout) -> None:
    """Write a file with no rows in each folder that the views read, so that their globs match."""
    for folder in commit_folder(layout, 0), layout.warm:
        if not any(folder.glob(f"{0:010}-{0:010}-*")):
            write_part(folder, 0, partial(write_records, []))


def migrate(layout: Layout) -> None:
    """Copy every record and its digest into this format. The caller holds the right to write.

    The old records stay in use until `FORMAT` changes, so an interrupted migration starts again.
    A file that cannot be read leaves a gap, which is noticed like any other.
    """
    try:
        daemon = FileLock(layout.locks / "daemon").acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"A daemon of an earlier release is writing to {layout.folder}. Stop it first."
        ) from None
    with daemon, held_still(layout):
        shutil.rmtree(layout.log, ignore_errors=True)
        write_empty_files(layout)
        last = 0
        for path in _old_parts(_old_log(layout)):
            last = _copy_part(layout, path) or last
        with suppress(OSError, ValueError, KeyError):
            promised = json.loads((_old_log(layout) / "HEAD").read_text())["seq"]
            if promised > last:
                write_receipt(layout, last + 1, promised)
        write_seal(layout, Seal(last, last))
        mend_tables(layout, afresh=True)
        layout.upgrading.touch()
        _write_format(layout)


def remove_old_log(layout: Layout) -> None:
    """Point the catalog at the migrated records, and then delete the old ones."""
    catalog.publish(layout)
    shutil.rmtree(_old_log(layout), ignore_errors=True)


def _write_format(layout: Layout) -> None:
    with replacing(layout.format, durable=True) as temporary:
        temporary.write_text(f"{FORMAT}\n")


def _old_log(layout: Layout) -> Path:
    return layout.folder / "records"


def _old_parts(records: Path) -> list[Path]:
    """Return the files of format 1 that are in use. They are named after their last commit."""
    warm = max(int(marker.name) for marker in (records / "sealed").glob("[0-9]*"))
    cold = warm // _OLD_COLD_SPAN * _OLD_COLD_SPAN
    spans = {"cold": range(1, cold + 1), "warm": range(cold + 1, warm + 1)}
    return [
        path
        for tier, span in (*spans.items(), ("hot", range(warm + 1, 10**10)))
        for path in sorted((records / tier).glob("upto=*/*.parquet"))
        if re.fullmatch(r"\d{10}", path.stem) and int(path.stem) in span
    ]


def _copy_part(layout: Layout, path: Path) -> int | None:
    """Write an old file's records as a cold file, and return the number of the last."""
    try:
        with scratch() as connection:
            ((first,),) = connection.sql(f"SELECT min(seq) FROM {files_query([path])}").fetchall()
        return write_part(layout.cold, first, partial(write_records, read_records(path))).last
    except (duckdb.Error, ValueError):
        layout.set_aside.mkdir(exist_ok=True)
        shutil.copy(path, layout.set_aside)
        return None
