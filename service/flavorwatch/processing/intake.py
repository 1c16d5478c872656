"""Files in, arrivals out: what is done with each path that is handed in."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from pathlib import Path

from flavorwatch.errors import IncompleteError, RefusedError, own_fault
from flavorwatch.ledger.records import ScansRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.scans import read_scans
from flavorwatch.ledger.screens import gold_standards, resolved_as
from flavorwatch.ledger.state import LedgerState
from flavorwatch.ledger.store import Store
from flavorwatch.processing.arrival import Arrival, Purpose, Refusal
from flavorwatch.processing.marks import marks_of
from flavorwatch.processing.measuring import KeptScans
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.processing.references import References
from flavorwatch.processing.routing import for_new_file
from flavorwatch.processing.worker import Worker, WorkerLostError
from flavorwatch.processing.worker_pool import WorkerPool
from flavorwatch.readers.formats import content_hash, is_complete
from flavorwatch.settings import Settings

log = logging.getLogger(__name__)

TRIES = 3

# A worker that has read a larger file is replaced, which gives its memory back.
_LARGE_FILE_BYTES = 100_000_000


class Urgency(IntEnum):
    """New runs go ahead of the backlog, and a file that has cost a worker goes last."""

    NEW = 1
    BACKLOG = 2
    SUSPECT = 3


@dataclass(frozen=True)
class Job:
    """A file to look at, by the first of its `paths` that exists.

    A `patient` job does not hash or read a file that is still unfinished. A job for a `known` run
    reads nothing else that has since taken its path, and with `from_scans` prefers its kept scans.
    """

    paths: tuple[Path, ...]
    urgency: Urgency = Urgency.BACKLOG
    patient: bool = False
    purpose: Purpose = Purpose.FIRST_LOOK
    known: RunSummary | None = None
    processing: ProcessingMethod | None = None
    from_scans: bool = False
    workers_lost: int = 0

    def path(self) -> Path:
        """Return the path to read. It asks the disk, which on a share may hang."""
        return next((path for path in self.paths[:-1] if os.path.exists(path)), self.paths[-1])  # noqa: PTH110


def kept_scans(store: Store, job: Job) -> KeptScans | None:
    """Return the scans that a job is to be done from, if there are any."""
    if not (job.from_scans and job.known):
        return None
    run_id = job.known.run_id
    packed = read_scans(store.layout, run_id, store.glance().find(ScansRecord, run_id))
    return KeptScans(packed, job.known.at, job.known.source.dated) if packed else None


def _resolves(state: LedgerState, job: Job, seen: Arrival) -> bool:
    """Say whether to resolve a run into components now, which takes as long as reading it.

    Where no screen waits for them, a run that has just ended gets its row first.
    """
    if seen.from_scans:
        return not resolved_as(state, seen.run_id)
    is_awaited = job.urgency is Urgency.NEW and seen.processing.keeps_scans
    return not is_awaited or bool(gold_standards(state))


class Intake:
    """Gives exactly one arrival for each job. `processing` may be replaced while it works."""

    def __init__(
        self,
        store: Store,
        processing: ProcessingMethod,
        settings: Settings,
        deliver: Callable[[tuple[Job, Arrival]], None],
        *,
        resident: bool = False,
    ) -> None:
        self.processing = processing
        self.pool = WorkerPool(settings.workers, settings.file_timeout_s, resident=resident)
        self._store, self._deliver = store, deliver

    def __enter__(self) -> "Intake":
        self.pool.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.stop()

    def submit(self, job: Job) -> None:
        """Queue a job."""
        self.pool.submit(job.urgency, partial(self._do, job))

    def done_with(self, count: int) -> None:
        """Say that some arrivals are no longer held in memory."""
        self.pool.make_room(count)

    def _do(self, job: Job, worker: Worker) -> None:
        try:
            self._deliver((job, self._examine(job, worker)))
        except WorkerLostError as error:
            if not self.pool.stopped.is_set():
                log.warning("%s will be tried again: %s.", job.paths[0], error)
            self.done_with(1)
            self.submit(replace(job, urgency=Urgency.SUSPECT, workers_lost=job.workers_lost + 1))

    def _examine(self, job: Job, worker: Worker) -> Arrival:
        path, processing = job.paths[0], job.processing or self.processing
        run_id, sha256 = (job.known.run_id, job.known.source.sha256) if job.known else (None, None)
        unseen = Arrival(path, None, None, processing, None, job.purpose, known_id=run_id)
        try:
            if scans := kept_scans(self._store, job):
                kept = replace(unseen, sha256=sha256, from_scans=True)
                return self._read(job, scans, kept, worker)
            marks = marks_of(path := job.path())
            unseen = replace(unseen, path=path, stamp=marks[0])
            if job.patient and not is_complete(path):
                return replace(unseen, outcome=Refusal("it is still being written", transient=True))
            arrival = replace(unseen, sha256=content_hash(path))
            if sha256 not in (None, arrival.sha256):
                refusal = Refusal("other content has replaced it", transient=True)
                return replace(unseen, outcome=refusal)
            if job.purpose is not Purpose.FIRST_LOOK or not self._is_known(arrival.run_id):
                arrival = self._read(job, path, arrival, worker)
                if marks[0].size > _LARGE_FILE_BYTES:
                    worker.stop()
            if marks_of(path) == marks:
                return arrival
            refusal = Refusal("it changed while it was being read", transient=True)
        except WorkerLostError:
            raise
        except (FileNotFoundError, NotADirectoryError):
            refusal = Refusal("it is no longer there", transient=True, gone=True)
        except OSError as error:
            remedy = "; check its permissions and share" if error.errno else ""
            refusal = Refusal(
                f"it cannot be read ({error.strerror or error}){remedy}", transient=True
            )
        except Exception as error:
            refusal = Refusal(own_fault(error), transient=True)
        return replace(unseen, outcome=refusal)

    def _is_known(self, run_id: str) -> bool:
        run = self._store.glance().runs.find(run_id)
        return bool(run and (run.was_read or (run.is_refused and not run.source.transient)))

    def _read(self, job: Job, source: Path | KeptScans, seen: Arrival, worker: Worker) -> Arrival:
        state, given = self._store.glance(), seen.processing
        if job.purpose is Purpose.FIRST_LOOK:
            given = for_new_file(state, given, seen.path)
        seen, references = replace(seen, processing=given), References(state)
        try:
            resolve = _resolves(state, job, seen)
            outcome, *shared = (
                worker.measure(
                    source, each, references.ladders_for(each), given.zone, resolve and not n
                )
                for n, each in enumerate((given.method, *given.shared_by))
            )
        except RefusedError as error:
            refusal = Refusal(str(error), transient=isinstance(error, IncompleteError))
        except WorkerLostError as error:
            if job.workers_lost + 1 < TRIES:
                raise
            tries = f"in each of {TRIES} tries; `flavorwatch retry` tries it again"
            refusal = Refusal(f"{error}, {tries}")
        else:
            return replace(seen, outcome=outcome, shared=tuple(shared))
        return replace(seen, outcome=refusal)
