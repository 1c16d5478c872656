"""Noticing a missing, cut or rolled-back commit, from the names and sizes of the files."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from flavorwatch.errors import DamagedLedgerError
from flavorwatch.files import replacing, sqlite_uri
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import (
    LINK_DIGITS,
    Head,
    Part,
    last_receipt,
    live_parts,
    write_receipt,
)

# The link of an empty file that stands in the place of lost records.
LOST = "lost"


class Gap(NamedTuple):
    """Records that cannot be read. `part` is their file, if it is there but damaged or extra."""

    first: int
    last: int
    part: Part | None = None

    def __str__(self) -> str:
        state = f"are damaged, in {self.part.path.name}" if self.part else "are missing"
        return f"Records {self.first} to {self.last} {state}."


def find_gaps(layout: Layout, parts: Sequence[Part], promised: int) -> Iterator[Gap]:
    """Yield the gaps in a log that has reached a record. Old files are judged by their size."""
    reached, cold = 0, f"{layout.cold}{os.sep}"
    for part in parts:
        if part.first > reached + 1:
            yield Gap(reached + 1, part.first - 1)
        if part.first <= reached or not part.is_intact(by_size=str(part.path).startswith(cold)):
            yield Gap(part.first, part.last, part)
        reached = max(reached, part.last)
    if reached < promised:
        yield Gap(reached + 1, promised)


def holds_record(parts: Sequence[Part], head: Head) -> bool:
    """Tell whether a record that was once the last is in the log, as far as names can show."""
    ending = [part for part in parts if part.last == head.seq]
    if ending:
        return ending[0].link in (head.digest[:LINK_DIGITS], LOST)
    return not head.seq or any(part.first <= head.seq < part.last for part in parts)


def whole_log(layout: Layout, *seen: Head, repairing: bool = False) -> list[Part]:
    """Return the log's files, or raise if it has a gap or has lost a head that was seen."""
    if layout.damaged.exists() and not repairing:
        raise DamagedLedgerError(layout.damaged.read_text(encoding="utf-8"))
    # The receipts come first, so that they promise no commit that the listing lacks.
    promised, parts = last_receipt(layout), live_parts(layout)
    for gap in find_gaps(layout, parts, promised):
        raise DamagedLedgerError(str(gap))
    for head in seen:
        if not holds_record(parts, head):
            cause = f"It was rolled back: record {head.seq} is no longer there."
            # No other process may know, so it is written down for them.
            with suppress(OSError):
                if layout.is_writable():
                    mark_damaged(layout, cause)
                    if head.seq > max(promised, *(part.last for part in parts), 0):
                        write_receipt(layout, head.seq, head.seq)
            raise DamagedLedgerError(cause)
    return parts


def mark_damaged(layout: Layout, cause: str) -> None:
    """Stop all release until the ledger is repaired."""
    with replacing(layout.damaged, durable=True) as temporary:
        temporary.write_text(cause, encoding="utf-8")


def state_head(layout: Layout) -> Head:
    """Return how far the current state has seen the log go, without loading the records."""
    uri = f"{sqlite_uri(layout.state_file())}?mode={'rw' if layout.is_writable() else 'ro'}"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as state:
        return Head(*state.execute("SELECT seq, digest FROM head").fetchone())
    return Head()
