"""What the daemon last said of itself, in a small file beside the ledger."""

import json
from dataclasses import asdict, dataclass, field

from flavorwatch.files import replacing
from flavorwatch.ledger.layout import Layout

BEAT_S = 5.0
_SILENT_AFTER_S = 6 * BEAT_S
# The name of the one problem that is no alarm: a command has the ledger, and will soon be done.
BUSY = "busy"


@dataclass(frozen=True)
class Heartbeat:
    """`problems` has a sentence for each thing that is wrong now, by a name that stays the same.

    `waiting` says what each unfinished or unreadable file waits for. `mount_point` is that of the
    folder's file system when it was last seen. Times are POSIX times.
    """

    beat_s: float
    running: bool
    pid: int
    folder: str
    method: str | None = None
    models: list[str] = field(default_factory=list)
    queued: int = 0
    waiting: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    mount_point: str | None = None

    @property
    def alarms(self) -> dict[str, str]:
        """The problems that someone must see to."""
        return {name: text for name, text in self.problems.items() if name != BUSY}

    def is_well(self, now_s: float) -> bool:
        """Tell whether the daemon is running, with no alarm."""
        return self.state(now_s) in ("idle", "working") and not self.alarms

    def state(self, now_s: float) -> str:
        """Say in a few words what the daemon is doing."""
        if not self.running:
            return "stopped"
        if abs(now_s - self.beat_s) > _SILENT_AFTER_S:
            return "not responding"
        if "folder" in self.problems:
            return "folder lost"
        return "working" if self.queued else "idle"


def write_heartbeat(layout: Layout, heartbeat: Heartbeat) -> None:
    """Replace the heartbeat."""
    text = json.dumps(asdict(heartbeat), indent=1)
    try:
        with replacing(layout.status) as temporary:
            temporary.write_text(text)
    except OSError:
        # A full disk has no room for a second file, and is just what `status` must tell of.
        with layout.status.open("r+") as file:
            file.write(text)
            file.truncate()


def read_heartbeat(layout: Layout) -> Heartbeat | None:
    """Return the last heartbeat, unless no daemon has run here or a power cut spoilt the file."""
    try:
        return Heartbeat(**json.loads(layout.status.read_text()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
