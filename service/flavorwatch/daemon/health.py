"""Making the daemon's state known: to `status`, to the log and to systemd."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flavorwatch.daemon.logbook import log_problems
from flavorwatch.daemon.systemd import notify
from flavorwatch.ledger.heartbeat import BEAT_S, Heartbeat, write_heartbeat
from flavorwatch.ledger.layout import Layout

_LOW_DISK_MB = 500


def disk_problem(folder: Path) -> str | None:
    """Return a sentence if the disk under a ledger is nearly full."""
    with suppress(OSError):
        if shutil.disk_usage(folder).free < _LOW_DISK_MB * 10**6:
            return f"The ledger's disk has under {_LOW_DISK_MB} MB free."
    return None


class Pulse:
    """Publishes a heartbeat when it says something new, and every few seconds besides."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._last: Heartbeat | None = None

    def publish(self, beat: Heartbeat) -> None:
        """Publish a heartbeat, if it is due."""
        last = self._last
        same = last and replace(last, beat_s=beat.beat_s) == beat
        if last and same and abs(beat.beat_s - last.beat_s) < BEAT_S:
            return
        log_problems(last.problems if last else {}, beat.problems)
        self._last = beat
        # A ledger that cannot be written cannot say so itself, but `systemctl status` can.
        status = " ".join([f"{beat.state(beat.beat_s)}.", *beat.problems.values()])
        notify(f"STATUS={' '.join(status.split()):.500}")
        # A folder that was moved away for a restore must not be made again under it.
        if self._layout.format.exists():
            with suppress(OSError):
                write_heartbeat(self._layout, beat)
