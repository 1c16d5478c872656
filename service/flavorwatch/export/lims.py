"""A folder from which a LIMS takes CSV files: each change to a sample, corrections included."""

from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from flavorwatch.errors import UserError
from flavorwatch.export.export import export
from flavorwatch.files import replacing
from flavorwatch.ledger.connection import open_views
from flavorwatch.ledger.layout import Layout


def require_folder(folder: Path) -> None:
    """Refuse a folder that is not there, since to make it could hide files under a mount point."""
    if not folder.is_dir():
        raise UserError(f"The LIMS folder {folder} is not there. Make it, or mount its share.")


def drop_for_lims(layout: Layout, folder: Path, head: int) -> Path | None:
    """Write what has changed since the last drop, up to a revision, and return the file, if any.

    After a crash a change may be sent twice, with the same revision, but never not at all.
    """
    with FileLock(layout.locks / "lims"):
        noted = layout.lims_cursor.read_bytes().strip() if layout.lims_cursor.exists() else b"0"
        # If the note of the last drop is spoilt, all is sent, and any of it may be a correction.
        sent, perhaps_sent = (int(noted),) * 2 if noted.isdigit() else (0, head)
        if head <= sent:
            return None
        require_folder(folder)
        query = files(__package__).joinpath("lims.sql").read_text("utf-8")
        query = query.format(sent=sent, perhaps_sent=perhaps_sent, head=head)
        path = None
        with open_views(layout, threads=1) as views:
            views.execute(f"CREATE TEMP TABLE changes AS {query}")
            if views.execute("FROM changes LIMIT 1").fetchall():
                path = folder / f"flavorwatch-{head:010}.csv"
                export(views, {"changes": "FROM changes"}, path)
        with replacing(layout.lims_cursor, durable=True) as temporary:
            temporary.write_text(str(head))
        return path
