import threading
import time

import duckdb
import pytest
from support.lab import query
from support.records import WHEN, append, compact_fully, note

from flavorwatch import Ledger
from flavorwatch.ledger import compaction
from flavorwatch.ledger.compaction import compact
from flavorwatch.ledger.outcomes import Release
from flavorwatch.ledger.parts import parts_in, read_seal
from flavorwatch.ledger.records import MaintenanceRecord, SampleRecord

RELEASED = SampleRecord(Release.RELEASED, may_ship=True)
COUNTS = "SELECT count(*), count(DISTINCT work) FROM maintenance"


@pytest.fixture
def small_store(store, monkeypatch):
    """A ledger whose files are merged by fours."""
    monkeypatch.setattr(compaction, "MOST_FILES", 4)
    return store


def ends(folder):
    return [part.last for part in parts_in(folder)]


def test_every_step_of_compaction_leaves_the_same_answers(small_store):
    layout = small_store.layout
    for number in range(1, 39):
        note(small_store, number)
        compact(layout, time.time() + 1000)
        assert query(layout.folder, COUNTS) == [(number, number)]
    compact_fully(layout)
    assert [ends(tier) for tier in (layout.cold, layout.warm, layout.hot)] == [
        [16, 32],
        [36],
        [37, 38],
    ]
    assert ends(layout.tables / "maintenance") == [32]
    assert Ledger(layout.folder).verify().faults == []


def test_nothing_is_switched_or_deleted_before_its_wait(small_store):
    layout = small_store.layout
    for number in range(4):
        note(small_store, number)
    for _ in range(3):
        compact(layout, time.time())
    assert (ends(layout.warm), read_seal(layout).warm) == ([4], 0)
    for _ in range(3):
        compact(layout, time.time() + compaction.SEAL_AFTER_S)
    assert (read_seal(layout).warm, ends(layout.hot)) == (4, [1, 2, 3, 4])


def test_a_damaged_merged_file_never_takes_the_place_of_sound_ones(small_store):
    for number in range(4):
        note(small_store, number)
    compact(small_store.layout, time.time())
    parts_in(small_store.layout.warm)[0].path.write_text("damaged")
    with pytest.raises(OSError, match="damaged"):
        compact_fully(small_store.layout)
    assert query(small_store.layout.folder, COUNTS) == [(4, 4)]


def test_a_query_never_opens_a_file_that_awaits_deletion(small_store):
    layout = small_store.layout
    for number in range(37):
        note(small_store, number)
        compact(layout, time.time() + compaction.SEAL_AFTER_S)
    assert read_seal(layout) == (32, 36)
    for folder, last in (layout.hot, 36), (layout.warm, 32), (layout.tables, 16):
        for part in (part for part in parts_in(folder) if part.last <= last):
            part.path.write_text("not Parquet")
    assert query(layout.folder, COUNTS) == [(37, 37)]
    for (view,) in query(layout.folder, "SHOW TABLES"):
        query(layout.folder, f"FROM {view}")


def test_a_reader_racing_commits_and_compaction_sees_no_gap_or_duplicate(small_store, monkeypatch):
    monkeypatch.setattr(compaction, "SEAL_AFTER_S", 1)
    monkeypatch.setattr(compaction, "DELETE_AFTER_S", 2)
    layout, done = small_store.layout, threading.Event()
    append(small_store, [("lot", RELEASED), ("0", MaintenanceRecord(WHEN, "0"))])

    def write():
        try:
            number = 0
            while ends(layout.tables / "maintenance")[:1] <= ends(layout.cold)[:1]:
                note(small_store, 0, f"corrected {(number := number + 1)}")
                append(
                    small_store,
                    [("lot", RELEASED), (str(number), MaintenanceRecord(WHEN, str(number)))],
                )
                compact(layout, time.time())
                time.sleep(0.05)
        finally:
            done.set()

    threading.Thread(target=write).start()
    with duckdb.connect(layout.catalog, read_only=True) as client:
        while not done.is_set():
            works = [work for (work,) in client.sql("SELECT work FROM maintenance").fetchall()]
            assert sum(work == "0" or work.startswith("corrected") for work in works) == 1
            assert len(works) == len(set(works))
            assert client.sql("SELECT may_ship FROM samples").fetchall() == [(True,)]
    assert read_seal(layout).cold >= 32
