"""Keeping the board current, a little at a time."""

import json
import math
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

import duckdb
from filelock import FileLock, Timeout

from flavorwatch import clock
from flavorwatch.errors import UserError
from flavorwatch.ledger.connection import one_line, scratch
from flavorwatch.ledger.heartbeat import BEAT_S, read_heartbeat
from flavorwatch.ledger.layout import HOT, Layout
from flavorwatch.ledger.store import read_head
from flavorwatch.web.addresses import Page
from flavorwatch.web.following import Follower
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.mirror import Mirror
from flavorwatch.web.pages import Pages
from flavorwatch.web.rendering import Renderer
from flavorwatch.web.site import Site, edition, write_page

# In the daemon the board shares the interpreter with the commits, so it works in short turns, and
# then rests long enough to leave them nine tenths of the time.
_TURN_S = 0.2
_REST_RATIO = 9


@dataclass(frozen=True)
class Progress:
    """What one update did, and whether anything is left."""

    written: int = 0
    done: bool = True


class Board:
    """A ledger's board. With no zone, its times are this computer's."""

    def __init__(
        self, layout: Layout, zone: ZoneInfo | None, now: Callable[[], datetime] = clock.now
    ) -> None:
        self.site = Site(layout.board)
        self._layout, self._now = layout, now
        self._local = LocalTime(zone)
        self._renderer = Renderer(self._local)
        self._lock = FileLock(layout.locks / "board")
        self._duck = scratch()
        self._shown: tuple[int, date, int] | None = None
        self._revision: str | None = None
        self._pulse = ""
        self._rested_s = 0.0

    def tend(self) -> None:
        """Take the daemon's turn, unless a command is at work on the board."""
        with suppress(Timeout), self._lock.acquire(blocking=False):
            try:
                if time.monotonic() >= self._rested_s:
                    started_s = time.thread_time()
                    self.update(_TURN_S)
                    spent_s = time.thread_time() - started_s
                    self._rested_s = time.monotonic() + _REST_RATIO * spent_s
            finally:
                # Whatever went wrong above reaches the wall by this way.
                self._write_pulse()

    def finish(self, report: Callable[[int], None], *, afresh: bool = False) -> int:
        """Write all that is out of date, and return the number of pages, as `report` hears it."""
        with self._lock:
            if afresh:
                self.site.start_afresh(self._local.zone)
            written = 0
            while not (progress := self.update(BEAT_S)).done:
                written += progress.written
                report(written)
        return written + progress.written

    def update(self, budget_s: float = math.inf) -> Progress:
        """Work for about this long on the pages that are out of date, and always get somewhere."""
        if self._is_current():
            return Progress()
        with self._lock:
            try:
                progress = self._work(time.monotonic() + budget_s)
            except duckdb.Error as error:
                raise UserError(
                    f"The ledger cannot be read ({one_line(error)}). "
                    "Run `flavorwatch ledger verify`."
                ) from error
            except sqlite3.Error as error:
                raise UserError(
                    f"{self.site.mirror} cannot be used ({error}). See that it can be written, "
                    "and run `flavorwatch board --all`."
                ) from error
            self._write_pulse()
        return progress

    def _is_current(self) -> bool:
        """Tell without opening a record that there is nothing to do. The head alone may lag."""
        if self._shown is None:
            return False
        commit, day, written_ns = self._shown
        return (
            day == self._local.day(self._now())
            and read_head(self._layout).commit <= commit
            and not self._layout.part(HOT, commit + 1).exists()
            and self.site.index.exists()
            and self.site.index.stat().st_mtime_ns == written_ns
        )

    def _work(self, deadline_s: float) -> Progress:
        self._shown = None
        if not self._can_continue():
            self.site.start_afresh(self._local.zone)
        with closing(Mirror(self.site.mirror)) as mirror:
            follower = Follower(self._layout, self._duck, mirror, self._local)
            while follower.behind:
                follower.step()
                # No page is made from a past state, which might show a release that has ended.
                if follower.behind and time.monotonic() >= deadline_s:
                    self._announce_reading()
                    return Progress(done=False)
            now = self._now()
            pages = Pages(self._layout, mirror, self._renderer, now)
            written = self._write_pages(mirror, pages, deadline_s)
            done = not mirror.rows("SELECT 1 FROM queue LIMIT 1")
            day, position = self._local.day(now), follower.position
            revision = f"{edition(self._local.zone)} {position.digest[:12]} {day}"
            write_page(self.site.index, pages.board(revision))
        self._revision = revision
        if done:
            self._shown = position.commit, day, self.site.index.stat().st_mtime_ns
        return Progress(written, done)

    def _can_continue(self) -> bool:
        if self.site.made_with()[0] != edition(self._local.zone):
            return False
        with closing(Mirror(self.site.mirror)) as mirror:
            return Follower(self._layout, self._duck, mirror, self._local).is_of_this_ledger()

    def _announce_reading(self) -> None:
        """Put up a notice, if the board is new. An old one stays until the next is ready."""
        if not self.site.index.exists():
            write_page(self.site.index, self._renderer.render("reading"))

    def _write_pages(self, mirror: Mirror, pages: Pages, deadline_s: float) -> int:
        """Write the most pressing pages. After a crash they are still queued, and written again."""
        written = 0
        first = "SELECT page, key, urgent FROM queue ORDER BY urgent DESC, seq DESC LIMIT 1"
        with mirror.connection:
            while rows := mirror.rows(first):
                ((page, key, urgent),) = rows
                path = self.site.folder / Page(page).address(key)
                if text := pages.make(Page(page), key):
                    write_page(path, text, durable=urgent and path.exists())
                    written += 1
                else:
                    path.unlink(missing_ok=True)
                mirror.rows("DELETE FROM queue WHERE page = ? AND key = ?", page, key)
                if written and time.monotonic() >= deadline_s:
                    break
        return written

    def _write_pulse(self) -> None:
        """Write the script by which an open board learns of the heartbeat and of changes."""
        heartbeat = read_heartbeat(self._layout)
        pulse = {
            "revision": self._revision,
            "behind": self._shown is None,
            "heartbeat": heartbeat and asdict(heartbeat),
        }
        text = f"pulse({json.dumps(pulse)});\n"
        if text != self._pulse or not self.site.pulse.exists():
            write_page(self.site.pulse, text)
            self._pulse = text
