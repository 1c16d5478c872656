"""Speaking to systemd: readiness, its watchdog, and log lines whose level journald understands."""

import logging
import os
import socket
from contextlib import suppress

from flavorwatch.wording import printable

_SYSLOG_LEVELS = {logging.ERROR: 3, logging.WARNING: 4, logging.INFO: 6}


def notify(message: str) -> None:
    """Send a state such as READY=1, if a service manager is listening."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        abstract = address.startswith("@")
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line, suppress(OSError):
            line.setblocking(False)
            line.sendto(message.encode(), "\0" + address[1:] if abstract else address)


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # A file's name must not start what looks like another entry, nor move the cursor.
        text = printable(super().format(record))
        if "JOURNAL_STREAM" in os.environ:
            return f"<{_SYSLOG_LEVELS.get(record.levelno, 6)}>{text}"
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {record.levelname:<7} {text}"


def start_logging() -> None:
    """Log one line an event to standard error, with times unless journald adds them."""
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logger = logging.getLogger("flavorwatch")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
