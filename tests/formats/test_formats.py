"""Ledgers and bundles of every released format go on opening, whole.

scripts/keep_format.py adds one.
"""

import json
import random
import shutil
from pathlib import Path

import duckdb
import pytest
from filelock import FileLock
from support.faults.kills import victim
from support.lab import Lab, flavorwatch, query, write_run
from support.records import current_rows

from flavorwatch import Ledger, UserError
from flavorwatch.readers.formats import content_hash

HERE = Path(__file__).parent
ENVELOPES = "SELECT seq, kind, key, recorded_at, who, why, digest FROM {} ORDER BY seq"


@pytest.fixture(params=sorted(path.name for path in HERE.glob("[0-9]*")))
def kept(request):
    return HERE / request.param


@pytest.fixture
def opened(kept, tmp_path):
    shutil.copytree(kept / "ledger", tmp_path / "ledger")
    return Lab(tmp_path)


@pytest.fixture
def first(tmp_path):
    return shutil.copytree(HERE / "1" / "ledger", tmp_path / "ledger")


def without_nulls(value):
    """Return a row without its empty fields, such as those that a later format added to a list."""
    if isinstance(value, dict):
        return {name: without_nulls(each) for name, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def assert_says_what_it_said(kept, ledger):
    assert Ledger(ledger).verify().faults == []
    now = current_rows(ledger)
    for view, rows in json.loads((kept / "views.json").read_text()).items():
        same_columns = [{column: row[column] for column in rows[0]} for row in now[view]]
        assert sorted(without_nulls(same_columns), key=repr) == sorted(
            without_nulls(rows), key=repr
        )


def test_it_verifies_and_says_what_it_said(kept, opened):
    assert_says_what_it_said(kept, opened.ledger)
    gates = "SELECT sample_id, bool_and(met) FROM gates GROUP BY 1 ORDER BY 1"
    assert opened.query(gates) == opened.query("SELECT sample_id, may_ship FROM samples ORDER BY 1")


def test_its_own_bundle_scores_a_late_sheet(opened):
    liking = "SELECT value FROM results WHERE sample_id = 'c'"
    ((without_brix,),) = opened.query(liking)
    opened.sheet("sample_id,Brix\nc,12")
    assert opened.query(liking) == [(pytest.approx(without_brix + 4, abs=2),)]
    assert Ledger(opened.ledger).verify().faults == []


def test_a_query_upgrades_it_and_every_record_keeps_its_digest(first):
    files = f"read_parquet('{first}/records/*/*/*.parquet', hive_partitioning = false)"
    before = duckdb.sql(ENVELOPES.format(files)).fetchall()
    assert flavorwatch("sql", "FROM runs", "--ledger", first).exit_code == 0
    assert query(first, ENVELOPES.format("history"))[: len(before)] == before
    assert not {"records", "UPGRADING"} & {path.name for path in first.iterdir()}


def test_the_upgrade_sends_nothing_again_to_the_lims(first, tmp_path):
    (first / "lims-sent").write_text(str(json.loads((first / "records/HEAD").read_text())["seq"]))
    assert Ledger(first).drop_for_lims(tmp_path) is None


def test_a_gap_is_not_laundered_by_the_upgrade(first):
    max(first.glob("records/hot/*/*.parquet")).unlink()
    assert "has a gap" in flavorwatch("status", "--ledger", first).output
    assert query(first, "FROM samples WHERE may_ship") == []
    assert flavorwatch("ledger", "repair", "--ledger", first).exit_code == 0
    assert query(first, "SELECT DISTINCT release FROM samples") == [("held",)]
    assert query(first, "SELECT count(DISTINCT sample_id) FROM gates") == [(3,)]


def test_an_earlier_releases_daemon_stops_the_upgrade(first):
    with FileLock(first / "locks" / "daemon"), pytest.raises(UserError, match="Stop it first"):
        Ledger(first).relink()
    assert (first / "FORMAT").read_text() == "1\n"


def test_kills_during_the_upgrade_lose_nothing(tmp_path):
    with victim(tmp_path / "log", random.Random(0)) as kill:
        kill(
            "migration",
            "ledger",
            "relink",
            "--ledger",
            shutil.copytree(HERE / "1/ledger", tmp_path / "timed"),
        )
        for number in range(3):
            ledger = shutil.copytree(HERE / "1" / "ledger", tmp_path / str(number))
            for _ in range(2):
                kill("migration", "ledger", "relink", "--ledger", ledger)
            assert_says_what_it_said(HERE / "1", ledger)


def test_the_upgrade_takes_in_the_scans_of_files_that_are_still_there(first, tmp_path):
    """The kept ledger's files are gone, so one of its runs is pointed at a file that is there."""
    path = write_run(tmp_path / "runs" / "c.mzML", 40)
    source = f"struct_update(run.source, path := '{path}', sha256 := '{content_hash(path)}')"
    moved = f"if(run.sample_id = 'c', struct_update(run, source := {source}), run) AS run"
    for part in first.glob("records/*/*/*.parquet"):
        rows = duckdb.connect()
        rows.execute(f"CREATE TABLE t AS FROM read_parquet('{part}', hive_partitioning = false)")
        rows.execute(f"COPY (SELECT * REPLACE ({moved}) FROM t) TO '{part}'")
    flavorwatch("status", "--ledger", first)
    assert query(first, "SELECT file_name FROM scans JOIN runs USING (run_id)") == [("c.mzML",)]
    assert Ledger(first).read_run("c").scans.times_s.size == 240


def test_the_upgrade_keeps_what_people_decided_and_lets_nothing_new_ship(tmp_path):
    """In the first release, one lot lost its hold by a renaming, and a morning QC recalled one."""
    with Ledger(shutil.copytree(HERE / "1" / "decisions", tmp_path / "ledger")) as ledger:
        reasons = dict(ledger.sql("SELECT sample_id, reason FROM samples").fetchall())
        shipping = ledger.sql("SELECT sample_id FROM samples WHERE may_ship ORDER BY 1").fetchall()
    assert shipping == [("late",), ("sound",)]
    assert "the vial leaked" in reasons["late"]
    assert "smells odd" in reasons["renamed"]
    assert "before the upgrade" in reasons["evening"]
