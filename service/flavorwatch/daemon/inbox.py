"""Which files in the instrument's folder may be new. Events are hints; the scan is the truth."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from flavorwatch.daemon.share import Share
from flavorwatch.processing.intake import Urgency
from flavorwatch.readers.paths import Stamp, run_of

log = logging.getLogger(__name__)

# The pause between scans is at least this many times a scan's own cost.
_REST_PER_SCAN = 200

# Of the changes that one scan finds, or one burst of events, all but this many are a backlog.
_MOST_NEW = 10
_BURST_GAP_S = 0.5

# Each write of a growing file would be a modified event, so those are left to the scan.
_HINTS: list[type[events.FileSystemEvent]] = [
    events.FileClosedEvent,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Inbox(events.FileSystemEventHandler):
    """Watches and scans a folder on threads of its own, and offers what may have changed."""

    def __init__(
        self,
        share: Share,
        interval_s: float,
        needs_no_look: Callable[[str, Stamp], bool],
        offer: Callable[[Path, Urgency], None],
    ) -> None:
        self._share, self._folder, self._interval_s = share, share.folder, interval_s
        self._needs_no_look, self._offer = needs_no_look, offer
        self._wake, self._stopped = threading.Event(), threading.Event()
        self._observer: BaseObserver | None = None
        self._watched: tuple[int, int] | None = None
        self._burst: set[Path] = set()
        self._last_event_s = 0.0

    def __enter__(self) -> "Inbox":
        threading.Thread(target=self._keep_scanning, name="scan", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._wake.set()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        """Take an event."""
        path = Path(str(event.dest_path or event.src_path))
        if isinstance(event, events.DirDeletedEvent):
            if path == self._folder:
                # A folder made in its place may get the same inode.
                self._watched = None
                self._wake.set()
        elif isinstance(event, events.EventsLostEvent):
            log.warning("Events from %s were lost, so it is scanned.", self._folder)
            # A subfolder that was made meanwhile has no watch.
            self._watched = None
            self._wake.set()
        elif run := run_of(path, self._folder):
            self._offer(run, self._urgency(run))
        elif event.is_directory:
            self._wake.set()

    def _urgency(self, run: Path) -> Urgency:
        """Tell an instrument's runs from an archive that is being copied or moved in."""
        earlier_s, self._last_event_s = self._last_event_s, time.monotonic()
        if self._last_event_s - earlier_s > _BURST_GAP_S:
            self._burst.clear()
        if len(self._burst) < _MOST_NEW:
            self._burst.add(run)
        return Urgency.NEW if run in self._burst else Urgency.BACKLOG

    def _keep_scanning(self) -> None:
        most_new = 0
        while not self._stopped.is_set():
            self._wake.clear()
            started_s = time.thread_time()
            with self._share.looking():
                self._watch()
                self._scan(most_new)
            most_new, cost_s = _MOST_NEW, time.thread_time() - started_s
            # Even a stream of hints leaves the machine nine tenths of its time.
            self._stopped.wait(10 * cost_s)
            self._wake.wait(max(self._interval_s, _REST_PER_SCAN * cost_s))
        if self._observer:
            self._observer.stop()

    def _watch(self) -> None:
        """Watch the folder that is at the path now. One that replaces it sends no events."""
        watched, self._watched = self._watched, None
        status, observer = self._folder.stat(), self._observer
        self._watched = status.st_dev, status.st_ino
        threads = [observer, *observer.emitters] if observer else []
        if watched == self._watched and all(thread.is_alive() for thread in threads):
            return
        if observer:
            observer.stop()
        self._observer = Observer()
        try:
            self._observer.schedule(self, self._folder, recursive=True, event_filter=_HINTS)
            self._observer.start()
        except OSError as error:
            self._observer = None
            log.warning("No events from %s (%s), so it is only scanned.", self._folder, error)

    def _scan(self, most_new: int) -> None:
        changed = sorted(
            (stamp.mtime_ns, path)
            for path, stamp in self._share.runs()
            if not self._needs_no_look(path, stamp)
        )
        # However many came at once, the last to be written are the ones that people wait for.
        backlog = len(changed) - most_new
        for position, (_, path) in enumerate(changed):
            self._offer(Path(path), Urgency.BACKLOG if position < backlog else Urgency.NEW)
