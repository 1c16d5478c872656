import csv
import json
import os
import re
from importlib.resources import files

import duckdb
import pytest
from python_calamine import CalamineWorkbook
from support.lab import Lab

from flavorwatch import Ledger
from flavorwatch.errors import UserError

NAMES = ["007", "=1+1", "{=A1}"]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("export"))
    lab.calibrate()
    for name in NAMES:
        lab.inject(name, 30)
    lab.qc("close")
    return lab


def read_csv(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_csv_has_the_report_and_no_formula(filled, tmp_path):
    filled.run("export", tmp_path / "out.csv")
    rows = [row for row in read_csv(tmp_path / "out.csv") if row["name"] == "linalool"]
    assert sorted(row["sample_id"] for row in rows) == ["'=1+1", "007", "{=A1}"]
    assert [float(row["value"]) for row in rows] == pytest.approx([30] * 3, rel=0.02)


def test_excel_keeps_ids_as_text(filled, tmp_path):
    filled.run("export", tmp_path / "out.xlsx")
    rows = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_name("samples", load_merged_cells=False)
        .to_python()
    )
    assert sorted(row[0] for row in rows[1:]) == NAMES


def test_a_duckdb_export_stands_alone_with_its_comments(filled, tmp_path):
    filled.run("export", tmp_path / "out.duckdb")
    with duckdb.connect(tmp_path / "out.duckdb", read_only=True) as client:
        assert client.sql("FROM duckdb_views() WHERE NOT internal").fetchall() == []
        assert client.sql("FROM peaks ORDER BY ALL").fetchall() == filled.query(
            "FROM peaks ORDER BY ALL"
        )
        assert (
            client.sql("FROM duckdb_columns() WHERE NOT internal AND comment IS NULL").fetchall()
            == []
        )


def test_mzqc_has_each_runs_metrics_in_the_vocabularys_own_words(filled, tmp_path):
    filled.run("export", tmp_path / "out.mzQC")
    text = (tmp_path / "out.mzQC").read_text()
    qualities = json.loads(text)["mzQC"]["runQualities"]
    assert len(qualities) == 7
    assert [metric["value"] for metric in qualities[0]["qualityMetrics"]] == [
        240,
        119.5,
        [40, 159.5],
        2,
        2,
    ]
    vocabulary = (files("pyopenms") / "share/OpenMS/CV/psi-ms.obo").read_text(encoding="utf-8")
    terms = set(re.findall(r'"accession": "(MS:\d+)",\s+"name": "(.+?)"', text))
    assert len(terms) == 8
    assert all(f"id: {accession}\nname: {name}\n" in vocabulary for accession, name in terms)


def test_since_and_query_choose_the_rows(filled, tmp_path):
    filled.run(
        "export", tmp_path / "a.parquet", "--view", "compounds", "--since", "2027-03-01T10:00Z"
    )
    assert duckdb.sql(f"SELECT count(DISTINCT run_id) FROM '{tmp_path}/a.parquet'").fetchall() == [
        (1,)
    ]
    filled.run("export", tmp_path / "b.csv", "--query", "SELECT -1 AS n, [1, 2] AS list;")
    assert read_csv(tmp_path / "b.csv") == [{"n": "-1", "list": "[1,2]"}]


def test_an_export_that_since_leaves_empty_says_so(lab, tmp_path):
    lab.inject("old", 30)
    (junk := tmp_path / "junk.mzML").write_text("junk")
    os.utime(junk, (2e9, 2e9))
    lab.run("process", junk)
    assert "no results" in lab.run("export", tmp_path / "a.csv", "--since", "2030-01-01").output
    assert "no results" not in lab.run("export", tmp_path / "b.csv", "--since", "2027-01-01").output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["out.txt"], "not a kind of export"),
        (["out.csv", "--view", "nope"], "no view 'nope'"),
        (["out.csv", "--view", "runs", "--view", "peaks"], "holds one view"),
        (["out.xlsx", "--query", "FROM range(2000000)"], "more rows than Excel"),
        (["kept.csv"], "exists already"),
    ],
)
def test_a_wrong_export_writes_nothing(filled, tmp_path, arguments, message):
    (tmp_path / "kept.csv").write_text("mine")
    with pytest.raises(UserError, match=message):
        filled.run("export", tmp_path / arguments[0], *arguments[1:])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_lims_gets_numbers_on_release_and_a_correction_on_a_hold(lab, tmp_path):
    def drop():
        rows = read_csv(Ledger(lab.ledger).drop_for_lims(tmp_path))
        return [(r["sample_id"], r["release"], r["correction"], r["name"]) for r in rows]

    lab.calibrate()
    lab.qc("open")
    lab.inject("a")
    assert drop() == [("a", "provisional", "false", "")]
    lab.qc("close")
    assert drop() == [("a", "released", "false", name) for name in ("linalool", "nonyl acetate")]
    assert Ledger(lab.ledger).drop_for_lims(tmp_path) is None
    lab.qc("second", 20)
    assert drop() == [("a", "held", "true", "")]
    lab.run("amend", "a", "--sample-id", "b", "--reason", "mislabelled")
    assert drop() == [("a", "withdrawn", "true", ""), ("b", "held", "false", "")]
