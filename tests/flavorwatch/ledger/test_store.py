import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lab import flavorwatch, query, wait_for
from support.records import WHEN, append, note, open_store

from flavorwatch import Ledger
from flavorwatch.analysis.result import Analysis
from flavorwatch.chromatography.peak import Peak
from flavorwatch.errors import UserError
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.parts import live_parts
from flavorwatch.ledger.record_files import read_records
from flavorwatch.ledger.records import AmendmentRecord, MaintenanceRecord, SignalRecord

numbers = st.floats(allow_nan=False, allow_infinity=False)
bodies = st.one_of(
    st.builds(AmendmentRecord, st.none() | st.text(), values=st.dictionaries(st.text(), st.text())),
    st.builds(MaintenanceRecord, st.datetimes(), st.text()),
    st.builds(
        SignalRecord,
        st.builds(
            Analysis,
            st.integers(0, 2**62),
            *[numbers] * 3,
            peaks=st.lists(st.builds(Peak, *[numbers] * 6), max_size=3).map(tuple),
        ),
    ),
)


def test_any_record_comes_back_as_it_went_in(store):
    @given(st.text(), bodies)
    def round_trip(key, body):
        append(store, [(key, body)], WHEN, key, key)
        ((record, _),) = read_records(live_parts(store.layout)[-1].path)
        assert (record.key, record.who, record.body) == (key, key, body)
        assert store.glance().get(type(body), key) == body

    round_trip()
    assert Ledger(store.layout.folder).verify().faults == []


def test_a_record_that_could_not_be_read_back_is_not_written(store):
    with pytest.raises(ValueError, match="background"):
        append(store, [("a", SignalRecord(Analysis(9, 0, 1, float("nan"))))])
    assert live_parts(store.layout) == []


def test_an_open_client_sees_each_commit_and_only_the_current_record(store):
    with duckdb.connect(store.layout.catalog, read_only=True) as client:
        assert client.sql("SELECT work FROM maintenance").fetchall() == []
        note(store, "a", "first")
        note(store, "a", "second")
        assert client.sql("SELECT work FROM maintenance").fetchall() == [("second",)]
        assert client.sql("SELECT count(*) FROM history").fetchall() == [(2,)]


def test_writers_take_turns(store):
    def write(name):
        own = open_store(store.layout.folder)
        for number in range(6):
            note(own, f"{name}{number}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "abc"))
    assert query(store.layout.folder, "SELECT count(*) FROM maintenance") == [(18,)]
    assert Ledger(store.layout.folder).verify().faults == []


def test_every_view_and_column_is_described(store):
    folder = store.layout.folder
    assert query(folder, "FROM duckdb_views() WHERE NOT internal AND comment IS NULL") == []
    assert query(folder, "FROM duckdb_columns() WHERE NOT internal AND comment IS NULL") == []
    assert query(folder, "FROM duckdb_columns() WHERE table_name = 'peaks'")


def test_the_catalog_is_read_only_and_views_sql_gives_the_same_views(store):
    note(store, "a")
    assert stat.S_IMODE(store.layout.catalog.stat().st_mode) == 0o444
    with duckdb.connect() as client:
        client.execute(store.layout.views.read_text())
        assert client.sql("SELECT work FROM maintenance").fetchall() == [("a",)]


@pytest.mark.parametrize("name", ["it's [new] *?", "kind=gcms", "résumé {{ x }}"])
def test_any_folder_name_will_do(tmp_path, name):
    store = open_store(tmp_path / name / "ledger")
    note(store, "a")
    assert query(store.layout.folder, "SELECT work FROM maintenance") == [("a",)]
    assert (
        "1"
        in flavorwatch(
            "sql", "SELECT count(*) FROM history", "--ledger", store.layout.folder
        ).output
    )
    assert Ledger(store.layout.folder).verify().faults == []


def test_a_moved_ledger_works_after_one_command(store, tmp_path):
    note(store, "a")
    moved = shutil.move(store.layout.folder, tmp_path / "moved")
    assert flavorwatch("ledger", "relink", "--ledger", moved).exit_code == 0
    assert query(moved, "SELECT work FROM maintenance") == [("a",)]


def test_a_newer_format_is_refused_by_name(store):
    store.layout.format.write_text("99\n")
    with pytest.raises(UserError, match="format '99'"):
        open_store(store.layout.folder)


def test_nothing_is_appended_to_a_ledger_that_has_lost_its_end(store):
    note(store, "a")
    note(store, "b")
    live_parts(store.layout)[-1].path.unlink()
    with pytest.raises(UserError, match="missing"):
        note(open_store(store.layout.folder), "c")


def test_another_programs_database_is_left_alone(tmp_path):
    (tmp_path / "ledger.duckdb").write_text("precious")
    with pytest.raises(UserError, match="another program"):
        open_store(tmp_path)
    assert (tmp_path / "ledger.duckdb").read_text() == "precious"


@pytest.mark.parametrize("mishap", ["deleted", "behind", "spoilt"])
def test_the_state_is_made_again_from_the_log(store, mishap, tmp_path):
    note(store, "a", "first")
    store.close()
    earlier = store.layout.state_file().read_bytes()
    note(store, "a", "second")
    store.close()
    store.layout.state_file().unlink()
    if mishap != "deleted":
        store.layout.state_file().write_bytes(earlier if mishap == "behind" else b"spoilt" * 999)
    with Ledger(store.layout.folder).current() as state:
        assert state.get(MaintenanceRecord, "a").work == "second"


def test_a_command_starts_without_reading_the_log(store, monkeypatch):
    note(store, "a")
    monkeypatch.delattr("flavorwatch.ledger.store.read_records")
    assert flavorwatch("maintenance", "trim", "--ledger", store.layout.folder).exit_code == 0


def test_a_user_who_may_not_write_reads_the_state_and_leaves_no_file(store, monkeypatch):
    note(store, "a", "first")
    store.close()
    monkeypatch.setattr(Layout, "is_writable", lambda _: False)
    for lose_state in False, True:
        if lose_state:
            shutil.rmtree(store.layout.state)
        before = set(store.layout.folder.rglob("*"))
        with Ledger(store.layout.folder) as ledger, ledger.current() as state:
            assert state.get(MaintenanceRecord, "a").work == "first"
        assert set(store.layout.folder.rglob("*")) == before


def test_a_command_that_waits_for_another_says_so(store, caplog):
    with ThreadPoolExecutor() as pool, store.locked():
        pool.submit(Ledger(store.layout.folder).record_maintenance, "trim")
        wait_for(lambda: "Waiting for another" in caplog.text)
    assert query(store.layout.folder, "SELECT work FROM maintenance") == [("trim",)]
