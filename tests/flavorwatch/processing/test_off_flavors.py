"""The screen as people meet it, through the commands."""

import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.lab import Lab
from support.ledgers import copy_ledger
from support.lemon import GOOD, LemonLab
from support.mock_alerts import alert_server
from support.wall import words

from flavorwatch import Ledger, UserError
from flavorwatch.daemon.alerts import Alerts
from flavorwatch.ledger.screens import gold_standards
from flavorwatch.ledger.store import Store
from flavorwatch.libraries.msp import read_library
from flavorwatch.method.loading import parse_method
from flavorwatch.processing.arrival import Purpose
from flavorwatch.processing.screening import against_references, past_runs, upkeep
from flavorwatch.processing.screening.warm_up import warm_screens
from flavorwatch.simulate.lemon import GUAIACOL, HEXADECANE, INSTRUMENT, OIL, TERPENES, method_text
from flavorwatch.simulate.peaks import alkane_ladder

WHY = "--reason", "tested"


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    lab = LemonLab(tmp_path_factory.mktemp("day"))
    lab.calibrate()
    lab.close("opening")
    lots = dict.fromkeys((*GOOD, "sound"), ()) | {"cut": [HEXADECANE], "smoky": [GUAIACOL]}
    lab.sheet("file,sample_id\n" + "\n".join(f"{name},{name}" for name in lots))
    for name, added in lots.items():
        lab.add(lab.oil(name, *added))
    lab.close()
    lab.writer.store.close()
    return lab


def copy_of(earlier, folder):
    copy_ledger(earlier.ledger, folder / "ledger")
    lab = LemonLab(folder)
    for _ in range(20):
        next(lab._minutes), next(lab._sheets)
    return lab


@pytest.fixture
def unscreened(day, tmp_path):
    """A day on which six good lots, a sound one and two bad ones all met their specification."""
    return copy_of(day, tmp_path)


@pytest.fixture(scope="module")
def screened(day, tmp_path_factory):
    """The same day with its references set, for tests that change nothing."""
    lab = copy_of(day, tmp_path_factory.mktemp("screened"))
    assert lab.run("reference", "set", *GOOD).exit_code == 0
    return lab


@pytest.fixture
def lab(screened, tmp_path):
    return copy_of(screened, tmp_path)


@pytest.fixture(scope="module")
def shared(screened, tmp_path_factory):
    """One copy for all the tests that look only at lots of their own."""
    return copy_of(screened, tmp_path_factory.mktemp("shared"))


def test_with_no_references_a_cut_oil_is_remarked_on_and_sound_lots_are_not(day):
    reasons = dict(day.query("SELECT sample_id, reason FROM samples WHERE may_ship"))
    assert [key for key, reason in reasons.items() if "unnamed" in reason] == ["cut"]
    assert "in one peak at 14" in reasons["cut"]
    assert day.query(
        "SELECT compound, unexpected, library_name, match, height > 0, area > 0,"
        " len(mz) = len(counts) FROM components JOIN runs USING (run_id)"
        " WHERE sample_id = 'sound' ORDER BY rt_s"
    ) == [
        (each.name, False, None, None, True, True, True)
        for each in sorted(OIL, key=lambda each: each.rt_s)
    ]


@pytest.mark.parametrize("which", ["largest", "sum"])
def test_a_specification_limits_the_unnamed_peaks(tmp_path, which):
    lab = LemonLab(tmp_path, f'\n[[specification]]\nunnamed = "{which}"\nmax = 4\n')
    lab.calibrate()
    halves = (replace(HEXADECANE, height=3.2e5, rt_s=rt_s) for rt_s in (141, 152))
    hexane = replace(
        HEXADECANE, rt_s=43.5, width_s=2, height=2e7, spectrum={57: 100, 43: 80, 86: 15}
    )
    for name, added in ("sound", [hexane]), ("cut", [hexane, HEXADECANE]), ("twice", halves):
        lab.make(name, *added)
    lab.close()
    assert lab.shipping() == ({"sound", "twice"} if which == "largest" else {"sound"})
    ((reason,),) = lab.query("SELECT reason FROM samples WHERE sample_id = 'cut'")
    assert "unnamed" in reason
    assert "should be at most 4" in reason


