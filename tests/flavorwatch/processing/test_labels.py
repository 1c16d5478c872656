import shutil

import pytest
from support.lab import write_run

from flavorwatch.errors import UserError


def labels(lab):
    return lab.query("SELECT sample_id, role, sheet FROM runs ORDER BY acquired_at")


def test_a_run_without_a_sheet_is_a_sample_named_after_its_file(lab):
    lab.inject("007")
    lab.inject("Blank3", 0)
    assert labels(lab) == [("007", "sample", {}), ("Blank3", "blank", {})]


def test_a_late_bench_value_reaches_every_replicate(lab):
    lab.sheet("file,sample_id,lot\nr1,S1,12\nr2.D,S1,12")
    lab.inject("r1")
    lab.inject("r2")
    lab.sheet("sample_id,Brix\ns1,11.5")
    assert labels(lab) == [("S1", "sample", {"Brix": "11.5", "lot": "12"})] * 2


def test_the_sheet_saved_last_holds_whichever_is_imported_last(lab):
    lab.inject("a")
    old, new = lab.write_sheet("file,brix,lot\na,5,1"), lab.write_sheet("file,Brix\na,6")
    lab.run("samples", "import", new)
    assert "overruled" in lab.run("samples", "import", old).stderr
    assert labels(lab) == [("a", "sample", {"Brix": "6", "lot": "1"})]


def test_an_emptied_cell_clears_only_what_the_same_sheet_gave(lab):
    lab.inject("a")
    sheet = lab.write_sheet("file,role,brix\na,qc,5")
    lab.import_sheet(sheet)
    assert "another sheet" in lab.run("samples", "import", lab.write_sheet("file,brix\na,")).stderr
    assert labels(lab) == [("a", "qc", {"brix": "5"})]
    sheet.write_text("file,role,brix\na,,\n")
    lab.import_sheet(sheet)
    assert labels(lab) == [("a", "sample", {})]


def test_a_sheet_imported_twice_is_recorded_once(lab):
    sheet = lab.write_sheet("file,brix\na,5")
    lab.import_sheet(sheet)
    lab.import_sheet(sheet)
    assert lab.query("SELECT count(*) FROM history") == [(1,)]


def test_a_name_that_comes_round_again_is_not_a_replicate(lab):
    for day in 0, 1:
        lab.add(write_run(lab.folder / f"day{day}" / "001.mzML", minute=day * 1440))
    assert lab.releases().keys() == {"001 2027-03-01 08:00:00", "001 2027-03-02 08:00:00"}


def test_a_row_that_fits_two_injections_holds_them_until_folders_are_given(lab):
    lab.sheet("file,sample_id\n001,monday")
    for day in 0, 1:
        lab.add(write_run(lab.folder / f"day{day}" / "001.mzML", minute=day * 1440))
    assert lab.query("SELECT DISTINCT flags FROM runs") == [(["ambiguous_name"],)]
    assert lab.releases() == {"monday": "held"}
    lab.sheet("file,sample_id\nday0/001,monday\nday1\\001,tuesday")
    assert lab.releases() == {"monday": "unchecked", "tuesday": "unchecked"}


def test_a_copy_is_one_run_and_a_sheet_may_name_either_file(lab):
    original = lab.write("a")
    lab.add(original)
    lab.add(shutil.copy(original, original.with_name("renamed.mzML")))
    lab.sheet("file,sample_id\nrenamed,S9")
    assert lab.query("SELECT file_name, sample_id FROM runs") == [("a.mzML", "S9")]
    assert lab.query("SELECT count(*) FROM files") == [(2,)]


def test_swapped_vials_take_each_others_sheet_values(lab):
    lab.sheet("file,sample_id,brix\nr1,A,5\nr2,B,9")
    lab.inject("r1")
    lab.inject("r2")
    lab.run("amend", "r1.mzML", "--sample-id", "B", "--reason", "vials swapped")
    lab.run("amend", "r2.mzML", "--sample-id", "A", "--reason", "vials swapped")
    assert labels(lab) == [("B", "sample", {"brix": "9"}), ("A", "sample", {"brix": "5"})]
    assert lab.query("SELECT DISTINCT why FROM history WHERE kind = 'amendment'") == [
        ("vials swapped",)
    ]


def test_an_amendment_outranks_a_later_sheet(lab):
    lab.inject("a")
    lab.run("amend", "a", "--set", "Brix=7", "--role", "QC", "--reason", "misread")
    lab.sheet("file,role,brix\na,sample,5")
    assert labels(lab) == [("a", "qc", {"Brix": "7"})]
    assert lab.releases() == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nobody", "--hold", "--reason", "x"], "No run, file or sample"),
        (["a", "--hold", "--reason", " "], "--reason is empty"),
        (["a", "--hold", "--release", "--reason", "x"], "Give either"),
        (["a", "--set", "brix", "--reason", "x"], "names no column"),
    ],
)
def test_a_wrong_amendment_changes_nothing(lab, arguments, message):
    lab.inject("a")
    before = lab.query("SELECT count(*) FROM history")
    with pytest.raises(UserError, match=message):
        lab.run("amend", *arguments)
    assert lab.query("SELECT count(*) FROM history") == before


@pytest.mark.parametrize(
    ("header", "assignment", "expected"),
    [
        ("Dil.", "dilution=10", {"dilution": "10"}),
        ("linalool (mg/L)", "linalool=10", {"linalool": "10"}),
        ("acid (g/L)", "acid (mM)=10", {"acid (g/L)": "5", "acid (mM)": "10"}),
    ],
)
def test_a_correction_replaces_a_column_however_it_is_headed(lab, header, assignment, expected):
    lab.sheet(f"file,role,{header}\na,qc,5")
    lab.inject("a")
    lab.run("amend", "a", "--set", assignment, "--reason", "misread")
    assert labels(lab) == [("a", "qc", expected)]


def test_an_amended_id_is_spelt_as_in_the_sheet(lab):
    lab.sheet("file,sample_id\nr1,J-1\nr2,J-2")
    lab.inject("r1")
    lab.inject("r2")
    lab.run("amend", "r2", "--sample-id", "j-1", "--reason", "the same vial twice")
    assert lab.query("SELECT sample_id, replicates FROM samples") == [("J-1", 2)]
