"""Dilutions and internal standards that go astray."""

import os

import pytest
import xlsxwriter
from support.bench import DAY, HEADER
from support.lab import SPECIFIED

from flavorwatch import UserError

BY_FACTOR = SPECIFIED.replace("[70]", "[70]\namount = 50").replace(
    'unit = "ug/mL"', 'unit = "ug/mL"\nresponse_factor = 1'
)


@pytest.mark.parametrize(
    "header", ["DF", "D.F.", "Dil. factor", "Diln", "Dilution (x)", "fold dilution"]
)
def test_a_dilution_is_used_under_its_usual_headers(bench, header):
    bench.day([f"{row},{2 if row == 'a,A,,' else ''}" for row in DAY], f"{HEADER},{header}")
    assert (bench.amount(), list(bench.unmet())) == (100, ["specification"])


def test_a_column_that_may_be_a_dilution_is_not_passed_over(bench):
    with pytest.raises(UserError, match="'pre-dilution step' may be a dilution"):
        bench.sheet(["a,10"], "file,pre-dilution step")


def test_a_formula_with_no_stored_value_is_refused_by_its_cell(bench):
    with xlsxwriter.Workbook(bench.folder / "day.xlsx") as book:
        book.add_worksheet("ReadMe").write(0, 0, "notes")
        sheet = book.add_worksheet("day")
        sheet.write_column(0, 0, ["file", "a", "b"])
        sheet.write(0, 1, "dilution")
        sheet.write_formula(1, 1, "=50/5", None, 10)
        sheet.write_formula(2, 1, "=50/5", None, "")
    with pytest.raises(UserError, match="cell B3: the formula =50/5 has no stored value"):
        bench("samples", "import", bench.folder / "day.xlsx")


def test_the_real_uncalculated_workbook_is_refused(bench, data):
    with pytest.raises(UserError, match=r"cell \w+: the formula =50/5"):
        bench("samples", "import", data / "worklists" / "uncalculated-formula.xlsx")


def test_a_latin_1_name_that_misses_its_row_does_not_ship_undiluted(bench):
    rows = [f"{row}," for row in DAY]
    rows[4] = "limón,A,,,10"
    bench.day(rows, f"{HEADER},dilution", without=["limón", "close"])
    bench.run(os.fsdecode("limón".encode("latin-1")), "close")
    assert bench.shipping() == set()
    assert {row["value"] for row in bench.lims()} == {""}


@pytest.mark.parametrize(
    ("share", "flags"),
    [(1, []), (0.1, ["internal_standard_weak"]), (2, ["internal_standard_strong"])],
)
def test_with_no_calibrants_an_internal_standard_is_held_against_the_qcs(bench, share, flags):
    bench.method.write_text(BY_FACTOR.replace("max = 80", "max = 8000"))
    bench.sheet(DAY[3:])
    bench.run("open")
    bench.write("a", standard=share)
    bench.run("close")
    assert bench.query("SELECT flags, may_ship FROM samples") == [(flags, not flags)]


def test_a_worklists_unused_multiplier_does_not_contradict_its_dilution(bench):
    rows = [f"{row},1,{1.5 if row.startswith('a,') else 1}" for row in DAY]
    bench.day(rows, f"{HEADER},Multiplier,Dilution")
    assert bench.amount() == pytest.approx(75, abs=2)
    assert bench.shipping() == {"A"}


def test_the_next_sheet_of_dilutions_keeps_the_last_ones(shipped):
    for rows in ["A,10", "B,1"], ["B,1", "C,1"]:
        shipped.sheet(rows, "sample_id,dilution", "prep.csv")
    assert shipped.amount() == 500


@pytest.mark.parametrize(("dilution", "flags"), [(10, []), (2, ["replicates_disagree"])])
def test_a_dilution_must_account_for_the_run_that_was_too_strong(bench, dilution, flags):
    rows = [f"{row}," for row in DAY]
    bench.day([*rows[:-1], f"a2,A,,,{dilution}", rows[-1]], f"{HEADER},dilution", a=300, a2=30)
    assert bench.query("SELECT flags FROM samples") == [(flags,)]