def test_references_stop_a_cut_oil_and_a_hidden_taint_until_they_are_withdrawn(unscreened):
    lab = unscreened
    assert {"cut", "smoky"} <= lab.shipping()
    said = lab.run("reference", "set", *GOOD, "--who", "reviewer").output
    assert "6 references" in said
    assert lab.shipping() == {*GOOD, "sound"}
    assert "m/z 109" in lab.gate("smoky")
    found = lab.query(
        "SELECT sample_id, rt_s, base_mz, size_percent FROM components JOIN runs USING (run_id)"
        " WHERE unexpected ORDER BY 1"
    )
    assert found == [
        ("cut", pytest.approx(147, abs=1), 57, pytest.approx(60, rel=0.1)),
        ("smoky", pytest.approx(95.6, abs=1), 109, pytest.approx(4, rel=0.3)),
    ]
    assert all(name in lab.run("reference", "list").output for name in GOOD)
    lab.run("reference", "withdraw", *WHY)
    assert not lab.stopped()
    assert not lab.query("FROM components WHERE unexpected")
    history = "SELECT who LIKE 'reviewer%', why FROM history WHERE kind = 'reference' ORDER BY seq"
    assert lab.query(history) == [(True, "these are good lots"), (False, "tested")]


def test_a_taint_is_named_exported_compared_and_traced_back(lab, tmp_path):
    lab.make("smokier", replace(GUAIACOL, height=3 * GUAIACOL.height))
    lab.run("library", "add", lab.library(GUAIACOL, HEXADECANE, *TERPENES))
    assert "perhaps guaiacol, match" in lab.gate("smoky")
    shown = lab.run("components", "smoky", "--unexpected", "--msp", tmp_path / "out.msp").output
    assert "guaiacol" in shown
    (entry,) = read_library(tmp_path / "out.msp")
    assert sorted(entry.ions, key=entry.ions.get)[-3:] == [81, 124, 109]
    assert "guaiacol" in lab.run("explain", "smoky").output.partition("Unexpected")[2]
    with Ledger(lab.ledger) as ledger:
        for found in ledger.look_back("smoky", 96), ledger.look_back(compound="90-05-1"):
            first, second = found.lots
            assert (first.sample_id, second.sample_id, found.searched) == ("smoky", "smokier", 10)
            assert second.size_percent == pytest.approx(3 * first.size_percent, rel=0.25)
        (sound,), (cut,) = ledger.compare("sound"), ledger.compare("cut")
        assert cut.similarity < cut.similarity_range[0]
        assert sound.similarity > cut.similarity
        assert [(d.difference, d.library_name) for d in cut.differences] == [("new", "hexadecane")]
        assert ledger.compare("good-1")[0].references == 5
    assert "hexadecane" in lab.run("compare", "cut").output
    assert "Found in 1 of 10" in lab.run("look-back", "--compound", "hexadecane").output
    assert lab.run("ledger", "backup", tmp_path / "copy").exit_code == 0
    next(lab.ledger.glob("libraries/*/*")).write_text("altered")
    assert lab.run("ledger", "verify").exit_code == 1
    lab.run("library", "withdraw", "library.msp")
    assert not lab.query("FROM components WHERE library_name NOTNULL")


def test_a_late_ladder_gives_indices_that_rule_a_name_out(lab, tmp_path):
    (tmp_path / "indices.csv").write_text("name,RI\nguaiacol,1400\n")
    lab.run("library", "add", lab.library(GUAIACOL), "--indices", tmp_path / "indices.csv")
    lab.sheet("file,role\nladder,ladder")
    lab.inject("ladder", minute=-60, peaks=alkane_ladder(8, 13, start_s=50, step_s=20))
    unexpected = "SELECT retention_index, library_name FROM components WHERE base_mz = 109"
    assert lab.query(f"{unexpected} AND unexpected") == [(pytest.approx(1030, abs=8), None)]
    assert "wrong index" in lab.run("components", "smoky", "--at", 96).output


def test_an_acceptance_is_for_one_lot_or_for_good_and_up_to_a_size(lab):
    lab.make("again", GUAIACOL)
    lab.make("far-more", replace(GUAIACOL, height=10 * GUAIACOL.height))
    bad = {"cut", "smoky", "again", "far-more"}
    lab.run("accept", "smoky", "--at", 96, *WHY, "--who", "reviewer")
    assert lab.stopped() == bad - {"smoky"}
    ((reason,),) = lab.query("SELECT reason FROM samples WHERE may_ship AND sample_id = 'smoky'")
    assert "accepted by reviewer" in reason
    lab.run("accept", "smoky", "--at", 96, "--for-good", *WHY)
    lab.make("later", GUAIACOL)
    assert lab.stopped() == {"cut", "far-more"}
    lab.run("accept", "smoky", "--at", 96, "--withdraw", *WHY)
    assert lab.stopped() == bad | {"later"}
    assert lab.query("SELECT count(*) FROM history WHERE kind = 'acceptance'") == [(4,)]
    assert not lab.query("FROM acceptances")


