"""Runs one flavorwatch command after another, and kills each with SIGKILL within a chosen step.

To make a death cheap, each command is a fork of this warm process, and parses files itself.

A line of standard input gives the arguments, the step, and the moment: after so many `calls` to the
operating system, or after `delay_s`. The answer is null if the kill landed within the step. If the
step ended first, the answer says how many calls and seconds it took.
"""

import json
import os
import signal
import sys
import threading
import time
from contextlib import contextmanager, nullcontext

from flavorwatch.cli import main
from flavorwatch.daemon import background, sheet_drop, startup  # noqa: F401 (loaded before the forks)
from flavorwatch.interface import ledger
from flavorwatch.ledger import compaction
from flavorwatch.ledger.store import Store
from flavorwatch.processing import measuring, worker
from flavorwatch.processing.warm_up import warm_up

_COMMITS = {"arrived": "commit of a run", "dropped": "dropped sheet", "imported": "samples import"}


def die():
    os.kill(os.getpid(), signal.SIGKILL)


class Ambush:
    def __init__(self, report, step, calls=None, delay_s=None):
        self._report, self._step, self._calls, self._delay_s = report, step, calls, delay_s
        self._counted = 0

    def during(self, step):
        return self._armed() if step == self._step else nullcontext()

    @contextmanager
    def _armed(self):
        os.write(self._report, b"began\n")
        started_s = time.monotonic()
        if self._delay_s is not None:
            threading.Timer(self._delay_s, die).start()
        sys.setprofile(self._count)
        yield
        sys.setprofile(None)
        os.write(self._report, json.dumps([self._counted, time.monotonic() - started_s]).encode())
        die()

    def _count(self, frame, event, function):
        of_system = event == "c_call" and function.__module__ in ("posix", "io", "_io")
        if of_system and function is not os.fspath:
            if self._counted == self._calls:
                die()
            self._counted += 1

    def lay(self):
        commit = Store.commit

        def watched_commit(store, state):
            staged = [why for (why,) in state.rows("SELECT why FROM records WHERE seq IS NULL")]
            with self.during(staged and _COMMITS.get(staged[0].split()[-1])):
                commit(store, state)

        Store.commit = watched_commit
        self._watch(compaction, "_merge", "merge")
        self._watch(compaction, "write_seal", "seal")
        self._watch(compaction, "_delete", "delete")
        self._watch(ledger.Ledger, "relink", "migration")
        worker.Worker.start = lambda _: None
        worker.Worker.measure = lambda _, *request: measuring.measure(*request)
        sheet_drop._STILL_S = 0
        background._PAUSE_S = 3600 if self._step in _COMMITS.values() else 0.01

    def _watch(self, owner, name, step):
        function = getattr(owner, name)

        def watched(*arguments):
            setattr(owner, name, function)
            with self.during(step):
                function(*arguments)

        if step == self._step:
            setattr(owner, name, watched)


def live_and_die(arguments, **moment):
    ours, theirs = os.pipe()
    if not (pid := os.fork()):
        try:
            os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
            signal.alarm(120)
            Ambush(theirs, **moment).lay()
            sys.argv[1:] = arguments
            main()
        except Exception:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(1)
    os.close(theirs)
    with os.fdopen(ours) as report:
        began, _, ended = report.read().partition("\n")
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert (began, status) == ("began", -signal.SIGKILL), f"{moment} was never reached: {status}"
    return ended or "null"


if __name__ == "__main__":
    warm_up()
    for order in map(json.loads, sys.stdin):
        print(live_and_die(**order), flush=True)
