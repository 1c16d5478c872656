"""The catalog: a small DuckDB file of views over the records, for any stock client to open."""

import hashlib
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from flavorwatch.files import replacing
from flavorwatch.ledger.connection import literal, pattern, scratch
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.views import all_views, edition


def is_current(layout: Layout) -> bool:
    """Tell whether the catalog suits this release and this folder."""
    if not (layout.catalog.exists() and layout.views.exists()):
        return False
    with layout.views.open(encoding="utf-8") as views:
        return _name(layout.folder) in views.readline()


def publish(layout: Layout, *, home: Path | None = None) -> None:
    """Write the catalog and `views.sql`, for the place where the folder stands or will stand."""
    home = home or layout.folder
    variable = f"ledger_dir_{_name(home)}"
    heading = (
        f"-- The views of a flavorwatch ledger, for `duckdb -init views.sql` ({_name(home)})\n"
    )
    place = (
        f"coalesce(getvariable('{variable}'), getvariable('ledger_dir'), {literal(pattern(home))})"
    )
    script = "\n".join(line for view in all_views() for line in view.statements(place)) + "\n"
    with TemporaryDirectory() as folder, replacing(layout.catalog, durable=True) as temporary:
        # Built elsewhere, so that a crash leaves no write-ahead log in the ledger.
        built = Path(folder, layout.catalog.name)
        with scratch() as connection:
            # Clients as old as 1.4 cannot open the default storage version.
            connection.execute(
                f"ATTACH {literal(str(built))} AS ledger (STORAGE_VERSION 'v1.4.0');"
                f"USE ledger; SET VARIABLE ledger_dir = {literal(pattern(layout.folder))};"
                f"BEGIN; {script} COMMIT; CHECKPOINT"
            )
        temporary.write_bytes(built.read_bytes())
        if os.name == "nt" and layout.catalog.exists():
            # Windows replaces no read-only file.
            layout.catalog.chmod(0o644)
    # One person who opened it for writing would lock out all the rest.
    layout.catalog.chmod(0o444)
    with replacing(layout.views, durable=True) as temporary:
        temporary.write_text(heading + script, encoding="utf-8")


def _name(home: Path) -> str:
    return hashlib.sha256(os.fsencode(f"{edition()} {home}")).hexdigest()[:16]