def test_a_lots_acceptance_does_not_follow_its_run_to_another_lot(lab):
    lab.run("accept", "smoky", "--at", 96, *WHY)
    lab.run("amend", "smoky", "--sample-id", "other", *WHY)
    assert lab.stopped() == {"cut", "other"}


def test_a_clean_replicate_does_not_unsay_a_taint_unless_its_run_is_excluded(lab):
    lab.make("second", sample_id="smoky")
    lab.close("last")
    assert "smoky" not in lab.shipping()
    lab.run("amend", "smoky.mzML", "--exclude", *WHY)
    assert "smoky" in lab.shipping()


def test_a_run_that_ends_before_the_references_last_peak_is_not_screened(shared):
    shared.inject("short", peaks=OIL, instrument=replace(INSTRUMENT, end_s=125))
    assert "has not been screened: it spans only" in shared.gate("short")


def test_a_run_that_was_not_scanned_for_light_ions_is_not_screened(shared):
    shared.inject("heavy", peaks=OIL, instrument=replace(INSTRUMENT, scan_range_mz=(50, 500)))
    assert "from m/z 50, and the references from 35. Inject it again" in shared.gate("heavy")


def test_a_calibrant_may_be_a_reference_and_a_blank_may_not(unscreened):
    lab = unscreened
    lab.sheet("file,role,linalool\nmix,calibration,50")
    lab.add(lab.oil("mix", minute=9000))
    said = lab.run("reference", "set", *GOOD, "mix.mzML").output
    assert "7 references" in said
    assert "left out" not in said
    lab.run("amend", "mix.mzML", "--role", "blank", *WHY)
    with pytest.raises(UserError, match=r"it is a blank\. That leaves no reference"):
        lab.run("reference", "set", "mix.mzML")


def test_a_flagged_run_still_shows_its_taint(shared):
    shared.make("flagged", GUAIACOL, oil=OIL[1:])
    assert "m/z 109" in shared.gate("flagged")


def test_in_a_ledger_of_format_1_a_lot_whose_file_is_gone_cannot_pass_the_screen(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "formats/1/ledger", tmp_path / "ledger")
    lab = Lab(tmp_path)
    with pytest.raises(UserError, match="not been resolved"):
        lab.run("reference", "set", "a")
    lab.inject("good", minute=5000)
    lab.run("reference", "set", "good")
    gates = dict(lab.query("SELECT sample_id, reason FROM gates WHERE gate = 'screen' AND NOT met"))
    assert gates.keys() == lab.releases().keys() - {"good"}
    assert "its file are gone" in gates["a"]


def test_the_extract_with_a_tall_unnamed_peak_is_remarked_on(data, tmp_path):
    folder, lab = (
        data / "runs" / "sequence",
        Lab(tmp_path, (data / "runs/sequence/method.toml").read_text()),
    )
    lab.import_sheet(folder / "samples.csv")
    for number in 14, 18:
        lab.add(folder / f"2202230{number}.mzML.gz")
    reasons = dict(lab.query("SELECT sample_id, reason FROM samples"))
    assert "in one peak at 445." in reasons["extract-18"]
    assert "unnamed" not in reasons["extract-14"]


def test_a_missing_component_is_reported_and_stops_nothing(shared):
    shared.make("thin", oil=[each for each in OIL if each.name != "neral"])
    assert "missing, at 10" in shared.gate("thin")
    assert "thin" not in shared.stopped()
    found = "SELECT difference, rt_s FROM deviations JOIN runs USING (run_id) WHERE sample_id = ?"
    assert shared.query(found, "thin") == [("missing", pytest.approx(107, abs=1))]


@pytest.mark.parametrize(
    "mishap", [["--exclude"], ["--sample-id", "mixed-up"], ["--role", "calibration"]]
)
def test_a_reference_that_is_excluded_or_relabelled_stops_counting(lab, mishap):
    lab.make("again", GUAIACOL)
    said = lab.run("reference", "set", *GOOD, "smoky").output
    assert "smoky.mzML differs from the other references" in said
    assert lab.stopped() == {"cut"}
    lab.run("amend", "smoky", *mishap, *WHY)
    assert "again" in lab.stopped()
    assert len(lab.query("FROM reference_lots WHERE left_out NOTNULL")) == 1


