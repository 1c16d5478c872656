"""A folder from which a LIMS takes CSV files: each change to a sample, corrections included."""

from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from flavorwatch.errors import UserError
from flavorwatch.export.export import export
from flavorwatch.files import replacing
from flavorwatch.ledger.connection import open_views
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.store import read_head


def drop_for_lims(layout: Layout, folder: Path) -> Path | None:
    """Write what has changed since the last drop, and return the file, if there is one.

    After a crash a change may be sent twice, with the same revision, but never not at all.
    """
    with FileLock(layout.locks / "lims"):
        sent = int(layout.lims_cursor.read_text()) if layout.lims_cursor.exists() else 0
        head = read_head(layout).seq
        if head <= sent:
            return None
        # Making the folder could put the file under the mount point of a share that is away.
        if not folder.is_dir():
            raise UserError(f"The LIMS folder {folder} is not there. Make it, or mount its share.")
        query = files(__package__).joinpath("lims.sql").read_text().format(sent=sent, head=head)
        path = None
        with open_views(layout.folder, threads=1) as views:
            views.execute(f"CREATE TEMP TABLE changes AS {query}")
            if views.execute("FROM changes LIMIT 1").fetchall():
                path = folder / f"flavorwatch-{head:010}.csv"
                export(views, {"changes": "FROM changes"}, path)
        with replacing(layout.lims_cursor, durable=True) as temporary:
            temporary.write_text(str(head))
        return path
