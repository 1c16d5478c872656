import re
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.wall import NOON, script_data, words

from flavorwatch.analysis.result import Analysis
from flavorwatch.flags import Finding, Flag
from flavorwatch.ledger.layout import safe_name
from flavorwatch.ledger.outcomes import (
    ControlLimit,
    ControlPoint,
    Gate,
    GateName,
    Release,
    Result,
    Verdict,
)
from flavorwatch.ledger.records import (
    LimitsRecord,
    MaintenanceRecord,
    RunStatus,
    SampleRecord,
    SignalRecord,
)
from flavorwatch.method.results import Alkane
from flavorwatch.release.control import breach_in_words
from flavorwatch.release.replicates import combine_predictions
from flavorwatch.samples.sheet import Role
from flavorwatch.scoring.prediction import Driver, Prediction, PredictionStatus
from flavorwatch.web import attention
from flavorwatch.web.addresses import Page
from flavorwatch.web.rendering import digits_of, number, percent

REFUSED = {"status": RunStatus.REFUSED, "reason": "the file is cut off", "dated": False}


def test_an_empty_ledger_has_a_board(wall):
    assert "No runs yet" in wall.says()


def test_the_day_is_the_labs_and_gives_way_to_the_latest(wall):
    wall.reopen("Asia/Tokyo")
    wall.sample("evening", at=datetime(2027, 2, 28, 14, 59))
    wall.sample("night", at=datetime(2027, 2, 28, 15))
    assert "00:00 night" in wall.says()
    assert "evening" not in wall.says()
    assert "23:59 evening" in wall.says("day", "2027-02-28")
    assert 'id="not-today" class="warn" hidden' in wall.index.read_text()
    wall.now += timedelta(days=2)
    assert "Monday 1 March 2027" in wall.says()
    assert 'id="today" hidden' in wall.index.read_text()


@pytest.mark.parametrize("year", [1, 2099, 9999])
def test_a_run_with_a_wild_date_does_not_take_over_the_board(wall, year):
    wall.reopen("America/Lima")
    wall.sample("sound", at=NOON)
    run_id, _ = wall.sample("wild", at=datetime(year, 1, 1))
    assert "07:00 sound" in wall.says()
    assert "wild" in wall.says("run", run_id)


def test_a_hold_stays_and_a_refusal_goes_after_a_week(wall):
    wall.sample("L-1", Release.HELD, NOON - timedelta(days=30), reason="QC 7 failed.")
    wall.put(wall.run("broken", source=REFUSED))
    assert "Refused files broken.mzML the file is cut off" in wall.says()
    wall.now += timedelta(days=8)
    assert "0 Refused files" in wall.says()
    assert "On hold L-1 QC 7 failed." in wall.says()


def test_a_refusal_that_is_withdrawn_leaves_the_board(wall):
    run_id, run = wall.run("broken", source=REFUSED)
    wall.put((run_id, run))
    assert "1 Refused files" in wall.says()
    wall.put((run_id, replace(run, source=replace(run.source, status=RunStatus.SUPERSEDED))))
    assert "broken" not in wall.says()
    assert "Superseded" in wall.says("run", run_id)


def test_a_run_that_another_replaced_does_not_borrow_its_release(wall):
    first, _ = wall.sample("A", Release.HELD)
    wall.board.update()
    second, _ = wall.sample("A")
    assert "Not used" in wall.says("run", first)
    assert "Released" not in wall.says("run", first)
    assert "Released" in wall.says("run", second)


def test_a_run_shows_its_predictions_and_calls_a_simulated_model_so(wall):
    answer = Prediction("m", "0123ab", "liking", PredictionStatus.OK, True)
    predictions = (
        replace(answer, value=5.5, lower=4.5, upper=6.5, drivers=(Driver("nerol", -0.25),)),
        replace(answer, label="ripe", probability=0.6, plausible_labels=("green", "ripe")),
        replace(answer, status=PredictionStatus.WITHHELD, reason="Outside its domain."),
    )
    run_id, _ = wall.sample("A", run={"predictions": predictions})
    page = wall.says("run", run_id)
    for expected in "5.50 90% prediction interval: 4.50 to 6.50", "nerol -0.25", "set: green, ripe":
        assert expected in page
    assert "Withheld Outside its domain." in page
    assert "simulated model liking 5.50 ± 1.0 liking green or ripe" in wall.says()
    assert wall.page("run", run_id).stat().st_size < 10_000