def test_too_few_references_are_said_to_be_and_none_at_all_stop_every_lot(unscreened):
    lab = unscreened
    assert "too few" in lab.run("reference", "set", "good-1").output
    assert "Too few" in lab.gate("sound")
    assert lab.stopped() == {"cut", "smoky"}
    lab.run("amend", "good-1", "--exclude", *WHY)
    assert not lab.shipping()


def test_each_product_has_its_own_references(unscreened):
    lab = unscreened
    lab.make("smoked-1", GUAIACOL, product="Smoked lemon")
    lab.run("reference", "set", *GOOD, "--product", "lemon")
    lab.run("reference", "set", "smoked-1", "--product", "smoked  LEMON")
    for product in "lemon", "smoked lemon", "lime":
        lab.make(product, GUAIACOL, product=product)
    assert lab.stopped() == {"lemon", "lime", "sound", "cut", "smoky"}
    assert "names no product" in lab.gate("sound")
    lab.run("amend", "sound", "--set", "product=Lemon", *WHY)
    assert "sound" in lab.shipping()
    with pytest.raises(UserError, match="Did you mean 'Lemon'"):
        lab.run("reference", "set", "sound", "--product", "lemn")


def test_a_product_goes_without_references_only_if_the_method_names_it(unscreened):
    lab = unscreened
    lab.run("reference", "set", *GOOD, "--product", "lemon")
    for name, product in ("smoky", "lemn"), ("sound", "Lime"):
        lab.run("amend", name, "--set", f"product={product}", *WHY)
    assert not {"smoky", "sound"} & lab.shipping()
    assert "none for 'lemn'. Correct the sheet" in lab.gate("smoky")
    with lab.writer.change("test", "the method was loaded") as change:
        change.adopt(parse_method('products = ["lemon", "lime"]\n' + method_text(), "method"))
    assert {"smoky", "sound"} & lab.shipping() == {"sound"}
    assert "none for 'Lime'" in lab.gate("sound")


def test_a_daemon_learns_each_set_of_references_ahead_only_once(lab, monkeypatch):
    learnt, warmed = [], set()
    monkeypatch.setattr(against_references, "learnt", lambda _, gold: learnt.append(gold.basis))
    for _ in range(2):
        with lab.writer.store.reading() as state:
            warm_screens(state, warmed)
    assert len(learnt) == 1


def test_a_limit_narrows_the_screen(unscreened):
    unscreened.run("reference", "set", *GOOD, "--limit", 20)
    assert unscreened.stopped() == {"cut"}


def test_old_lots_are_screened_only_on_request_or_before_a_new_verdict(unscreened, monkeypatch):
    lab = unscreened
    monkeypatch.setattr(past_runs, "FEWEST_RECENT", 1)
    lab.run("amend", "smoky", "--hold", *WHY)
    lab.make("recent", GUAIACOL, minute=100 * 24 * 60)
    assert "9 older runs are screened only if" in lab.run("reference", "set", *GOOD).output
    assert lab.stopped() == {"recent"}
    assert "cut" in lab.shipping()
    assert "not screened" in lab.gate("cut")

    lab.run("amend", "smoky", "--release", *WHY)
    assert lab.stopped() == {"recent", "smoky"}
    lab.run("reference", "set", *GOOD, "--since", "2027-01-01")
    assert lab.stopped() == {"recent", "smoky", "cut"}
    assert "no longer stops" in lab.run("reference", "set", *GOOD, "--limit", 20).output
    assert lab.stopped() == {"cut"}


def test_references_come_into_force_in_one_commit_with_the_verdicts_on_past_lots(
    unscreened, monkeypatch
):
    lab, commit = unscreened, Store.commit
    monkeypatch.setattr(upkeep, "SCREENS_A_COMMIT", 1)

    def commit_and_die(store, state):
        commit(store, state)
        if gold_standards(state):
            raise SystemExit(137)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "commit", commit_and_die)
        assert lab.run("reference", "set", *GOOD).exit_code == 137
    assert lab.shipping() == {*GOOD, "sound"}
    assert not lab.query("FROM screens WHERE status = 'no_references'")
    lab.run("library", "add", lab.library(HEXADECANE))
    assert "perhaps hexadecane" in lab.gate("cut")


def test_a_revised_method_keeps_its_references(shared):
    revised = LemonLab(
        shared.folder, '\n[[compound]]\nname = "C16"\nrt_s = 147\nquantifier_mz = 57\n'
    )
    revised.add(shared.oil("next", HEXADECANE))
    assert "(m/z 57; C16)" in shared.gate("next")


