import csv

import pytest
from python_calamine import CalamineWorkbook
from support.lab import METHOD, Lab
from support.wall import script_data

from flavorwatch import Ledger
from flavorwatch.web.upkeep import Board


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("pivot"), METHOD + "odor_threshold = 2\n")
    lab.calibrate("old")
    lab.qc("first", 45)
    lab.calibrate("new", levels=(10, 20, 50, 80, 100))
    lab.sheet("file,role,linalool\nunfit,calibration,60")
    lab.inject("unfit", 60, standard=0)
    lab.sheet("file,lot,supplier,Brix,unit,=x'\"\na,007,Groves,11.5,drum,1")
    lab.sheet("file,Lot,product\nb,12,lemon")
    lab.inject("a", 30)
    lab.inject("b", 0)
    lab.qc("second", 35)
    return lab


def exported(lab, path, *options):
    lab.run("export", path, *options)
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_the_sheets_columns_are_columns_of_their_own(filled, tmp_path):
    rows = exported(filled, tmp_path / "long.csv")
    a, b = sorted((r for r in rows if r["name"] == "linalool"), key=lambda r: r["sample_id"])
    assert (a["lot"], a["supplier"], a["unit"], a["sheet unit"]) == (
        "007",
        "Groves",
        "ug/mL",
        "drum",
    )
    assert (b["lot"], b["supplier"], b["product"]) == ("12", "", "lemon")
    assert "'=x'\"" in a


def test_the_wide_table_has_a_row_for_each_sample(filled, tmp_path):
    a, b = exported(filled, tmp_path / "wide.csv", "--view", "wide")
    numbers = [float(a[f"linalool {what}"]) for what in ("(ug/mL)", "area %", "odor activity")]
    assert numbers == pytest.approx([30, 100, 15], rel=0.02)
    assert (b["linalool (ug/mL)"], b["remarks"]) == ("", "linalool: not detected")
    assert exported(filled, tmp_path / "none.csv", "--view", "wide", "--since", "2030-01-01") == []
    filled.run("export", tmp_path / "all.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "all.xlsx")
    header, first, _ = book.get_sheet_by_name("wide", load_merged_cells=False).to_python()
    assert (first[header.index("lot")], first[header.index("Brix")]) == ("007", 11.5)


def test_calibrations_say_which_is_in_force_and_what_was_left_out(filled):
    with Ledger(filled.ledger) as ledger:
        ledger.drop_point("new20", "linalool", reason="a bubble")
        ledger.amend("new10", excluded=True, reason="a cracked vial")
        ledger.amend("new10", values={"vial": "7"}, reason="for the record")
    ((points, left_out),) = filled.query("SELECT points, left_out FROM calibrations WHERE in_force")
    assert points == ["new50.mzML", "new80.mzML", "new100.mzML"]
    why = dict(each.split(".mzML: ") for each in left_out)
    assert why.keys() == {"new20", "unfit", "new10"}
    assert "a bubble" in why["new20"]
    assert why["new10"].endswith("excluded the run: a cracked vial")
    assert "nonyl acetate is not detected" in why["unfit"]
    assert filled.query("SELECT count(*) FROM calibrations WHERE runs > 0") == [(2,)]


def test_the_board_charts_each_qcs_recovery(filled):
    board = Board(Ledger(filled.ledger), None)
    board.update()
    chart = script_data(board.site.index)["charts"][0]
    assert chart["title"] == "linalool recovery (%)"
    assert [each["value"] for each in chart["points"]] == pytest.approx([90, 70], rel=0.02)
    assert [each["failed"] for each in chart["points"]] == [False, True]
