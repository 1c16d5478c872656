"""A warm process that measures files, so that one which hangs or crashes costs only that file."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path
from typing import Any

from flavorwatch.method.definition import Method
from flavorwatch.processing.measuring import KeptScans, Ladder, Measurement

_START_TIMEOUT_S = 600.0

# Files are read in parallel; threads within one are slower on a busy machine.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

# glibc would return each file's memory, only to fault it in again for the next. Keeping up to
# 64 MB saves a tenth of the time.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


class WorkerLostError(Exception):
    """The worker died, ran out of memory or took too long."""


class Worker:
    """One process, started when it is first needed and again after it is lost.

    One thread uses it, and any other may `close` it.
    """

    def __init__(self, timeout_s: float, *, warm: bool) -> None:
        self._timeout_s, self._warm = timeout_s, warm
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def start(self) -> None:
        """Make sure that the process is ready, or raise OSError."""
        if self._process and self._process.poll() is None:
            return
        # Compiling the kernels leaves memory behind, which a process that loads them is spared.
        compiled = self._launch()
        if compiled:
            self._launch()

    def measure(
        self,
        source: Path | KeptScans,
        method: Method | None,
        ladders: Sequence[Ladder],
        zone: tzinfo | None,
        resolve: bool = True,
    ) -> Measurement:
        """Do as `measuring.measure` does, or raise WorkerLostError."""
        self.start()
        answer: Measurement | Exception = self._ask(
            (source, method, ladders, zone, resolve), self._timeout_s
        )
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        """End the process. It holds nothing that could be lost."""
        if process := self._process:
            process.kill()
            # One that is stuck on a lost share dies only when the share answers.
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=5)
            self._process = None

    def close(self) -> None:
        """End the process for good."""
        with self._lock:
            self._closed = True
            if process := self._process:
                process.kill()

    def _launch(self) -> bool:
        self.stop()
        with self._lock:
            if self._closed:
                raise OSError("flavorwatch was stopped")
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "flavorwatch.processing.worker_process"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ONE_THREAD | _KEEP_MEMORY,
                # A signal to the whole group must not pass for a file that crashed its worker.
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        try:
            return bool(self._ask(self._warm, _START_TIMEOUT_S))
        except WorkerLostError as error:
            raise OSError("a worker could not start; see the log") from error

    def _ask(self, request: object, timeout_s: float) -> Any:
        process = self._process
        assert process is not None and process.stdin and process.stdout  # noqa: PT018
        alarm = threading.Timer(timeout_s, process.kill)
        alarm.daemon = True
        alarm.start()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            alarm.join(0.1)
            cause = "it crashed the reader, or ran it out of memory"
            if not alarm.is_alive():
                cause = f"reading it took over {timeout_s:g} s"
            self.stop()
            # In a cold process, the time for compiling counts against the file.
            self._warm = True
            raise WorkerLostError(cause) from error
        finally:
            alarm.cancel()
