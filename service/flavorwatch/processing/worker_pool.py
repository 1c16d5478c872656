"""A queue of tasks, and for each worker a thread that takes from it.

It is our own because Pebble's workers outlive a killed parent, all start at once, and stop for good
if an idle one is killed.
"""

import itertools
import math
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from flavorwatch.processing.worker import Worker

Task = Callable[[Worker], None]

# An ordinary run takes a twentieth of this.
_HELD_UP_S = 3.0
_STANDBY_POLL_S = 0.25
# Fewer tasks than this are done before another worker has started.
_BACKLOG = 24

# Workers pause once this many results await a ledger that cannot be written.
_MOST_UNRECORDED = 256


class WorkerPool:
    """Workers start as tasks come, unless the pool is `resident`.

    Then the first is kept warm, and `ready` is done once it is. Each of the others holds its
    270 MB only through a backlog, or while all before it are held up by large or hanging files.
    """

    def __init__(self, size: int, timeout_s: float, *, resident: bool) -> None:
        self.ready: Future[None] = Future()
        self.stopped = threading.Event()
        self._resident = resident
        self._workers = [Worker(timeout_s, warm=resident) for _ in range(size)]
        self._busy_since_s = [math.inf] * size
        self._tasks: queue.PriorityQueue[tuple[float, int, Task | None]] = queue.PriorityQueue()
        self._order = itertools.count()
        self._has_backlog = False
        self._room = threading.Semaphore(_MOST_UNRECORDED)
        self._threads = [
            threading.Thread(target=self._work, args=[rank], name="intake", daemon=True)
            for rank in range(size)
        ]

    def start(self) -> None:
        """Set the threads going."""
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """End the workers, whatever they are doing."""
        self.stopped.set()
        for worker in self._workers:
            self._tasks.put((-math.inf, next(self._order), None))
            worker.close()
        self.make_room(len(self._workers))
        # One that outlived the program might be the last to let go of DuckDB, which then aborts.
        # One that hangs on a lost share holds no connection.
        for thread in self._threads:
            thread.join(timeout=2)

    def submit(self, priority: int, task: Task) -> None:
        """Queue a task. The lowest priority goes first, and equals go in turn."""
        self._tasks.put((priority, next(self._order), task))

    def make_room(self, count: int) -> None:
        """Say that the results of some tasks are no longer held in memory."""
        for _ in range(count):
            self._room.release()

    def _work(self, rank: int) -> None:
        worker, kept_warm = self._workers[rank], self._resident and rank == 0
        if kept_warm:
            try:
                worker.start()
            except OSError as error:
                self.ready.set_exception(error)
                return
            self.ready.set_result(None)
        while self._room.acquire() and (task := self._next_task(rank)):
            self._busy_since_s[rank] = time.monotonic()
            task(worker)
            self._busy_since_s[rank] = math.inf
            if kept_warm:
                # If this fails, the next file tries again and is told why.
                with suppress(OSError):
                    worker.start()
        worker.stop()

    def _next_task(self, rank: int) -> Task | None:
        if not self._resident or rank == 0:
            return self._tasks.get()[2]
        while not self.stopped.is_set():
            self._has_backlog = self._tasks.qsize() >= (1 if self._has_backlog else _BACKLOG)
            if self._has_backlog or time.monotonic() - max(self._busy_since_s[:rank]) >= _HELD_UP_S:
                with suppress(queue.Empty):
                    return self._tasks.get_nowait()[2]
            else:
                self._workers[rank].stop()
            self.stopped.wait(_STANDBY_POLL_S)
        return None
