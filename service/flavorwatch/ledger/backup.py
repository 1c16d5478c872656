"""Copying a live ledger. The copy is itself a ledger, so restoring it is moving it."""

import shutil
from contextlib import suppress
from pathlib import Path

from flavorwatch.errors import UserError
from flavorwatch.files import remove_folder, sync
from flavorwatch.ledger import catalog
from flavorwatch.ledger.compaction import held_still, write_seal
from flavorwatch.ledger.creation import write_empty_files
from flavorwatch.ledger.gaps import state_head, whole_log
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import read_seal, write_receipt
from flavorwatch.ledger.tables import mend_tables
from flavorwatch.ledger.verification import Verification, verify


def back_up(layout: Layout, destination: Path) -> Verification:
    """Copy a ledger to a new folder, which appears only if the copy is whole."""
    destination = destination.resolve()
    if destination.is_relative_to(layout.folder):
        raise UserError(f"{destination} is inside the ledger. Choose a folder outside it.")
    if destination.exists() and any(destination.iterdir()):
        raise UserError(f"{destination} is not empty. Choose a new folder.")
    copy = Layout(destination.with_name(f".{destination.name}.partial"))
    remove_folder(copy.folder)
    with held_still(layout):
        # The cursor goes first, so that it promises no change that the copy lacks.
        _copy(layout, copy, [layout.format, layout.upgrading, layout.lims_cursor])
        parts = whole_log(layout, state_head(layout))
        _copy(layout, copy, [part.path for part in parts])
        write_seal(copy, read_seal(layout))
    for part in parts[-1:]:
        write_receipt(copy, part.first, part.last)
    for folder in "bundles", "libraries", "traces", "scans":
        _copy(layout, copy, list(layout.folder.glob(f"{folder}/[!.]*/[!.]*")))
    write_empty_files(copy)
    mend_tables(copy)
    catalog.publish(copy, home=destination)
    verification = verify(copy)
    if verification.faults:
        remove_folder(copy.folder)
        raise UserError(
            "The ledger is not whole, so no backup was made. Run `flavorwatch ledger verify`."
        )
    # Windows renames no folder over another, even an empty one.
    with suppress(FileNotFoundError):
        destination.rmdir()
    copy.folder.replace(destination)
    sync(destination.parent)
    return verification


def _copy(layout: Layout, copy: Layout, files: list[Path]) -> None:
    for file in files:
        target = copy.folder / file.relative_to(layout.folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        # If a file that is needed has gone, the verification says so.
        with suppress(FileNotFoundError):
            sync(Path(shutil.copyfile(file, target)))
