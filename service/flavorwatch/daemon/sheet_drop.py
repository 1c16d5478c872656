"""Importing the sample sheets that people drop in a folder."""

import logging
import threading
import time
from collections import deque
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from flavorwatch.errors import UserError
from flavorwatch.ledger.records import SheetRecord
from flavorwatch.processing.importing import add_sheet, load_sheet
from flavorwatch.processing.marks import COARSEST_TIME_S, Marks, marks_of
from flavorwatch.processing.writer import LedgerWriter

log = logging.getLogger(__name__)

_TEXT_ENDINGS = ".csv", ".tsv", ".txt"
_ENDINGS = *_TEXT_ENDINGS, ".xlsx", ".xlsm", ".xls", ".ods"
_POLL_S = 1.0

# Half a CSV file is a valid one, in which 50 may read 5. So one that stops within a line must
# lie still for longer.
_STILL_S, _STILL_WITHIN_A_LINE_S = COARSEST_TIME_S, 15.0


class SheetDrop:
    """A folder of sheets. It is read on a thread of its own, since its share may hang."""

    def __init__(self, folder: Path, writer: LedgerWriter) -> None:
        self._folder, self._writer = folder, writer
        self._seen: dict[Path, tuple[Marks, float]] = {}
        self._taken: dict[Path, Marks] = {}
        self._ready: deque[tuple[Path, SheetRecord]] = deque()
        self._rejected: dict[Path, str] = {}
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._keep_looking, name="sheets", daemon=True)

    def __enter__(self) -> "SheetDrop":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join(timeout=2)

    @property
    def problems(self) -> dict[str, str]:
        """Why each rejected sheet was rejected, by its path."""
        return {str(path): text for path, text in self._rejected.copy().items()}

    def look(self, now_s: float) -> None:
        """Read each changed sheet that has lain still. The time is from a monotonic clock."""
        try:
            # Excel and LibreOffice keep lock files beside an open sheet.
            visible = [p for p in self._folder.iterdir() if not p.name.startswith((".", "~"))]
        except OSError as error:
            self._rejected[self._folder] = f"The folder of sheets cannot be read: {error}"
            return
        paths = {path for path in visible if path.suffix.lower() in _ENDINGS}
        for known in self._seen, self._taken, self._rejected:
            for gone in known.copy().keys() - paths:
                known.pop(gone, None)
        for path in sorted(paths):
            try:
                self._read(path, now_s)
            except Exception as error:  # No sheet may stop the runs.
                self._rejected[path] = f"A sheet was rejected. {error}"
                if not isinstance(error.__cause__ or error, OSError):
                    self._taken[path] = self._seen[path][0]

    def import_ready(self, who: str) -> None:
        """Record the sheets that were read. If the ledger fails, they stay for the next call."""
        while self._ready:
            path, sheet = self._ready[0]
            try:
                self._import(sheet, who)
            except (OSError, UserError):
                raise
            except Exception as error:
                self._rejected[path] = f"The sheet {sheet.name} was not applied: {error!r:.300}"
            self._ready.popleft()

    def _keep_looking(self) -> None:
        while not self._stopped.is_set():
            self.look(time.monotonic())
            self._stopped.wait(_POLL_S)

    def _read(self, path: Path, now_s: float) -> None:
        marks = marks_of(path)
        if path not in self._seen or self._seen[path][0] != marks:
            self._seen[path] = marks, now_s
        still_s = now_s - self._seen[path][1]
        if self._taken.get(path) == marks or still_s < _STILL_S:
            return
        if still_s < _STILL_WITHIN_A_LINE_S and _stops_within_a_line(path):
            return
        if _is_a_note(path):
            self._taken[path] = marks
            return
        sheet = load_sheet(path)
        if marks_of(path) == marks:
            self._taken[path] = marks
            self._rejected.pop(path, None)
            self._ready.append((path, sheet))

    def _import(self, sheet: SheetRecord, who: str) -> None:
        # A file outranks its own earlier content, whatever their times: a slow copy ends by taking
        # on the original's, and the clock may have stepped back.
        with self._writer.change(who, why := f"sheet {sheet.name} was dropped") as change:
            saves = (
                change.state.record(SheetRecord, s.key)
                for s, _ in change.state.sheets.saves(sheet.name)
            )
            dropped = [each for each in saves if each and each.why == why]
            earlier = max(dropped, key=lambda each: each.seq).body if dropped else None
            if earlier and earlier.rows != sheet.rows and earlier.saved_at >= sheet.saved_at:
                later = earlier.saved_at + timedelta(microseconds=1)
                sheet = replace(sheet, saved_at=later, modified_at=None)
            is_new = add_sheet(change, sheet)
        if is_new:
            log.info("Imported %d rows from %s.", len(sheet.rows), sheet.name)


def _is_a_note(path: Path) -> bool:
    """Tell a ReadMe from a worklist that an instrument saved as .txt, which has tabs."""
    if path.suffix.lower() != ".txt":
        return False
    with path.open("rb") as file:
        return b"\t" not in file.read(65_536)


def _stops_within_a_line(path: Path) -> bool:
    if path.suffix.lower() not in _TEXT_ENDINGS:
        return False
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 2, 0))
        return not file.read().endswith((b"\n", b"\r", b"\n\0"))
