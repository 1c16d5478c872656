from dataclasses import replace

import pytest
from support.lab import INSTRUMENT, METHOD, Lab, write_run

from flavorwatch.simulate.peaks import TruePeak, alkane_ladder

LADDER = alkane_ladder(10, 15, start_s=50, step_s=20)
BY_INDEX = """
name = "by index"
[[compound]]
name = "linalool"
retention_index = 1150
quantifier_mz = 93
qualifier_mz = [121]
"""


def near(amount):
    return pytest.approx(amount, rel=0.02)


def test_amounts_follow_a_sheet_that_comes_after_the_runs(lab):
    for level in 10, 50, 100:
        lab.inject(f"c{level}", level)
    lab.inject("a", 30)
    assert lab.amounts()["a"] is None
    lab.sheet("file,role,linalool\nc10,calibration,10\nc50,calibration,50\nc100,calibration,100")
    assert lab.amounts()["a"] == near(30)


def test_each_run_uses_the_calibration_before_it(lab):
    lab.calibrate("old")
    lab.inject("a", 30)
    lab.calibrate("new", gain=2)
    lab.inject("b", 60)
    assert (lab.amounts()["a"], lab.amounts()["b"]) == (near(30), near(30))


def test_calibrants_spread_among_the_samples_make_one_calibration(lab):
    lab.inject("a", 80)
    for level in 10, 50, 100:
        lab.calibrate(levels=[level])
        lab.inject(f"after{level}", 80)
    assert lab.query("SELECT count(DISTINCT calibration_id) FROM runs") == [(1,)]
    assert lab.amounts()["a"] == near(80)


def test_one_calibrant_injected_again_keeps_the_other_levels(lab):
    lab.calibrate()
    lab.inject("a")
    lab.calibrate("again", levels=[10])
    lab.inject("b", 90)
    assert lab.amounts()["b"] == near(90)
    assert lab.query("SELECT flags FROM runs WHERE sample_id = 'b'") == [([],)]


def test_a_calibration_days_later_is_not_applied_backwards(lab):
    lab.inject("a", minute=0)
    lab.sheet("file,role,linalool\nc,calibration,50")
    lab.inject("c", minute=3000)
    assert lab.amounts()["a"] is None


def test_an_excluded_calibrant_leaves_the_curve(lab):
    lab.calibrate(levels=[10, 100])
    lab.calibrate(levels=[50], gain=1.6)
    lab.inject("a")
    assert lab.amounts()["a"] != near(50)
    lab.run("amend", "cal50", "--exclude", "--reason", "pipetting error")
    assert lab.amounts()["a"] == near(50)


def test_calibrants_measured_on_another_ion_give_no_amount(lab, tmp_path):
    lab.calibrate()
    changed = Lab(tmp_path, METHOD.replace("quantifier_mz = 71", "quantifier_mz = 121"))
    changed.inject("a", minute=100)
    assert changed.amounts()["a"] is None


def test_indices_come_from_the_ladder_acquired_before_the_run(lab):
    lab.inject("before")
    lab.inject("alkanes", peaks=LADDER)
    lab.inject("after")
    lab.sheet("file,role\nalkanes,ladder")
    indices = lab.query(
        "SELECT sample_id, retention_index FROM compounds JOIN runs USING (run_id)"
        " WHERE compound = 'linalool' AND role = 'sample' ORDER BY acquired_at"
    )
    assert indices == [("before", None), ("after", pytest.approx(1151, abs=1))]


def test_a_method_of_indices_follows_a_late_ladder_and_a_column_trim(tmp_path):
    lab = Lab(tmp_path, BY_INDEX)
    fruit = [TruePeak("linalool", 80, 1e6, spectrum={93: 100, 121: 40})]
    trimmed = replace(INSTRUMENT, stretch=-0.12)
    lab.inject("l1", peaks=LADDER)
    lab.inject("a", peaks=fruit)
    lab.inject("l2", peaks=LADDER, instrument=trimmed)
    lab.inject("b", peaks=fruit, instrument=trimmed)
    found = (
        "SELECT sample_id, c.status, round(rt_s) FROM compounds c JOIN runs USING (run_id)"
        " WHERE sample_id IN ('a', 'b') ORDER BY 1"
    )
    assert lab.query(found) == [("a", "not_measured", None), ("b", "not_measured", None)]
    assert (
        lab.run("samples", "import", lab.write_sheet("file,role\nl1,ladder\nl2,ladder")).exit_code
        == 0
    )
    assert lab.query(found) == [("a", "found", 80), ("b", "found", 70)]


def test_a_run_that_cannot_be_read_again_for_a_late_ladder_keeps_no_old_identity(tmp_path):
    lab = Lab(tmp_path, BY_INDEX)
    lab.sheet("file,role\nl1,ladder\nl2,ladder")
    lab.inject("l1", peaks=LADDER, minute=0)
    lab.inject("a", minute=40)
    status = (
        "SELECT c.status, r.flags FROM compounds c JOIN runs r USING (run_id) WHERE sample_id = 'a'"
    )
    assert lab.query(status) == [("found", [])]
    lab.add(write_run(tmp_path / "l2.mzML", peaks=LADDER, minute=20))
    assert lab.query(status) == [("not_measured", ["no_ladder"])]
