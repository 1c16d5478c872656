import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.lab import flavorwatch, query
from support.records import WHEN, note

from flavorwatch.analysis.result import Analysis
from flavorwatch.chromatography.peak import Peak
from flavorwatch.errors import UserError
from flavorwatch.ledger.layout import HOT
from flavorwatch.ledger.records import AmendmentRecord, MaintenanceRecord, SignalRecord
from flavorwatch.ledger.store import Store
from flavorwatch.ledger.verification import verify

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
        store.append([(key, body)], WHEN, key, key)
        assert store.current(type(body), [key]) == {key: body}

    round_trip()
    assert verify(store.layout.folder).faults == []


def test_a_record_that_could_not_be_read_back_is_not_written(store):
    with pytest.raises(ValueError, match="background"):
        store.append([("a", SignalRecord(Analysis(9, 0, 1, float("nan"))))], WHEN, "", "")
    assert store.layout.live_parts() == []


def test_an_open_client_sees_each_commit_and_only_the_current_record(store):
    with duckdb.connect(store.layout.catalog, read_only=True) as client:
        assert client.sql("SELECT work FROM maintenance").fetchall() == []
        note(store, "a", "first")
        note(store, "a", "second")
        assert client.sql("SELECT work FROM maintenance").fetchall() == [("second",)]
        assert client.sql("SELECT count(*) FROM history").fetchall() == [(2,)]


def test_writers_take_turns(store):
    def write(name):
        own = Store(store.layout.folder)
        for number in range(6):
            note(own, f"{name}{number}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "abc"))
    assert query(store.layout.folder, "SELECT count(*) FROM maintenance") == [(18,)]
    assert verify(store.layout.folder).faults == []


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


@pytest.mark.parametrize("name", ["it's [new] *?", "upto=5", "résumé {{ x }}"])
def test_any_folder_name_will_do(tmp_path, name):
    store = Store.create(tmp_path / name / "ledger")
    note(store, "a")
    assert query(store.layout.folder, "SELECT work FROM maintenance") == [("a",)]
    assert (
        "1"
        in flavorwatch(
            "sql", "SELECT count(*) FROM history", "--ledger", store.layout.folder
        ).output
    )
    assert verify(store.layout.folder).faults == []


def test_a_moved_ledger_works_after_one_command(store, tmp_path):
    note(store, "a")
    moved = shutil.move(store.layout.folder, tmp_path / "moved")
    assert flavorwatch("ledger", "relink", "--ledger", moved).exit_code == 0
    assert query(moved, "SELECT work FROM maintenance") == [("a",)]


def test_a_newer_format_is_refused_by_name(store):
    store.layout.format.write_text("99\n")
    with pytest.raises(UserError, match="format '99'"):
        Store.create(store.layout.folder)


def test_nothing_is_appended_to_a_ledger_that_has_lost_its_end(store):
    note(store, "a")
    note(store, "b")
    store.layout.part(HOT, 2).unlink()
    with pytest.raises(UserError, match="missing"):
        note(Store(store.layout.folder), "c")


def test_another_programs_database_is_left_alone(tmp_path):
    (tmp_path / "ledger.duckdb").write_text("precious")
    with pytest.raises(UserError, match="another program"):
        Store.create(tmp_path)
    assert (tmp_path / "ledger.duckdb").read_text() == "precious"
