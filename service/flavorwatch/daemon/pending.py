"""Where each path is on its way to the ledger: being read, waited for, or ready to be recorded."""

import sqlite3
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

from flavorwatch.daemon.waiting import WaitingRoom
from flavorwatch.errors import UserError
from flavorwatch.ledger.store import Store
from flavorwatch.processing.arrival import Arrival, Purpose, Refusal, path_text
from flavorwatch.processing.intake import Intake, Job, Urgency
from flavorwatch.processing.marks import COARSEST_TIME_S
from flavorwatch.readers.paths import Stamp

# A commit costs as much as a run does, so the runs of a backlog share theirs.
_GATHER_S = 2.0


class PendingFiles:
    """Gives each path one job at a time. Only `needs_no_look` may be called by another thread."""

    def __init__(self, store: Store, intake: Intake, patience_s: float) -> None:
        self._store, self._intake = store, intake
        self.waiting = WaitingRoom(patience_s)
        self._due: list[Arrival] = []
        self._gathered: list[Arrival] = []
        self._gathered_at_s = 0.0
        # A path is busy from its job until its record. True asks for another look after that.
        self.busy: dict[Path, bool] = {}
        self._second_looks: deque[tuple[float, Path]] = deque()

    def needs_no_look(self, path: str, stamp: Stamp) -> bool:
        """Return whether a file that a scan has met is recorded for good, or already in hand."""
        # While the ledger is away or damaged, a second look at a file is the worst that can come.
        with suppress(OSError, UserError, sqlite3.Error):
            if self._store.glance().runs.is_settled(path_text(path), *stamp):
                return True
        return Path(path) in self.busy or self.waiting.holds(Path(path), stamp)

    def look_at(self, path: Path, urgency: Urgency) -> None:
        """Have a file read, now or after the reading that is under way."""
        if path in self.busy:
            self.busy[path] = True
            return
        self.busy[path] = False
        patient = not self.waiting.is_overdue(path, time.monotonic())
        self._intake.submit(Job((path,), urgency, patient))

    def look_at_due(self) -> None:
        """Look again at the files whose pause is over."""
        now_s = time.monotonic()
        for path in self.waiting.due(now_s):
            if path not in self.busy:
                overdue = self.waiting.is_overdue(path, now_s)
                self.look_at(path, Urgency.BACKLOG if overdue else Urgency.NEW)
        while self._second_looks and self._second_looks[0][0] <= now_s:
            self.look_at(self._second_looks.popleft()[1], Urgency.BACKLOG)

    def take(self, job: Job, arrival: Arrival) -> None:
        """Keep an arrival for the ledger, unless its file is gone or may yet be finished."""
        path, outcome, now_s = arrival.path, arrival.outcome, time.monotonic()
        if arrival.purpose is not Purpose.FIRST_LOOK:
            self._due.append(arrival)
        elif not (isinstance(outcome, Refusal) and outcome.transient):
            self.waiting.forget(path)
            if not self._gathered:
                self._gathered_at_s = now_s
            (self._due if job.urgency is Urgency.NEW else self._gathered).append(arrival)
            if outcome and job.urgency is Urgency.NEW:
                # Other content of the same size, written just now, would have the same stamp.
                self._second_looks.append((now_s + COARSEST_TIME_S, path))
        elif outcome.gone:
            self.waiting.forget(path)
            self._finish([arrival])
        else:
            costly = not job.patient and arrival.sha256 is not None
            self.waiting.note(path, arrival.stamp, outcome.reason, now_s, costly=costly)
            if not job.patient and self.waiting.is_overdue(path, now_s):
                self._due.append(arrival)
            else:
                self._finish([arrival])

    def to_record(self) -> list[Arrival]:
        """Return the arrivals that are due: a new run's at once, and a backlog's now and then."""
        is_last = len(self._gathered) + len(self._due) >= len(self.busy)
        if is_last or time.monotonic() - self._gathered_at_s >= _GATHER_S:
            self._due += self._gathered
            self._gathered = []
        return self._due

    def mark_recorded(self) -> int:
        """Note that the arrivals that were due are in the ledger, and count the second readings."""
        recorded, self._due = self._due, []
        self._finish(recorded)
        return sum(arrival.purpose is not Purpose.FIRST_LOOK for arrival in recorded)

    def _finish(self, arrivals: list[Arrival]) -> None:
        self._intake.done_with(len(arrivals))
        for arrival in arrivals:
            if arrival.purpose is Purpose.FIRST_LOOK and self.busy.pop(arrival.path):
                self.look_at(arrival.path, Urgency.NEW)
