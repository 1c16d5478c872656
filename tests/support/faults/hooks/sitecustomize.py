"""Faults for a daemon and its workers, each switched on by a file in the folder `$FAULTS`.

Python runs this at start-up when it is on PYTHONPATH, so the product needs no hooks of its own.
"""

import os
import resource
import signal
import sys
import threading
import time
from datetime import datetime, timedelta
from pathlib import Path

SWITCHES = Path(os.environ["FAULTS"])
IS_WORKER = "flavorwatch.processing.worker_process" in sys.orig_argv


def setting(name):
    try:
        return (SWITCHES / name).read_text()
    except FileNotFoundError:
        return None


def note(log, line):
    with (SWITCHES / log).open("a", errors="backslashreplace") as file:
        print(line, file=file)


def open_run(name):
    """Do what the switch named after the run says, in place of a parser that does so."""
    note("opened-by-worker" if IS_WORKER else "opened-by-daemon", name)
    switch = f"{name}.fault" if IS_WORKER else f"{name}.fault-of-daemon"
    fault = setting(switch)
    if fault == "crash":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.raise_signal(signal.SIGSEGV)
    elif fault == "memory":
        resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33))
        bytearray(2**34)
    elif fault == "hang":
        (SWITCHES / f"{name}.hanging").write_text(str(os.getpid()))
        while setting(switch):
            time.sleep(0.02)


def audit(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".mzML"):
        open_run(Path(arguments[0]).name)
    elif event == "os.scandir" and setting("dying-thread") == threading.current_thread().name:
        raise RuntimeError("an injected fault")


def deafen():
    from watchdog.observers.api import EventEmitter

    queue_event = EventEmitter.queue_event

    def filtered(self, event):
        if setting("dying-thread") == "events":
            (SWITCHES / "dying-thread").unlink()
            raise RuntimeError("an injected fault")
        if setting("no-events") is None:
            queue_event(self, event)

    EventEmitter.queue_event = filtered


def shift_clock():
    from flavorwatch import clock

    true_time = time.time

    def offset_s():
        return float(setting("clock-offset") or 0)

    class Shifted(datetime):
        @staticmethod
        def now(zone=None):
            return datetime.now(zone) + timedelta(seconds=offset_s())

        fromtimestamp = datetime.fromtimestamp

    clock.datetime = Shifted
    time.time = lambda: true_time() + offset_s()


def hurry():
    """Shorten the daemon's waits."""
    from flavorwatch.daemon import pending, service, sheet_drop
    from flavorwatch.processing import worker_pool

    for module, name, seconds in (
        (service, "_POLL_S", 0.2),
        (service, "_LOCK_PATIENCE_S", 0.5),
        (worker_pool, "_HELD_UP_S", 0.5),
        (pending, "COARSEST_TIME_S", 0.3),
        (sheet_drop, "_POLL_S", 0.2),
        (sheet_drop, "_STILL_S", 0.3),
    ):
        assert getattr(module, name) > seconds
        setattr(module, name, seconds)


sys.addaudithook(audit)
if not IS_WORKER:
    deafen()
    shift_clock()
    if setting("hurry") is not None:
        hurry()
