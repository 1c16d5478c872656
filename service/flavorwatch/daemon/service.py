"""The daemon: paths from the inbox go to the workers, and what they find goes to the ledger."""

import logging
import os
import queue
import threading
import time
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

import duckdb

from flavorwatch.daemon.background import BackgroundTasks
from flavorwatch.daemon.health import Pulse, disk_problem
from flavorwatch.daemon.hindrance import Hindrance
from flavorwatch.daemon.inbox import Inbox
from flavorwatch.daemon.logbook import log_changes
from flavorwatch.daemon.pending import PendingFiles
from flavorwatch.daemon.reloading import Reloader
from flavorwatch.daemon.share import Share
from flavorwatch.daemon.sheet_drop import SheetDrop
from flavorwatch.daemon.systemd import notify
from flavorwatch.errors import UserError
from flavorwatch.ledger.heartbeat import Heartbeat
from flavorwatch.processing.arrival import Arrival, path_text
from flavorwatch.processing.batch import offer_methods
from flavorwatch.processing.intake import Intake, Job, Urgency
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.processing.rereading import StaleRuns, scans_jobs
from flavorwatch.processing.screening.warm_up import warm_screens
from flavorwatch.processing.upgrading import awaits_scans
from flavorwatch.processing.writer import LedgerWriter

log = logging.getLogger(__name__)

WHO = "daemon"
_TICK_S = 0.25
_POLL_S = 1.0
_PRUNING_S = 60.0
_MOST_WAITING_SHOWN = 50

# A command that is suspended while it writes must not silence the daemon.
_LOCK_PATIENCE_S = 5.0


