"""Putting a damaged log's files back in order: the first half of a repair."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from flavorwatch import clock
from flavorwatch.ledger.compaction import write_seal
from flavorwatch.ledger.connection import files_query, scratch, write_query
from flavorwatch.ledger.creation import write_empty_files
from flavorwatch.ledger.gaps import LOST, Gap, find_gaps, holds_record, mark_damaged, state_head
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import (
    Head,
    Seal,
    commit_folder,
    empty_file,
    last_receipt,
    live_parts,
    parts_in,
    read_seal,
)
from flavorwatch.ledger.store import Store
from flavorwatch.ledger.tables import mend_tables
from flavorwatch.ledger.verification import Verification, verify


@dataclass
class Mended:
    """The faults that were found, and the records that are gone for good.

    `lost_records` may hold with no gap, if the log was rolled back and then written to.
    """

    faults: list[str]
    gaps: list[Gap] = field(default_factory=list)
    set_aside: Path | None = None
    lost_records: bool = False
    state_saw_all: bool = False


def mend_files(store: Store) -> Mended:
    """Set damaged files aside, and put an empty one in the place of each gap.

    The ledger stays marked as damaged, so that nothing ships until the caller has put on the holds.
    """
    layout = store.layout
    if not (found := verify(layout, holding_still=False)).faults:
        return Mended([])
    was_marked, seen = layout.damaged.exists(), state_head(layout)
    if not was_marked:
        mark_damaged(layout, found.faults[0])
    if not any(layout.sealed.glob("[0-9]*")):
        cold, warm = (
            [0, *(part.last for part in parts_in(tier))] for tier in (layout.cold, layout.warm)
        )
        write_seal(layout, Seal(max(cold), max(cold + warm)))
    promised = max(last_receipt(layout), *(part.last for part in live_parts(layout)), seen.seq)
    folder = layout.set_aside / f"{clock.now():%Y-%m-%d-%H%M%S}"
    for path in set(_unsound_files(layout, found)):
        folder.mkdir(parents=True, exist_ok=True)
        path.replace(folder / path.name)
    write_empty_files(layout)
    gaps = list(find_gaps(layout, live_parts(layout), promised))
    for gap in gaps:
        _fill(layout, gap)
    is_of_this_log = holds_record(live_parts(layout), seen)
    saw_all = bool(gaps) and is_of_this_log and gaps[-1].last <= seen.seq
    if not saw_all:
        store.distrust_state()
    mend_tables(layout, afresh=True)
    lost_records = bool(gaps) or was_marked or not is_of_this_log
    return Mended(found.faults, gaps, folder if folder.exists() else None, lost_records, saw_all)


def _unsound_files(layout: Layout, found: Verification) -> Iterator[Path]:
    """Yield the files that are damaged or extra, and those left by a repair that did not end."""
    ours = {part.path: part for part in parts_in(layout.log, empty_too=True)}
    yield from (path for path in layout.log.rglob("*.parquet") if path not in ours)
    yield from (part.path for part in found.broken)
    for part in ours.values():
        accounted = any(each.first <= part.first <= each.last for each in found.repaired)
        if not part.is_intact() or (part.link == LOST and not accounted):
            yield part.path


def _fill(layout: Layout, gap: Gap) -> None:
    seal, nothing = read_seal(layout), f"FROM {files_query([empty_file(layout.warm)])}"
    ends = sorted({gap.first - 1, gap.last, *(end for end in seal if gap.first <= end < gap.last)})
    for before, last in pairwise(ends):
        merged = layout.cold if last <= seal.cold else layout.warm
        folder = merged if last <= seal.warm else commit_folder(layout, before + 1)
        with scratch() as connection:
            write_query(connection, folder, before + 1, Head(last, LOST), nothing)
