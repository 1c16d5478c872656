"""Making a ledger's folder ready for use. What a query needs of this loads no heavy library."""

import logging
from contextlib import suppress

from flavorwatch.errors import DamagedLedgerError
from flavorwatch.ledger import catalog, tables
from flavorwatch.ledger.layout import FORMAT, Layout

log = logging.getLogger(__name__)


def prepare(layout: Layout, *, create: bool, relink: bool) -> None:
    """Start or upgrade a ledger if need be, and write anew whatever of its views is missing.

    With `relink`, the catalog is also pointed at this folder. A reader must not do that, since it
    may have the ledger mounted under a path of its own.
    """
    if create and not layout.format.exists():
        from flavorwatch.ledger.creation import create as create_ledger

        create_ledger(layout)
    version = layout.version()
    if not layout.is_writable():
        return
    # A damaged ledger still opens, so that it can be looked at and repaired.
    with suppress(DamagedLedgerError):
        if version < FORMAT or layout.upgrading.exists():
            _upgrade(layout, version)
        is_whole = tables.are_sound(layout) and layout.catalog.exists() and layout.views.exists()
        if not is_whole or (relink and not catalog.is_current(layout)):
            _mend_views(layout)


def _upgrade(layout: Layout, version: int) -> None:
    from flavorwatch.ledger.store import Store
    from flavorwatch.processing.upgrading import upgrade
    from flavorwatch.processing.writer import LedgerWriter

    if version < FORMAT:
        log.warning("Upgrading %s to format %d. This is done once.", layout.folder, FORMAT)
    store = Store(layout)
    try:
        upgrade(LedgerWriter(store))
    finally:
        store.close()


def _mend_views(layout: Layout) -> None:
    from flavorwatch.ledger.compaction import held_still
    from flavorwatch.ledger.gaps import whole_log

    with held_still(layout):
        if not tables.are_sound(layout):
            whole_log(layout)
            tables.mend_tables(layout)
        catalog.publish(layout)
