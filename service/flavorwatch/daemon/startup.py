"""What must hold before the daemon starts, and for as long as it runs."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from watchdog.utils import BaseThread

from flavorwatch.daemon.reloading import Reloader
from flavorwatch.daemon.service import Daemon
from flavorwatch.daemon.share import Share
from flavorwatch.errors import UserError
from flavorwatch.interface.ledger import Ledger
from flavorwatch.ledger.heartbeat import read_heartbeat
from flavorwatch.ledger.layout import Layout
from flavorwatch.processing.arrival import path_text
from flavorwatch.settings import Settings

log = logging.getLogger(__name__)

# EX_SOFTWARE, which Windows does not name.
_OWN_FAULT = 70


def serve(reloader: Reloader, stop: threading.Event) -> None:
    """Run the one daemon that a ledger may have, until told to stop."""
    share = share_to_watch(reloader.settings)
    # A folder that was watched before may be a share that is not back yet; another is a slip.
    if not share.mount_point and not os.path.isdir(share.folder):  # noqa: PTH112 (never raises)
        raise UserError(
            f"{share.folder} is not a folder. Check the path, and that its share is mounted."
        )
    with Ledger(reloader.settings.ledger) as ledger:
        writer = ledger.for_daemon()
        try:
            lock = FileLock(writer.layout.locks / "daemon").acquire(timeout=1)
        except Timeout:
            raise UserError(
                f"Another daemon is already writing to {writer.layout.folder}. "
                "Stop it, or choose another --ledger."
            ) from None
        with lock, _ending_with_any_thread(stop):
            Daemon(share, writer, reloader).run(stop)


def share_to_watch(settings: Settings) -> Share:
    """Return the instrument's folder, with what the last daemon on the ledger knew of it."""
    if settings.folder is None:
        raise UserError(
            "There is no folder to watch. Name one, or set folder in the --config file."
        )
    folder, last = settings.folder.resolve(), read_heartbeat(Layout(settings.ledger))
    if last and last.folder == path_text(folder):
        return Share(folder, last.mount_point or folder.anchor)
    return Share(folder)


@contextmanager
def _ending_with_any_thread(stop: threading.Event) -> Iterator[None]:
    """Stop with an error if a thread dies. A daemon that only looks alive is never restarted."""
    failed = threading.Event()

    def report(death: threading.ExceptHookArgs) -> None:
        name = death.thread.name if death.thread else "a"
        log.error("The %s thread failed; please report this.", name, exc_info=death.exc_value)
        # The inbox replaces those that bring events.
        if not isinstance(death.thread, BaseThread):
            failed.set()
            stop.set()

    usual, threading.excepthook = threading.excepthook, report
    try:
        yield
    finally:
        threading.excepthook = usual
    if failed.is_set():
        raise SystemExit(_OWN_FAULT)
