"""Ledgers for tests, without the cost of building the same catalog and state again and again.

A catalog holds its folder's path, which is why every test gets the same `tmp_path`.
"""

import shutil
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from flavorwatch import Ledger
from flavorwatch.ledger import catalog
from flavorwatch.ledger.layout import Layout


def new_ledger(folder):
    """Put an empty ledger in a folder that has none."""
    if not (folder / "FORMAT").exists():
        copy_ledger(Path(_empty().name), folder)
    return folder


def copy_ledger(original, folder):
    """Copy a ledger that nobody is writing to, with its state, and point its views at the copy."""
    layout = Layout(shutil.copytree(original, folder, dirs_exist_ok=True))
    for file in list(layout.state.iterdir()):
        file.rename(layout.state_file().with_suffix(file.suffix))
    for path, content, mode in _catalog(layout.folder):
        path.unlink()
        path.write_bytes(content)
        path.chmod(mode)
    return folder


@cache
def _empty():
    folder = TemporaryDirectory()
    with Ledger(folder.name) as ledger, ledger.writer.store.reading():
        return folder


@lru_cache(maxsize=16)
def _catalog(folder):
    catalog.publish(layout := Layout(folder))
    return [
        (path, path.read_bytes(), path.stat().st_mode) for path in (layout.catalog, layout.views)
    ]
