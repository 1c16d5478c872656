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

from filelock import FileLock, Timeout

from flavorwatch import clock
from flavorwatch.errors import DamagedLedgerError, UserError
from flavorwatch.interface.ledger import Ledger
from flavorwatch.ledger.heartbeat import BEAT_S
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.web.addresses import Page
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.pages import Pages
from flavorwatch.web.queue import PageQueue, pages_of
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
        self, ledger: Ledger, zone: ZoneInfo | None, now: Callable[[], datetime] = clock.now
    ) -> None:
        self.site = Site(ledger.layout.board)
        self._ledger, self._now = ledger, now
        self._local = LocalTime(zone)
        self._renderer = Renderer(self._local)
        self._lock = FileLock(ledger.layout.locks / "board")
        self._shown: tuple[str, date, int] | None = None
        self._revision: str | None = None
        self._pulse = ""
        self._rested_s = 0.0

    def tend(self) -> None:
        """Take the daemon's turn, unless a command is at work on the board."""
        self._ledger.layout.version()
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
        self._ledger.gap()
        with self._lock:
            if afresh:
                self.site.clear()
            written = 0
            while not (progress := self.update(BEAT_S)).done:
                written += progress.written
                report(written)
        return written + progress.written

    def update(self, budget_s: float = math.inf) -> Progress:
        """Work for about this long on the pages that are out of date, and always get somewhere."""
        try:
            with self._ledger.current() as state:
                if self._shown and self._shown == self._stamp(state):
                    return Progress()
                with self._lock:
                    progress = self._update(state, time.monotonic() + budget_s)
                    self._write_pulse()
        except DamagedLedgerError as error:
            self._announce_gap(str(error))
            raise
        return progress

    def _stamp(self, state: LedgerState) -> tuple[str, date, int]:
        """Return what stays the same for as long as there is nothing to do."""
        written_ns = self.site.index.stat().st_mtime_ns if self.site.index.exists() else 0
        return (
            f"{self._edition()} {state.head.digest[:12]}",
            self._local.day(self._now()),
            written_ns,
        )

    def _edition(self) -> str:
        """Return what the pages rest on. A restored or repaired ledger has a new state file."""
        return f"{edition(self._local.zone)}{self._ledger.layout.state_file().stem}"

    def _update(self, state: LedgerState, deadline_s: float) -> Progress:
        self._shown = None
        if self.site.made_with()[0] != self._edition():
            self.site.start_afresh(self._edition(), self._local.zone)
        with closing(PageQueue(self.site.queue)) as queue:
            try:
                return self._work(state, queue, deadline_s)
            except (OSError, sqlite3.Error) as error:
                self._take_down(state, queue)
                if isinstance(error, OSError):
                    raise
                raise UserError(
                    f"{self.site.queue} cannot be used ({error}). See that it can be written, "
                    "and run `flavorwatch board --all`."
                ) from error

    def _work(self, state: LedgerState, queue: PageQueue, deadline_s: float) -> Progress:
        while queue.position < state.head.seq:
            queue.follow(state, self._local)
            if time.monotonic() >= deadline_s:
                break
        pages = Pages(self._ledger.layout, state, queue, self._renderer, self._now())
        written = self._write_pages(queue, pages, deadline_s)
        done = queue.position == state.head.seq and not queue.rows("SELECT 1 FROM queue LIMIT 1")
        revision = " ".join(map(str, self._stamp(state)[:2]))
        for name, text in pages.front_pages(revision).items():
            write_page(self.site.folder / name, text)
        self._revision, self._shown = revision, self._stamp(state) if done else None
        return Progress(written, done)

    def _write_pages(self, queue: PageQueue, pages: Pages, deadline_s: float) -> int:
        """Write the most pressing pages. After a crash they are still queued, and written again."""
        written = 0
        first = "SELECT page, key, urgent FROM queue ORDER BY urgent DESC, seq DESC LIMIT 1"
        with queue.connection:
            while rows := queue.rows(first):
                ((page, key, urgent),) = rows
                path = self.site.folder / Page(page).address(key)
                if text := pages.make(Page(page), key):
                    write_page(path, text, durable=urgent and path.exists())
                    written += 1
                else:
                    path.unlink(missing_ok=True)
                queue.rows("DELETE FROM queue WHERE page = ? AND key = ?", page, key)
                if written and time.monotonic() >= deadline_s:
                    break
        return written

    def _take_down(self, state: LedgerState, queue: PageQueue) -> None:
        """Delete the pages that are out of date and cannot be rewritten. That takes no space."""
        try:
            stale = [(Page(page), key) for page, key in queue.rows("SELECT page, key FROM queue")]
            changes = state.changes(queue.position + 1, state.head.seq)
        except sqlite3.Error:
            self.site.clear()
            return
        for _, kind, key in changes:
            stale += pages_of(state, kind, key) if kind is SampleRecord else ()
        runs = [state.runs.find(key) for page, key in stale if page is Page.RUN]
        for day in (str(self._local.day(run.at)) for run in runs if run):
            stale += (Page.DAY, day), (Page.INDEX, day[:7])
        fronts = self.site.folder.glob("*.html")
        for path in *fronts, *(self.site.folder / page.address(key) for page, key in stale):
            path.unlink(missing_ok=True)

    def _announce_gap(self, text: str) -> None:
        """Take down every page, since any of them may show a release that has ended."""
        self._shown = None
        with self._lock:
            if self.site.queue.exists() or not self.site.index.exists():
                self.site.clear()
                self._revision = "gap"
                page = self._renderer.render("notice", title="Nothing may ship", text=text)
                write_page(self.site.index, page)

    def _write_pulse(self) -> None:
        """Write the script by which an open board learns of the heartbeat and of changes."""
        heartbeat = self._ledger.heartbeat()
        pulse = {
            "revision": self._revision,
            "behind": self._shown is None,
            "heartbeat": heartbeat and asdict(heartbeat),
        }
        text = f"pulse({json.dumps(pulse)});\n"
        if text != self._pulse or not self.site.pulse.exists():
            write_page(self.site.pulse, text)
            self._pulse = text