@pytest.mark.parametrize("kept", [None, 0, 20, 500])
def test_a_run_whose_trace_was_lost_still_has_its_page(wall, kept):
    run_id, _ = wall.sample("A")
    trace = wall.layout.trace(run_id)
    if kept is None:
        trace.unlink()
    else:
        trace.write_bytes(trace.read_bytes()[:kept])
    assert "chromatogram is missing" in wall.says("run", run_id)


def test_charts_keep_methods_apart_and_put_a_broken_rule_first(wall):
    start = NOON - timedelta(days=5)
    for day in range(3):
        wall.qc(ControlPoint("shift", 9.0), at=start + timedelta(day), method="other")
        point = ControlPoint("shift", day, 0, 0.5, "1-3s" if day == 2 else None)
        wall.qc(point, at=start + timedelta(day, hours=-1))
    wall.put(
        ("trim", MaintenanceRecord(start + timedelta(1.5), "column trimmed")),
        ("limits", LimitsRecord("other", start, NOON, (ControlLimit("shift", 9, 0.25, 20),))),
    )
    wall.board.update()
    broken, other = script_data(wall.index)["charts"]
    assert (broken["title"], other["title"]) == ("shift, citrus", "shift, other")
    assert [(p["value"], p["rule"]) for p in broken["points"]] == [
        (0, None),
        (1, None),
        (2, "1-3s"),
    ]
    assert [(e["before"], e["work"]) for e in broken["events"]] == [(2, "column trimmed")]
    assert (broken["next"], other["next"]) == ({}, {"mean": 9, "sd": 0.25})


def test_a_simulated_lab_from_its_files_to_its_certificates(lab):
    lab.calibrate()
    lab.qc("opening")
    lab.inject("lot-1")
    lab.run("board")
    certificate = lab.ledger / "board" / Page.SAMPLE.address("lot-1")
    assert "Provisional (simulated)" in words(certificate)
    lab.qc("closing", holds=25)
    lab.run("board")
    assert "On hold (simulated) Not cleared to ship" in words(certificate)
    assert "QC: QC closing (closing.mzML) failed" in words(certificate)
    lab.run("amend", "lot-1", "--sample-id", "lot-2", "--reason", "The vial was mislabelled.")
    lab.run("board")
    assert "Withdrawn" in words(certificate)
    assert "ug/mL" not in words(certificate)
    assert lab.run("ledger", "verify").exit_code == 0


@given(st.text())
def test_any_id_has_a_short_plain_file_name_of_its_own(sample_id):
    name = safe_name(sample_id)
    assert len(name) < 60
    assert set(name) <= set("abcdefghijklmnopqrstuvwxyz0123456789-")
    assert len({safe_name(sample_id + end) for end in ("", "a", "A", "/")}) == 4


def test_numbers_keep_their_meaning():
    shown = [number(value) for value in (None, 0.0, 0.012345, 9999.7, 1234.4, -2.5e-7)]
    assert shown == ["", "0", "0.01235", "10\u202f000", "1234", "-2.500e-07"]
    assert (percent(0.9999), percent(0.6)) == ("over 99%", "60%")
    narrow = Result("m", "density", 1, False, value=0.84521, lower=0.84501, upper=0.84541)
    assert number(narrow.lower, digits_of(narrow)) == "0.845010"


def test_a_driver_says_whether_its_compound_was_high_or_low(wall):
    drivers = Driver("hexanal", -2.0, True), Driver("linalool", 1.0, False), Driver("old", 0.5)
    given = Prediction("m", "0", "liking", PredictionStatus.OK, False, value=5.0, drivers=drivers)
    run_id, _ = wall.sample("a", run={"predictions": (given,)})
    assert "hexanal high -2.0 linalool low +1.0 old +0.50" in wall.says(Page.RUN, run_id)


def test_a_ranking_is_only_a_ranking_on_every_page(wall):
    given = Prediction("m", "0", "liking", PredictionStatus.OK, False, value=5.0, ranking_only=True)
    results = (combine_predictions([given], 15),)
    run_id, _ = wall.sample("a", run={"predictions": (given,)}, results=results)
    assert "5.00 (only a ranking)" in wall.says()
    assert "5.00 only a ranking" in wall.says(Page.RUN, run_id)
    assert "5.00 only a ranking" in wall.says(Page.SAMPLE, "a")


