"""What keeps the daemon from writing to the ledger, and whether that is cause for alarm."""

import math
import re

from filelock import Timeout

from flavorwatch.ledger.heartbeat import BUSY

# Longer than a sound command holds the ledger: `reference set` takes 10 s for 500 past lots.
_LONGEST_COMMAND_S = 600.0
# As the system and SQLite say it. DuckDB buries it in a line of JSON.
_FULL = re.compile("No space left|disk is full")


class Hindrance:
    """One spell of failed writes. Any failure is an alarm, but for a short wait for a command."""

    def __init__(self) -> None:
        self.problems: dict[str, str] = {}
        self._alarm_s = math.inf

    def note(self, error: Exception, now_s: float) -> None:
        """Take in why a write has failed."""
        is_held = isinstance(error, Timeout)
        self._alarm_s = min(self._alarm_s, now_s + (_LONGEST_COMMAND_S if is_held else 0))
        if now_s < self._alarm_s:
            self.problems = {BUSY: "Another flavorwatch command has the ledger, so new runs wait."}
        else:
            said = f"The ledger cannot be written, so new runs wait. {_cause(error)}"
            self.problems = {"ledger": said}


def _cause(error: Exception) -> str:
    if isinstance(error, Timeout):
        return "Another flavorwatch command is holding it. If it is stuck, end it."
    return "Its disk is full. Free some space." if _FULL.search(str(error)) else str(error)
