"""The daemon's work that must never delay a run, on a thread of its own."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flavorwatch.daemon.alerts import Alerts
from flavorwatch.errors import DamagedLedgerError, UserError
from flavorwatch.interface.ledger import Ledger
from flavorwatch.ledger.compaction import compact
from flavorwatch.ledger.heartbeat import Heartbeat
from flavorwatch.ledger.layout import Layout
from flavorwatch.settings import Settings
from flavorwatch.web.upkeep import Board

_PAUSE_S = 2.0


class BackgroundTasks:
    """Does each task in turn. One that fails is named in `problems`, and tried again."""

    def __init__(self, layout: Layout, settings: Settings) -> None:
        self.heartbeat: Heartbeat | None = None
        self._ledger = Ledger(layout.folder, create=False)
        self.problems: dict[str, str] = {}
        self._background: dict[str, Callable[[], object]] = {
            "compaction": lambda: compact(layout, time.time()),
        }
        if settings.lims:
            self._background["drop for the LIMS"] = partial(
                self._ledger.drop_for_lims, settings.lims, look_only_if_due=True
            )
        if settings.alerts:
            alerts = Alerts(layout, settings.alerts)
            self._background["sending of alerts"] = lambda: alerts.update(self._alarming())
        self._board = Board(self._ledger, settings.timezone)
        self._background["update of the board"] = self._board.tend
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def __enter__(self) -> "BackgroundTasks":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join(timeout=30)

    def _alarming(self) -> dict[str, str]:
        problems = self.heartbeat.alarms if self.heartbeat else {}
        return {name: text for name, text in problems.items() if name != "sending of alerts"}

    def _work(self) -> None:
        while not self._stopped.wait(_PAUSE_S):
            problems = {}
            for name, task in self._background.items():
                try:
                    task()
                except DamagedLedgerError:
                    # The daemon itself says so.
                    continue
                except Exception as error:
                    problems[name] = f"The {name} failed: {error}"
            self.problems = problems
        # The wall should say that the daemon was stopped, and not be left to find it silent.
        with suppress(OSError, UserError):
            self._board.tend()
        self._ledger.close()