class Daemon:
    """One folder, one ledger. All decisions are made on the thread that calls `run`."""

    def __init__(self, share: Share, writer: LedgerWriter, reloader: Reloader) -> None:
        settings = reloader.settings
        writer.store.patience_s = _LOCK_PATIENCE_S
        self._share, self._writer, self._reloader = share, writer, reloader
        self._messages: queue.SimpleQueue[tuple[Job, Arrival | None]] = queue.SimpleQueue()
        self._intake = Intake(
            writer.store, reloader.processing, settings, self._messages.put, resident=True
        )
        self._pending = PendingFiles(writer.store, self._intake, settings.unfinished_after_s)
        self._inbox = Inbox(
            share, settings.scan_interval_s, self._pending.needs_no_look, self._offer
        )
        self._sheets = SheetDrop(settings.sheets, writer) if settings.sheets else None
        self._stale = StaleRuns(writer.bundles)
        self._background = BackgroundTasks(writer.layout, settings)
        self._pulse = Pulse(writer.layout)
        self._hindrance = Hindrance()
        self._next_write_s = self._next_pruning_s = 0.0
        self._second_readings = 0
        self._adopted: ProcessingMethod | None = None
        self._offered: set[str] = set()
        self._warmed: set[str] = set()

    def run(self, stop: threading.Event) -> None:
        """Work until told to stop. Whatever is not recorded by then is found at the next start."""
        with ExitStack() as parts:
            parts.enter_context(self._intake)
            # Waiting on `stop` would hold the lock that a signal handler needs to set it.
            ready = self._intake.pool.ready
            while not (ready.done() or stop.is_set()):
                time.sleep(0.02)
            if not stop.is_set():
                ready.result()
                # The scan must not meet a state that is still being built.
                self._write(tend=True)
                for part in self._inbox, self._background, self._sheets:
                    if part:
                        parts.enter_context(part)
                self._serve(stop)
            notify("STOPPING=1")
            self._beat(running=False)
        log.info("Stopped.")

    def _serve(self, stop: threading.Event) -> None:
        self._beat()
        log.info("Watching %s; the ledger is %s.", self._share.folder, self._writer.layout.catalog)
        notify("READY=1")
        polled_s = 0.0
        while not stop.is_set():
            self._take_messages()
            self._write()
            self._pending.look_at_due()
            if time.monotonic() - polled_s >= _POLL_S:
                polled_s = time.monotonic()
                self._poll()

    def _offer(self, path: Path, urgency: Urgency) -> None:
        self._messages.put((Job((path,), urgency), None))

    def _take_messages(self) -> None:
        with suppress(queue.Empty):
            job, arrival = self._messages.get(timeout=_TICK_S)
            while True:
                if arrival:
                    self._pending.take(job, arrival)
                else:
                    self._pending.look_at(job.paths[0], job.urgency)
                job, arrival = self._messages.get_nowait()

    def _write(self, *, tend: bool = False) -> None:
        """Record what is ready. If the ledger cannot be written, it is kept for another try."""
        if time.monotonic() < self._next_write_s:
            return
        try:
            if tend or self._hindrance.problems:
                self._tend()
            if arrivals := self._pending.to_record():
                changes = self._writer.record(arrivals, WHO, "a file arrived")
                self._second_readings -= self._pending.mark_recorded()
                log_changes(self._writer.store.glance(), changes)
            if self._sheets:
                self._sheets.import_ready(WHO)
        except (OSError, UserError, duckdb.Error) as error:
            self._hindrance.note(error, time.monotonic())
            self._next_write_s = time.monotonic() + _POLL_S
        else:
            self._hindrance = Hindrance()

    def _tend(self) -> None:
        """Look for a gap in the ledger, and do the work that no new file brings."""
        writer, processing = self._writer, self._reloader.processing
        with writer.store.reading() as state:
            warm_screens(state, self._warmed)
            waiting = state.runs.without_method()
            if not (self._pending.busy or self._second_readings):
                jobs = self._stale.jobs(state, processing)
                if (
                    not jobs
                    and awaits_scans(writer.layout)
                    and not (jobs := scans_jobs(state, processing))
                ):
                    writer.layout.upgrading.unlink()
                self._second_readings += len(jobs)
                for job in jobs:
                    self._intake.submit(job)
        if processing is not self._adopted:
            with writer.change(WHO, "the method was loaded") as change:
                for method in processing.named:
                    change.adopt(method)
            self._adopted, self._offered = processing, set()
        # A sheet may name a method that the lab has added since its run was read.
        if waiting - self._offered:
            with writer.change(WHO, "the method was loaded") as change:
                offer_methods(change, processing, waiting - self._offered)
        self._offered = waiting
        if time.monotonic() >= self._next_pruning_s:
            writer.drop_old_scans(self._reloader.settings, WHO)
            self._next_pruning_s = time.monotonic() + _PRUNING_S

    def _poll(self) -> None:
        self._reloader.poll()
        self._intake.processing = self._reloader.processing
        self._write(tend=True)
        notify("WATCHDOG=1")
        self._beat()

    def _problems(self) -> dict[str, str]:
        lost, unreadable = self._share.lost, self._share.unreadable
        problems = {
            "folder": lost and f"The folder {self._share.folder} is lost: {lost}.",
            "subfolders": unreadable and f"These cannot be read: {', '.join(unreadable[:5])}.",
            **self._hindrance.problems,
            "disk": disk_problem(self._writer.layout.folder),
            "recipe": self._reloader.problem,
            **(self._sheets.problems if self._sheets else {}),
            **self._background.problems,
        }
        return {path_text(name): path_text(text) for name, text in problems.items() if text}

    def _beat(self, *, running: bool = True) -> None:
        processing, waiting = (
            self._reloader.processing,
            self._pending.waiting.reasons(time.monotonic()),
        )
        beat = Heartbeat(
            time.time(),
            running,
            os.getpid(),
            path_text(self._share.folder),
            ", ".join(each.method.name for each in processing.routes) or None,
            processing.model_names,
            len(self._pending.busy.keys() - waiting.keys()),
            {path_text(path): why for path, why in islice(waiting.items(), _MOST_WAITING_SHOWN)},
            self._problems(),
            self._share.mount_point,
        )
        self._background.heartbeat = beat
        self._pulse.publish(beat)