def test_references_follow_their_runs_to_a_method_of_another_name(lab):
    (method := lab.folder / "renamed.toml").write_text(method_text().replace('"lemon"', '"citron"'))
    lab.run("reprocess", *GOOD, "smoky", "--method", method)
    assert lab.query("SELECT DISTINCT method, left_out FROM reference_lots") == [("citron", None)]
    assert lab.stopped() == {"cut", "smoky"}


def test_a_blank_before_a_lot_excuses_only_a_small_peak_and_the_gate_says_so(lab):
    trace = replace(HEXADECANE, height=2e4)
    lab.make("vial", trace, minute=600)
    lab.make("tainted", GUAIACOL, minute=610)
    lab.sheet("file,role\nbefore,blank\nafter,blank")
    lab.inject("after", minute=620, peaks=[trace])
    assert "vial" in lab.stopped()
    lab.inject("before", minute=580, peaks=[trace, replace(GUAIACOL, height=2e4)])
    assert lab.stopped() == {"cut", "smoky", "tainted"}
    assert re.search(r"a blank holds them too: [\d.]+% at 14\d.\d s \(m/z 57\)", lab.gate("vial"))


def test_a_lot_ships_only_once_it_has_been_screened(lab):
    lab.sheet("file,sample_id\nlate,late")
    arrival = lab.arrival(path := lab.oil("late"))
    lab.writer.record([replace(arrival, outcome=replace(arrival.outcome, components=None))], "", "")
    lab.close("last")
    assert "yet to be resolved" in lab.gate("late")
    kept = path.rename(path.with_name("copy"))
    lab.writer.layout.scans(arrival.run_id).unlink()
    lab.run("retry")
    assert "scans and its file are gone" in lab.gate("late")
    assert "late" not in lab.shipping()
    assert "late.mzML" in lab.run("look-back", "cut", "--at", 147).output
    lab.run("process", kept.rename(path))
    assert "late" in lab.shipping()


def test_an_alert_lasts_until_the_component_is_accepted(shared):
    with alert_server() as server:
        alerts = Alerts(shared.writer.layout, [server.url])
        shared.make("new", GUAIACOL)
        shared.make("fine")
        alerts.update({})
        shared.close("after-the-alert")
        alerts.update({})
        shared.run("accept", "new", "--at", 96, *WHY)
        alerts.update({})
    (failure, first), (success, _) = server.alerts
    assert (failure, success) == ("failure", "success")
    assert "new.mzML holds an unexpected component" in first
    assert "fine" not in first


def test_the_order_of_arrival_does_not_matter(day, lab, tmp_path):
    lab.run("library", "add", library := lab.library(GUAIACOL))
    other = LemonLab(tmp_path / "other")
    other.run("library", "add", library)
    first = [day.folder / "runs" / f"{name}.mzML" for name in GOOD]
    for path in first:
        other.add(path)
    other.run("reference", "set", *GOOD)
    rest = sorted({*day.folder.glob("*.csv"), *day.folder.glob("runs/*")} - {*first})
    for path in random.Random(0).sample(rest, len(rest)):
        (other.import_sheet if path.suffix == ".csv" else other.add)(path)
    again = replace(other.arrival(day.folder / "runs/smoky.mzML"), purpose=Purpose.READ_AGAIN)
    other.writer.record([again], "", "")
    for view in "components", "screens", "deviations", "reference_lots", "gates":
        assert other.query(f"FROM {view} ORDER BY ALL") == lab.query(f"FROM {view} ORDER BY ALL")


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        (["reference", "set", "good-1", "nobody"], "No run, file or sample is called 'nobody'"),
        (["reference", "set", "good-1", "--limit", "nan"], "above 0"),
        (["reference", "withdraw", "--product", "lime", *WHY], "references for method lemon"),
        (["accept", "smoky", "--at", 1.6, *WHY], r"nearest are at 9\d.\d s \(m/z 109\)"),
        (["accept", "sound", "--at", 96, *WHY], "no unexpected component"),
        (["accept", "smoky", "--at", 96, "--withdraw", *WHY], "Nobody has accepted"),
        (["look-back", "smoky"], "--at"),
        (["look-back", "--compound", "guaiacol"], "library add"),
    ],
)
def test_a_wrong_call_says_what_to_do_and_changes_nothing(screened, command, remedy):
    before = screened.query("SELECT count(*) FROM history")
    with pytest.raises(UserError, match=remedy):
        screened.run(*command)
    assert screened.query("SELECT count(*) FROM history") == before


def test_a_certificate_says_that_the_screen_was_met_once_it_was_done(screened, tmp_path):
    screened.run("certificate", GOOD[0], "--out", tmp_path / "out.html")
    assert "Screen met" in words(tmp_path / "out.html")