def test_a_lot_that_a_person_has_held_for_a_week_is_only_counted(wall):
    held = (Gate(GateName.HOLD, False, "Held by the analyst: rejected."),)
    wall.sample("rejected", Release.HELD, gates=held, changed_at=wall.now)
    wall.sample("forgotten", Release.HELD, changed_at=wall.now)
    wall.now += timedelta(days=6)
    assert "On hold rejected" in wall.says()
    wall.now += timedelta(days=2)
    tiles, cases = wall.says().split("Attention")
    assert "2 On hold" in tiles
    assert "forgotten" in cases
    assert "rejected" not in cases
    assert "rejected" in words(wall.board.site.index.with_name("attention.html"))


def test_a_lot_that_may_not_ship_stays_listed(wall):
    for name in "ABC":
        wall.sample(name, Release.UNCHECKED, reason="No QC was run.")
    unmet = (Gate(GateName.SPECIFICATION, False, "citral is 12, and should be at least 20."),)
    wall.sample("weak", may_ship=False, specification=Verdict.FAIL, gates=unmet)
    wall.sample("both", Release.HELD, specification=Verdict.FAIL)
    wall.sample("good")
    wall.now += timedelta(days=400)
    tiles, cases = wall.says().split("Attention")
    assert "1 On hold 1 Out of specification 0 Needs review" in tiles
    assert "3 Unchecked" in tiles
    assert "Out of specification weak citral is 12, and should be at least 20." in cases
    assert "Unchecked C No QC was run. Unchecked B same reason Unchecked A" in cases
    assert "good" not in cases


def test_each_count_leads_to_its_full_list(wall, monkeypatch):
    monkeypatch.setattr(attention, "MOST_EXPLAINED", 30)
    held = {n: SampleRecord(Release.HELD, "", f"QC {n}.", NOON + timedelta(n)) for n in range(49)}
    wall.put(*((f"L-{n}", sample) for n, sample in held.items()))
    assert "Full lists On hold L-48 QC 48. On hold L-47" in wall.says()
    assert "29 more" in wall.says()
    assert 'href="attention.html#on-hold" class="tile bad"><b>49' in wall.index.read_text()
    listed = words(wall.folder / "attention.html")
    assert re.findall(r"L-(\d+)", listed) == [str(n) for n in reversed(held)]


def test_a_held_lot_with_a_flagged_run_shows_its_state_its_reason_and_a_link(wall):
    run_id, run = wall.run("L-1", findings=(Finding(Flag.CUT_SHORT, "It ends at 300 s."),))
    wall.put((run_id, run), ("L-1", SampleRecord(Release.HELD, reason="No sound injection.")))
    assert "It ends at 300 s. On hold Flagged" in wall.says("day", NOON.date())
    assert "On hold Flagged" in wall.says("run", run_id)
    assert "No sound injection." in wall.says("run", run_id)
    assert Page.SAMPLE.address("L-1") in wall.page("day", NOON.date()).read_text()


def test_rules_odds_and_ladders_are_in_plain_words_with_their_numbers(wall):
    point = ControlPoint("background", 3.42, 3.0, 0.1, "1-3s")
    qc = wall.qc(point)
    assert "+4.2 SD fail one QC over 3 SD from the mean (rule 1-3s)" in wall.says("run", qc)
    assert "3.420 is +4.2 SD: one QC over 3 SD from the mean" in wall.says()
    assert "is 3.42, 4.2 SD above the mean of 3," in breach_in_words(point)

    drivers = Driver("hexanal", -1.1, True), Driver("nerol", 0.2)
    ripe = Prediction("m", "0", "stage", PredictionStatus.OK, False, label="ripe", drivers=drivers)
    said = wall.says("run", wall.sample("a", run={"predictions": (ripe,)})[0])
    assert "odds of “ripe”" in said
    assert "hexanal high 3.0 times lower nerol 1.22 times higher" in said

    run_id, run = wall.run("alkanes", role=Role.LADDER)
    signal = SignalRecord(Analysis(9, 60, 600, 1, alkanes=(Alkane(9, 200), Alkane(10, 400))))
    wall.put((run_id, signal), (run_id, run))
    assert "C9 3.333 900 C10 6.667 1000" in wall.says("run", run_id)
    assert script_data(wall.page("run", run_id))["named"] == [["C9", 200], ["C10", 400]]


def test_no_page_has_a_script_or_a_style_within_it(wall):
    given = Prediction(
        "m", "0", "x", PredictionStatus.OK, False, value=1, drivers=(Driver("a", 1),)
    )
    wall.sample("A", Release.HELD, run={"predictions": (given,)})
    wall.board.update()
    pages = [path for path in wall.folder.rglob("*.html") if "samples" not in path.parts]
    assert len(pages) == 6
    for path in pages:
        assert not re.findall(r"<script>|<style| style=| on[a-z]+=", path.read_text())
