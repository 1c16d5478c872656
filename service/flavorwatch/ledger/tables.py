"""The flat tables behind the views: their rows as they stood at the end of the cold files."""

import shutil
from contextlib import suppress

from flavorwatch.errors import DamagedLedgerError
from flavorwatch.files import replacing
from flavorwatch.ledger.connection import files_query, scratch, write_query
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import Head, Part, empty_file, parts_in, read_seal
from flavorwatch.ledger.views import View, all_views, edition

# Queries read these, and Snappy unpacks fastest. A nested row takes far more memory to write.
_FLAT = "COMPRESSION snappy, ROW_GROUP_SIZE 122880"
_NESTED = "COMPRESSION snappy, ROW_GROUP_SIZE 32768, ROW_GROUP_SIZE_BYTES '64MB'"


def table_of(layout: Layout, view: View, upto: int) -> Part | None:
    """Return a view's table as of a record, if it has been written."""
    return next((part for part in parts_in(layout.tables / view.name) if part.last == upto), None)


def write_tables(layout: Layout, upto: int) -> None:
    """Write the tables as of a record, each from its last one and the cold files since."""
    cold = [part for part in parts_in(layout.cold) if part.last <= upto]
    for view in all_views():
        folder = layout.tables / view.name
        sound = [part for part in parts_in(folder) if part.last <= upto and part.is_intact()]
        since = sound[-1].last if sound else 0
        if since < upto:
            new = files_query(part.path for part in cold if part.last > since)
            old = files_query([sound[-1].path if sound else empty_file(folder)])
            query = view.renewed(old, view.records_in(new))
            with scratch() as connection:
                # DuckDB limits a group's bytes only if it need not keep the order of the rows.
                connection.execute("SET preserve_insertion_order = false")
                options = _FLAT if view.kind else _NESTED
                write_query(connection, folder, 0, Head(upto), query, options)


def mend_tables(layout: Layout, *, afresh: bool = False) -> None:
    """Write the tables anew if any is missing or cut, or if another release made them."""
    upto = read_seal(layout).cold
    if not afresh and are_sound(layout):
        return
    shutil.rmtree(layout.tables, ignore_errors=True)
    with scratch() as connection:
        connection.execute(f"CREATE TABLE blank AS FROM {files_query([empty_file(layout.warm)])}")
        for view in all_views():
            # A file with no rows keeps the view's glob matching, and gives it its columns.
            query = view.rows_of(view.records_in("blank"))
            write_query(connection, layout.tables / view.name, 0, Head(), query)
    write_tables(layout, upto)
    with replacing(layout.tables / edition(), durable=True) as temporary:
        temporary.touch()


def are_sound(layout: Layout, *, by_size: bool = True) -> bool:
    """Tell whether the tables in use are all there, and suit this release."""
    upto = read_seal(layout).cold
    with suppress(DamagedLedgerError):
        for view in all_views():
            empty_file(layout.tables / view.name)
            table = table_of(layout, view, upto)
            if upto and not (table and table.is_intact(by_size=by_size)):
                return False
        return (layout.tables / edition()).exists()
    return False
