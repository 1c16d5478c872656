"""The board's folder: what it was made with, and starting it afresh."""

import hashlib
import shutil
import sqlite3
import time
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import ZoneInfo

from flavorwatch import __version__
from flavorwatch.errors import UserError
from flavorwatch.files import replacing, sqlite_uri
from flavorwatch.web.addresses import Page
from flavorwatch.web.queue import SCHEMA, PageQueue
from flavorwatch.web.rendering import STATIC, TEMPLATES


class Site:
    """The files of one board."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = folder / "index.html"
        self.pulse = folder / "pulse.js"
        self.queue = folder / ".queue.sqlite"

    def made_with(self) -> tuple[str | None, ZoneInfo | None]:
        """Return the edition and the zone of the pages that are there."""
        try:
            with closing(sqlite3.connect(f"{sqlite_uri(self.queue)}?mode=rw", uri=True)) as queue:
                ((edition, zone),) = queue.execute("SELECT edition, zone FROM position")
        except sqlite3.DatabaseError:
            return None, None
        return edition, ZoneInfo(zone) if zone else None

    def clear(self) -> None:
        """Remove every page, so that none can outlive its record."""
        for path in *self.folder.glob(".*.sqlite*"), *self.folder.glob("*.html"):
            path.unlink(missing_ok=True)
        for folder in (self.folder / page.folder for page in Page):
            if folder.exists():
                shutil.rmtree(folder)

    def start_afresh(self, edition: str, zone: ZoneInfo | None) -> None:
        """Remove every page, and queue none yet. The queue comes back last."""
        self.clear()
        for asset in *STATIC.iterdir(), plotly_file():
            with replacing(self.folder / "static" / asset.name, durable=True) as temporary:
                shutil.copyfile(asset, temporary)
        with closing(PageQueue(self.queue)) as queue, queue.connection:
            queue.connection.executescript(f"BEGIN; {SCHEMA.read_text('utf-8')}")
            queue.rows("INSERT INTO position VALUES (0, ?, ?)", edition, zone and zone.key)


def write_page(path: Path, text: str, *, durable: bool = False) -> None:
    """Replace a page, so that a reader sees all of it or the one before."""
    with replacing(path, durable=durable) as temporary:
        temporary.write_text(text, encoding="utf-8")


@cache
def edition(zone: ZoneInfo | None) -> str:
    """Return a digest of all that shapes the pages, the records aside."""
    digest = hashlib.sha256(f"{__version__} {zone or time.tzname}".encode())
    for path in sorted((*STATIC.iterdir(), *TEMPLATES.iterdir(), Path(str(SCHEMA)))):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def plotly_file() -> Path:
    """Find plotly.js without importing plotly, whose modules would weigh on the daemon."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise UserError("The board needs plotly. Install it with `pip install plotly`.")
    return Path(spec.origin).with_name("package_data") / "plotly.min.js"
