"""Labs that number each day's files from 001."""

import pytest
from support.lab import SPECIFIED, Lab, write_run

from flavorwatch.errors import UserError

DAYS = {"mon": 0, "tue": 1440}


def sheet_of(day, folder="", level=50):
    return (
        "file,sample_id,role,linalool\n"
        f"{folder}001,std,calibration,{level}\n{folder}002,{day}-a,,\n"
        f"{folder}003,{day}-b,,\n{folder}004,check,qc,{level}\n"
    )


def run_day(lab, day, amounts):
    for number, amount in enumerate(amounts, 1):
        path = lab.folder / day / f"00{number}.mzML"
        lab.add(write_run(path, amount, minute=DAYS[day] + 20 * number))


def shipping(lab):
    return dict(
        lab.query(
            "SELECT sample_id, round(amount) FROM samples JOIN sample_compounds USING (sample_id)"
            " WHERE may_ship AND compound = 'linalool'"
        )
    )


MONDAY = {"mon-a": 30, "mon-b": 40}
BOTH = MONDAY | {"tue-a": 55, "tue-b": 58}


@pytest.fixture
def monday(tmp_path):
    lab = Lab(tmp_path, SPECIFIED)
    lab.sheet(sheet_of("mon"))
    run_day(lab, "mon", [50, 30, 40, 50])
    assert shipping(lab) == MONDAY
    return lab


def test_the_next_days_sheet_ships_nothing_on_yesterdays_runs(monday):
    said = monday.run("samples", "import", monday.write_sheet(sheet_of("tue", level=60)))
    assert "Give the folder" in said.stderr
    assert shipping(monday) == {}
    assert monday.query("SELECT DISTINCT verdict FROM checks") == [("undecided",)]


def test_a_row_with_a_folder_leaves_its_namesake_alone(monday):
    monday.sheet(sheet_of("tue", "tue/", 60))
    run_day(monday, "tue", [60, 55, 58, 60])
    assert shipping(monday) == BOTH


def test_filling_in_the_folders_undoes_a_clash(monday):
    sheet = monday.write_sheet(sheet_of("tue", level=60))
    monday.import_sheet(sheet)
    run_day(monday, "tue", [60, 55, 58, 60])
    assert shipping(monday) == {}
    sheet.write_text(sheet_of("tue", "D:\\data\\tue\\", 60))
    monday.import_sheet(sheet)
    assert shipping(monday) == BOTH


def test_a_calibrant_does_not_take_the_amount_of_its_namesake(lab):
    lab.sheet("file,role,linalool\n001,calibration,50")
    run_day(lab, "mon", [50])
    lab.inject("a", 40, minute=100)
    lab.sheet("file,role,linalool\n001,calibration,100")
    run_day(lab, "tue", [100])
    assert lab.amounts()["a"] is None
    assert lab.query("FROM compounds WHERE reason LIKE '%Check the calibrants'' flags%'")


def test_a_corrected_id_is_no_clash_once_folders_are_given(lab):
    lab.sheet("file,sample_id\nmon/001,a\ntue/001,typo")
    for day in DAYS:
        run_day(lab, day, [50])
    lab.sheet("file,sample_id\ntue/001,b")
    assert lab.releases() == {"a": "unchecked", "b": "unchecked"}


def test_a_sheet_that_swaps_two_ids_is_a_correction(monday):
    monday.sheet("file,sample_id,role\n001,std,calibration\n002,mon-b,\n003,mon-a,")
    assert shipping(monday) == {"mon-a": 40, "mon-b": 30}


def test_yesterdays_qc_does_not_stand_in_for_one_that_is_yet_to_run(monday):
    monday.sheet(
        "file,sample_id,role,linalool\ntue/001,std,calibration,50\ntue/002,late,,\n"
        "tue/003,low,qc,30\ntue/004,check,qc,50"
    )
    run_day(monday, "tue", [50, 40, 30])
    assert monday.releases()["late"] == "provisional"


def test_an_amendment_needs_the_folder_of_a_name_that_two_samples_have(lab):
    lab.sheet("file,sample_id\nmon/001,a\ntue/001,b")
    for day in DAYS:
        run_day(lab, day, [50])
    with pytest.raises(UserError, match=r"several runs.*mon.001.*tue.001"):
        lab.run("amend", "001", "--set", "brix=9", "--reason", "late")
    lab.run("amend", "tue/001", "--set", "brix=9", "--reason", "late")
    assert dict(lab.query("SELECT sample_id, sheet FROM samples")) == {"a": {}, "b": {"brix": "9"}}
