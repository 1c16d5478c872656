"""The queries in docs/sql.md, run on a simulated lab's ledger."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import duckdb
import pytest
from support.lab import METHOD, Lab
from support.models import liking_bundle
from support.records import compact_fully

from flavorwatch.ledger import compaction
from flavorwatch.processing.arrival import Arrival, Refusal
from flavorwatch.simulate.lemon import HEXADECANE, LINALOOL, STANDARD
from flavorwatch.simulate.peaks import alkane_ladder

MANUAL = (Path(__file__).parents[3] / "docs" / "sql.md").read_text()
*QUERIES, ACROSS_INSTRUMENTS = re.findall(r"```sql\n([^`]+)```", MANUAL)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    method = METHOD + '[[specification]]\ncompound = "linalool"\nmin = 30\n'
    lab = Lab(folder, method, (liking_bundle(folder / "model"),))
    lab.calibrate()
    lab.sheet("file,lot,customer\nS-17,123,Acme\nS-18,124,")
    lab.sheet("sample_id,liking\nS-17,24\nS-18,11")
    lab.sheet("file,role\nalkanes,ladder")
    lab.inject("S-17", peaks=[LINALOOL, STANDARD, HEXADECANE])
    lab.qc("good")
    lab.run("amend", "cal50", "--exclude", "--reason", "a cracked vial")
    lab.run("reference", "set", "good")
    lab.run("accept", "S-17", "--at", HEXADECANE.rt_s, "--reason", "harmless")
    # Some rows come from the flat tables, some from a merged file, and the rest from commits.
    with patch.object(compaction, "MOST_RECORDS", 1):
        compact_fully(lab.writer.layout)
    lab.inject("alkanes", peaks=alkane_ladder(10, 15, start_s=50, step_s=20))
    lab.run("maintenance", "column trimmed")
    lab.inject("S-18", 20)
    with patch.object(
        compaction,
        "_is_due",
        lambda parts, _: parts[0].path.parent.name != "warm" if parts else False,
    ):
        compact_fully(lab.writer.layout)
    lab.qc("bad", 20)
    lab.writer.record(
        [Arrival(folder / "x.raw", None, None, lab.processing, Refusal("no"))], "", ""
    )
    return lab


@pytest.mark.parametrize("query", QUERIES)
def test_each_query_gives_rows(filled, query):
    assert filled.query(query)


def test_one_query_spans_two_instruments(filled, tmp_path, monkeypatch):
    other = Lab(tmp_path)
    other.inject("a")
    monkeypatch.chdir(tmp_path)
    Path("gcms1").symlink_to(filled.ledger)
    Path("gcms2").symlink_to(other.ledger)
    expected = [("gcms1", "held", 1), ("gcms1", "released", 1), ("gcms2", "unchecked", 1)]
    assert sorted(duckdb.connect().execute(ACROSS_INSTRUMENTS).fetchall()) == expected
    printed = other.run("sql", ACROSS_INSTRUMENTS, "--format", "json").output
    assert sorted(tuple(row.values()) for row in json.loads(printed)) == expected


def test_every_view_is_listed(filled):
    assert [view for (view,) in filled.query("SHOW TABLES") if f"| `{view}` |" not in MANUAL] == []


EVERY_ROW = """
import duckdb, json, sys
client = duckdb.connect(sys.argv[1], read_only=True)
queries = [f"FROM {view}" for (view,) in client.execute("SHOW TABLES").fetchall()]
queries += ["SELECT seq, kind, who FROM history", *sys.argv[2:]]
rows = {query: sorted(map(repr, client.execute(query).fetchall())) for query in queries}
print(json.dumps([duckdb.__version__, rows]))
"""


@pytest.mark.parametrize("version", ["1.4.0" if sys.version_info < (3, 14) else "1.4.2", "1.5.6"])
def test_an_older_client_gets_the_same_rows_from_every_view(filled, version):
    if not (client := Path(sys.prefix, "clients", version)).is_dir():
        pytest.skip(f"needs DuckDB {version}, which scripts/test installs")
    command = [sys.executable, "-c", EVERY_ROW, filled.ledger / "ledger.duckdb", *QUERIES[1:]]
    (theirs, old), (_, new) = (
        json.loads(subprocess.check_output(command, env=os.environ | more, timeout=120))
        for more in ({"PYTHONPATH": str(client)}, {})
    )
    assert (theirs, old) == (version, new)
    assert all(new.values())
