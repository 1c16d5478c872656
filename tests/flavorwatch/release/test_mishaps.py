"""Ordinary mishaps of a lab, through the commands. None of them may end in a lot that ships."""

import os
import re
import shutil
from pathlib import Path

import pytest
import xlsxwriter
from support.bench import CALIBRANTS, DAY, HEADER, Bench
from support.lab import METHOD, SPECIFIED
from support.wall import words

from flavorwatch import UserError
from flavorwatch.ledger.outcomes import GateName
from flavorwatch.simulate.peaks import TruePeak

BY_FACTOR = SPECIFIED.replace("[70]", "[70]\namount = 50").replace(
    'unit = "ug/mL"', 'unit = "ug/mL"\nresponse_factor = 1'
)


def test_a_sound_day_ships_with_no_help_and_shows_one_checklist_everywhere(shipped):
    gates = shipped.query("SELECT gate, reason FROM gates")
    manual = (Path(__file__).parents[3] / "docs" / "release.md").read_text()
    listed = re.findall(r"^\| `(\w+)` \|", manual.split("## The gates")[1], re.MULTILINE)
    assert [name for name, _ in gates] == list(GateName) == listed[: len(GateName)]
    shipped("board")
    ((run_id,),) = shipped.query("SELECT run_id FROM runs WHERE sample_id = 'A'")
    page = words(next(shipped.ledger.glob(f"board/runs/*/{run_id}.html")))
    explained = shipped("explain", "A").output
    assert all(reason in page and reason in explained for _, reason in gates)
    assert {(row["release"], row["may_ship"]) for row in shipped.lims()} == {("released", "true")}


@pytest.mark.parametrize("by", ["sheet", "another sheet", "amendment"])
def test_a_hold_follows_a_renaming(shipped, by):
    shipped.amend("A", "--hold")
    if by == "amendment":
        shipped.amend("a", "--sample-id", "B")
    elif by == "sheet":
        shipped.sheet([row.replace("a,A", "a,B") for row in DAY])
    else:
        shipped.sheet(["a,B"], "file,sample_id", "fix.csv")
    assert "Held by night shift" in shipped.unmet("B")["hold"]
    shipped.amend("B", "--automatic")
    assert shipped.shipping() == {"B"}


def test_lifting_a_hold_leaves_it_on_an_injection_that_has_gone_to_another_sample(bench):
    bench.day([*DAY[:-1], "a2,A,,", DAY[-1]])
    bench.amend("A", "--hold")
    bench.amend("a2", "--sample-id", "B")
    bench.amend("A", "--automatic")
    assert bench.shipping() == {"A"}
    assert list(bench.unmet("B")) == ["hold"]


def test_a_release_is_on_the_certificate_and_lapses_when_a_number_changes(bench):
    bench.method.write_text(SPECIFIED.replace("max = 80", "max = 800"))
    bench.day([*CALIBRANTS, "a1,A,,", "a2,A,,"], a1=30, a2=30)
    bench.amend("A", "--release")
    assert bench.shipping() == {"A"}
    assert "QC: No QC was run around it. Overridden by night shift" in bench.certificate()
    assert "the reason given" in bench.certificate()
    bench.amend("a2", "--set", "dilution=10")
    assert bench.unmet().keys() == {"qc", "sound"}
    assert "has lapsed" in bench.query("SELECT reason FROM samples")[0][0]


def test_a_hold_returns_when_the_release_that_overrode_it_lapses(shipped):
    shipped.amend("A", "--hold")
    shipped.amend("A", "--release")
    assert shipped.query("SELECT gate FROM gates WHERE overridden") == [("hold",)]
    shipped.amend("a", "--set", "dilution=1.2")
    assert list(shipped.unmet()) == ["hold"]


@pytest.mark.parametrize("amendment", [["--set", "dilution=2"], ["--exclude"]])
@pytest.mark.parametrize("name", ["a", "again/a"])
def test_an_amendment_stands_when_the_file_is_converted_again(shipped, amendment, name):
    shipped.amend("a", *amendment)
    before = shipped.query("SELECT * EXCLUDE (changed_at) FROM samples")
    text = (shipped.runs / "a.mzML").read_bytes()
    (shipped.runs / name).parent.mkdir(exist_ok=True)
    (shipped.runs / f"{name}.mzML").write_bytes(text.replace(b"<run ", b"<run  "))
    shipped.process()
    assert shipped.query("SELECT count(export_of) FROM runs") == [(1,)]
    assert shipped.query("SELECT * EXCLUDE (changed_at) FROM samples") == before
    assert shipped.shipping() == set()


def test_a_real_run_in_three_formats_is_one_injection(bench, data):
    files = "formats/T1F7.D", "formats/T1F7.CDF", "piper/T1F7.mzML.gz"
    bench("process", *(data / "runs" / name for name in files))
    assert bench.query("SELECT sample_id, replicates FROM samples") == [("T1F7", 1)]


@pytest.mark.parametrize("hours", [-5, 5])
def test_a_second_export_with_another_start_time_changes_nothing(shipped, hours):
    shipped.write("again/a", at=100 + 60 * hours, seed=100)
    shipped.process()
    assert shipped.query("SELECT replicates, may_ship FROM samples") == [(1, True)]


def test_runs_that_differ_by_one_small_peak_are_two(bench):
    peaks = [TruePeak("linalool", 80, 1e6), TruePeak("taint", 140, 3e3)]
    bench.write("one", peaks=peaks[:1], at=0)
    bench.write("other", peaks=peaks, at=0)
    bench.process()
    assert bench.query("SELECT count(*) FROM samples") == [(2,)]


@pytest.mark.parametrize("name", ["close", "copy/open"])
def test_a_qcs_copy_with_a_shifted_time_is_no_closing_qc(bench, name):
    bench.day(DAY if name == "close" else DAY[:-1], without=["close"])
    bench.write(name, seed=80)
    bench.process()
    assert "qc" in bench.unmet()


@pytest.mark.parametrize("mishap", ["unreadable", "being copied", "misspelt"])
def test_it_waits_for_the_listed_closing_qc(bench, mishap):
    bench.day([*DAY, "b,B,,", "last,,qc,50"], without=["close", "b", "last"])
    whole = bench.write("clsoe" if mishap == "misspelt" else "close")
    content = whole.read_bytes()
    whole.write_bytes(
        {"unreadable": b"<html/>", "being copied": content[:4000]}.get(mishap, content)
    )
    bench.run("b", "last")
    assert "QC close, which day.csv lists" in bench.unmet()["complete"]
    assert bench.shipping() == {"B"}
    assert {row["value"] for row in bench.lims() if row["sample_id"] != "B"} == {""}
    whole.write_bytes(content)
    whole.rename(bench.runs / "close.mzML")
    bench.process()
    assert bench.shipping() == {"A", "B"}


def test_a_run_that_no_sheet_lists_ships_only_when_a_person_names_it(bench):
    bench.day(without=["close"])
    bench.run("stray", "close")
    assert list(bench.unmet("stray")) == ["identity"]
    bench.amend("stray", "--sample-id", "B")
    assert bench.shipping() == {"A", "B"}


def test_a_lab_that_names_its_samples_by_a_pattern_needs_no_row_for_them(bench):
    (config := bench.folder / "config.toml").write_text('name_patterns = ["lot_{sample_id}"]')
    bench.sheet([*CALIBRANTS, "close,,qc,50"])
    for name, amount in ("cal10", 10), ("cal50", 50), ("cal100", 100), ("lot_7", 50), ("close", 50):
        bench.write(name, amount)
    bench("process", bench.runs, "--method", bench.method, "--config", config)
    assert bench.shipping() == {"7"}


TWO_COMPOUNDS = SPECIFIED.replace(
    "[[specification]]",
    '[[compound]]\nname = "nerol"\nrt_s = 100\nquantifier_mz = 69\nresponse_factor = 4e4\n'
    "[[specification]]",
)


def day_with_nerol(bench, known):
    rows = [f"{row},," for row in DAY[:3]] + ["a,A,,,,", f"close,,qc,{known}"]
    notes = bench.sheet(rows, f"{HEADER},nerol,linallool")
    for name, amount in ("cal10", 10), ("cal50", 50), ("cal100", 100), ("a", 50), ("close", 50):
        peaks = [
            TruePeak(
                "linalool",
                80,
                2e4 * amount * (name != "close" or known[0] != "0"),
                spectrum={71: 100, 93: 60},
            ),
            TruePeak("nerol", 100, 1e6, spectrum={69: 100}),
            TruePeak("nonyl acetate", 120, 1e6, spectrum={98: 100, 70: 80}),
        ]
        bench.write(name, peaks=peaks)
    bench.process()
    return notes


def nerol_found(bench):
    return bench.query("SELECT amount FROM compounds WHERE compound = 'nerol'")[0][0]


@pytest.mark.parametrize("known", ["another compound", "0", "a misspelt column"])
def test_a_qc_checks_only_the_amounts_that_it_is_known_to_hold(bench, known):
    bench.method.write_text(TWO_COMPOUNDS)
    day_with_nerol(bench, {"0": "0,,", "a misspelt column": ",,50"}.get(known, ",,"))
    if known == "another compound":
        bench.sheet([f"close,{nerol_found(bench):.1f}"], "file,nerol", "known.csv")
        assert bench.query("SELECT verdict FROM checks") == [("pass",)]
    assert list(bench.unmet()) == ["qc"]
    if known == "a misspelt column":
        assert "'linallool'" in bench("samples", "import", bench.folder / "day.csv").stderr


@pytest.mark.parametrize(
    "change",
    [
        ('unit = "ug/mL"', 'unit = "ug/mL"\nqc_stand_in = "nerol"'),
        ("min = 5\nmax = 80", 'quantity = "area_percent"\nmin = 5'),
    ],
    ids=["a stand-in", "no calibration needed"],
)
def test_when_another_compounds_qc_is_enough(bench, change):
    bench.method.write_text(TWO_COMPOUNDS.replace(*change))
    day_with_nerol(bench, ",,")
    bench.sheet([f"close,{nerol_found(bench):.1f}"], "file,nerol", "known.csv")
    assert bench.shipping() == {"A"}


@pytest.mark.parametrize("alone", ["A", "close"])
def test_a_sample_and_its_qc_are_judged_under_one_version(bench, alone):
    bench.day(close=62 if alone == "close" else 50)
    bench.method.write_text(SPECIFIED.replace("unit =", "qc_tolerance_percent = 30\nunit ="))
    bench("reprocess", alone, "--method", bench.method)
    assert ("failed" if alone == "close" else "another version") in bench.unmet()["qc"]
    bench("reprocess", "--method", bench.method)
    assert bench.shipping() == {"A"}


@pytest.mark.parametrize("listed", [True, False])
def test_a_qc_that_fails_while_the_method_is_renamed_still_counts(bench, listed):
    bench.day([*DAY[:-1], *["bad,,qc,50"] * listed, DAY[-1]], without=["bad", "close"])
    bench.sheet(["bad,,qc,50"], name="extra.csv")
    bench.method.write_text(SPECIFIED.replace("citrus", "citrus, new"))
    bench("process", bench.write("bad", 25), "--method", bench.method)
    bench.method.write_text(SPECIFIED)
    bench("process", bench.write("close"), "--method", bench.method)
    assert "QC bad (bad.mzML) failed" in bench.unmet()["qc"]
    assert bench.query("SELECT release FROM samples") == [("held",)]


@pytest.mark.parametrize("closing", [[], ["close,,qc,50"]])
def test_a_clock_that_is_put_back_releases_nothing(bench, closing):
    bench.sheet([*DAY[:-1], *closing])
    bench.run("cal10", "cal50", "cal100")
    bench.write("open", at=140)
    bench.write("a", at=100)
    bench.run(*["close"] * len(closing))
    assert "is listed before it, but its time is later" in bench.unmet()["qc"]


@pytest.mark.parametrize("undated", [["a"], ["close"], ["a", "close"]])
def test_file_times_release_nothing(bench, undated):
    bench.day(without=["a", "close"])
    for name in "a", "close":
        path = bench.write(
            name, seed=bench.minute + 1, **{"minute": None} if name in undated else {}
        )
        written_s = 1803888000 + 60 * bench.minute
        os.utime(path, (written_s, written_s))
    bench.process()
    assert "no start time" in bench.unmet()["qc"]


def test_a_sheet_that_is_saved_again_withdraws_its_old_rows(bench):
    rows = [*DAY[:-1], "b,B,,", DAY[-1]]
    bench.day(rows, without=["close"])
    bench.run("right", "close", right=30)
    bench.sheet([row.replace("a,A", "right,A") for row in rows if row != "b,B,,"])
    assert bench.shipping() == {"A"}
    assert bench.query("SELECT replicates FROM samples WHERE sample_id = 'A'") == [(1,)]
    assert bench.amount() == 30
    assert ("B", "withdrawn") in {(row["sample_id"], row["release"]) for row in bench.lims()}


def test_the_next_days_sheet_under_the_same_name_leaves_yesterdays_lots_alone(shipped):
    shipped.day(["b,B,,", "c,C,,", "last,,qc,50"])
    assert shipped.shipping() == {"A", "B", "C"}


@pytest.mark.parametrize("converted", [False, True])
def test_a_misnamed_file_that_is_renamed_leaves_its_old_lot(bench, converted):
    bench.day([*DAY[:-1], "b,B,,", DAY[-1]], without=["b"])
    renamed = (bench.runs / "a.mzML").rename(bench.runs / "b.mzML")
    if converted:
        renamed.write_bytes(renamed.read_bytes().replace(b"<run ", b"<run  "))
    bench.process()
    assert bench.shipping() == {"B"}
    assert "Withdrawn" in bench.certificate("A")


def test_two_files_whose_names_are_swapped_change_lots(bench):
    bench.day([*DAY[:-1], "b,B,,", DAY[-1]], a=30, b=60)
    for old, new in ("a", "x"), ("b", "a"), ("x", "b"):
        (bench.runs / f"{old}.mzML").rename(bench.runs / f"{new}.mzML")
    bench.process()
    assert (bench.amount("A"), bench.amount("B")) == (60, 30)


def test_a_file_that_is_copied_to_another_lots_name_ships_as_neither(bench):
    bench.day([*DAY[:-1], "b,B,,", DAY[-1]], without=["b"])
    shutil.copy(bench.runs / "a.mzML", bench.runs / "b.mzML")
    bench.process()
    assert bench.shipping() == set()


def test_a_folder_that_is_moved_to_an_archive_changes_nothing(shipped):
    shipped.runs = shipped.runs.rename(shipped.folder / "archive")
    shipped.process()
    assert shipped.shipping() == {"A"}


def test_with_no_specification_nothing_ships_until_one_is_added(bench):
    bench.method.write_text(METHOD)
    bench.day()
    bench.amend("A", "--release")
    assert list(bench.unmet()) == ["specification"]
    assert "Not cleared to ship" in bench.certificate()
    bench.method.write_text(SPECIFIED)
    bench("reprocess", "--method", bench.method)
    assert bench.shipping() == {"A"}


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


@pytest.mark.parametrize("second", ["not run", "unsound", "unreadable"])
def test_it_waits_for_a_listed_replicate_or_for_its_exclusion(bench, second):
    bench.day([*DAY[:-1], "a2,A,,", DAY[-1]], without=["a2", "close"])
    if second != "not run":
        path = bench.write("a2", standard=0)
        path.write_bytes(b"<html/>" if second == "unreadable" else path.read_bytes())
    bench.run("close")
    assert "a2" in bench.unmet()["complete"]
    bench.amend("a2", "--exclude")
    assert bench.shipping() == {"A"}


def test_an_excuse_outlasts_corrections_to_other_rows_of_its_sheet(bench):
    rows = [*DAY[:-1], "a2,A,,", DAY[-1]]
    bench.day(rows, without=["a2"])
    bench.amend("a2", "--exclude")
    for known in 51, 49:
        bench.sheet([*rows[:-1], f"close,,qc,{known}"])
        assert bench.shipping() == {"A"}
    bench.sheet([*DAY[:-1], "a2,,blank,", DAY[-1]])
    assert "Blank a2" in bench.unmet()["complete"]
    bench.sheet(rows)
    assert bench.shipping() == {"A"}
    bench.sheet([*rows[:-1], "close,,qc,52"])
    bench.amend("a2", "--include")
    bench.sheet(rows)
    assert "a2" in bench.unmet()["complete"]


def test_a_worklists_unused_multiplier_does_not_contradict_its_dilution(bench):
    rows = [f"{row},1,{1.5 if row.startswith('a,') else 1}" for row in DAY]
    bench.day(rows, f"{HEADER},Multiplier,Dilution")
    assert bench.amount() == pytest.approx(75, abs=2)
    assert bench.shipping() == {"A"}


def test_a_name_finds_what_is_spelt_so_however_its_accent_is_encoded(bench):
    bench.day([*DAY[:-1], "b,C,,", "c,Cédrat,,", DAY[-1]])
    assert "Cédrat Released" in bench.certificate("Ce\u0301drat")
    bench.amend("c", "--exclude")
    assert bench.shipping() == {"A", "C"}


def test_a_mean_does_not_pass_for_an_injection_that_fails(bench):
    bench.day([*DAY[:-1], "a2,A,,", DAY[-1]], a=83, a2=73)
    assert bench.query("SELECT round(value), verdict FROM specifications") == [(78, "fail")]
    ((shown,),) = bench.query("SELECT injections FROM specifications")
    assert [round(float(each)) for each in shown] == [83, 73]
    bench.amend("A", "--release")
    assert all(
        each in bench.unmet()["specification"] and each in bench.certificate() for each in shown
    )


@pytest.mark.parametrize("before", [[], ["good,,qc,50"]])
def test_the_samples_of_an_excluded_failure_need_another_qc(bench, before):
    bench.day([*DAY[:-1], *before, DAY[-1]], close=25)
    bench.amend("close", "--exclude")
    assert "failed and was excluded" in bench.unmet()["qc"]
    assert bench.query("SELECT release FROM samples") == [("provisional",)]
    bench.sheet(["again,,qc,50"], name="again.csv")
    bench.run("again")
    assert bench.shipping() == {"A"}


@pytest.mark.parametrize(("setting", "ships"), [("", False), ("qc_within_h = 168\n", True)])
def test_a_qc_six_days_later_is_too_late_by_default(bench, setting, ships):
    bench.method.write_text(setting + SPECIFIED)
    bench.day(without=["close"])
    bench.write("close", at=6 * 1440)
    bench.process()
    assert bench.query("SELECT may_ship, release = 'provisional' FROM samples") == [
        (ships, not ships)
    ]


@pytest.mark.parametrize("rows", [DAY, [*DAY[:2], *DAY[3:], DAY[2]]], ids=["before", "after"])
def test_it_waits_for_listed_calibrants(bench, rows):
    bench.day(rows, without=["cal100"])
    assert "Calibrant cal100" in bench.unmet()["complete"]
    bench.run("cal100")
    assert bench.shipping() == {"A"}


def test_yesterdays_calibration_does_not_stand_in_for_todays_listed_one(shipped):
    shipped.minute = 1500
    rows = [*(row.replace("cal", "std", 1) for row in CALIBRANTS), "b,B,,", "last,,qc,50"]
    shipped.sheet(rows, name="today.csv")
    shipped.run("b", "last")
    assert "Calibrant std10" in shipped.unmet("B")["complete"]


def test_it_waits_for_a_listed_blank(bench):
    bench.day([*DAY[:-1], "wash,,blank,", DAY[-1]], without=["wash"])
    assert "Blank wash" in bench.unmet()["complete"]


def test_one_id_for_two_lots_is_no_pair_of_replicates(bench):
    bench.day(
        [*(f"{row}," for row in DAY[:4]), "a,A,,,7", "a2,A,,,8", "close,,qc,50,"], f"{HEADER},lot"
    )
    assert "different lots, 7 and 8" in bench.unmet()["identity"]


@pytest.mark.parametrize(("limit", "ships"), [(40, set()), (60, {"B"})])
def test_a_tightened_limit_applies_to_a_sample_that_waits_and_recalls_no_other(
    shipped, limit, ships
):
    shipped.sheet(["b,B,,", "last,,qc,50"], name="later.csv")
    shipped.run("b")
    shipped.method.write_text(SPECIFIED.replace("max = 80", f"max = {limit}"))
    shipped("process", shipped.write("last"), "--method", shipped.method)
    assert shipped.shipping() == {"A", *ships}
    limits = shipped.query("SELECT limits FROM specifications WHERE sample_id = 'B'")
    assert limits == [(f"at least 5, at most {limit}",)]


def test_a_held_lot_loses_its_certificate_at_once(shipped):
    shipped("board")
    (page,) = shipped.ledger.glob("board/samples/*/*")
    shipped.amend("A", "--hold")
    assert not page.exists()


@pytest.mark.parametrize(
    "value",
    ["linalool=1.5", "linalool.rt_s=712", "Linalool (mg/L)=2", "linalool area=9", "role=qc"],
)
def test_a_measured_value_cannot_be_set(shipped, value):
    with pytest.raises(UserError, match=r"cannot be set|does not change"):
        shipped.amend("A", "--set", value)
    assert shipped.query("FROM history WHERE kind = 'amendment'") == []


@pytest.mark.parametrize("saved", [1000, 4e9], ids=["past", "future"])
def test_two_sheets_of_one_time_give_one_outcome(tmp_path, saved):
    outcomes = []
    for order in ("12", "21"):
        (tmp_path / order).mkdir()
        (bench := Bench(tmp_path / order)).day()
        for number in order:
            bench.sheet([f"a,1.{number}"], "file,dilution", f"{number}.csv", saved)
        outcomes.append(
            (bench.query("SELECT sheet FROM runs WHERE sample_id = 'A'"), bench.unmet())
        )
    assert outcomes[0] == outcomes[1]
    assert "saved at the same time" in outcomes[0][1]["identity"]


@pytest.mark.parametrize("state", ["kept", "lost"])
@pytest.mark.parametrize("damage", ["deleted", "cut", "deleted from the middle"])
def test_a_lost_hold_stops_all_release_until_a_repair(shipped, damage, state):
    shipped("board")
    before = shipped.commits()
    shipped.amend("A", "--hold")
    (commit,) = shipped.commits() - before
    if damage == "deleted from the middle":
        shipped("maintenance", "new liner")
    if damage == "cut":
        os.truncate(commit, 1000)
    else:
        commit.unlink()
        assert shipped.shipping() == set()
    if state == "lost":
        shutil.rmtree(shipped.ledger / "state")
    for command in ["certificate", "A"], ["lims", shipped.folder], ["maintenance", "x"], ["board"]:
        with pytest.raises(UserError, match="has a gap"):
            shipped(*command)
    for command in ["status"], ["doctor", shipped.runs]:
        assert (shipped(*command).exit_code, "ledger repair" in shipped(*command).output) == (
            1,
            True,
        )
    assert not list(shipped.ledger.glob("board/samples/*/*"))

    repaired = shipped("ledger", "repair")
    assert (repaired.exit_code, "Held: A." in repaired.output) == (0, True)
    assert ("the reason given" in shipped.unmet()["hold"]) == (state == "kept")
    shipped.sheet(["b,B,,", "last,,qc,50"], name="later.csv")
    shipped.run("b", "last")
    assert shipped.shipping() == {"B"}
    assert shipped("ledger", "verify").exit_code == 0


@pytest.mark.parametrize("lost", range(4))
def test_a_repair_reads_lost_runs_again_and_holds_them(bench, lost):
    bench.sheet()
    bench.run("cal10", "cal50", "cal100")
    bench.run("open", "a")
    bench.run("close")
    sorted(bench.commits())[lost + 2].unlink()
    shutil.rmtree(bench.ledger / "state")
    assert bench("ledger", "repair", "--method", bench.method).exit_code == 0
    assert (bench.amount(), list(bench.unmet())) == (50, ["hold"])


def test_a_repair_of_a_known_loss_holds_only_what_it_concerns(shipped):
    shipped.sheet(["b,B,,", "last,,qc,50"], name="later.csv")
    shipped.run("b", "last")
    shipped.amend("B", "--set", "dilution=1.2")
    max(shipped.commits()).unlink()
    shipped("ledger", "repair")
    assert (shipped.shipping(), shipped.amount("B")) == ({"A"}, 60)


def test_a_hold_after_a_restore_outranks_the_release_that_was_sent(bench):
    bench.day(without=["close"])
    bench("ledger", "backup", bench.folder / "backup")
    for _ in range(3):
        bench("maintenance", "new liner")
    bench.run("close")
    assert bench.lims()[-1]["release"] == "released"
    shutil.rmtree(bench.ledger)
    (bench.folder / "backup").rename(bench.ledger)
    bench.amend("A", "--hold")
    assert max(bench.lims(), key=lambda row: int(row["revision"]))["release"] == "held"


def test_an_empty_note_of_the_last_drop_sends_everything_again(shipped):
    shipped.lims()
    (shipped.ledger / "lims-sent").write_text("")
    assert {(row["sample_id"], row["correction"]) for row in shipped.lims()} == {("A", "true")}


@pytest.mark.parametrize("lots", [["B"], ["E", "F", "A", "B"]], ids=["one lot", "half retests"])
def test_tomorrows_sheet_ships_nothing_on_todays_injections(bench, lots):
    def rows(names):
        return [*DAY[:4], *(f"00{n},{name},," for n, name in enumerate(names)), DAY[-1]]

    bench.day(rows("ABCD"[: len(lots)]))
    assert "Give the folder" in bench.sheet(rows(lots), name="tomorrow.csv")
    assert bench.shipping() == set()


def test_two_lots_that_overwrite_one_file_are_no_replicates(shipped):
    assert "withdraws a as A" in shipped.sheet([row.replace("a,A", "a,B") for row in DAY])
    shipped.run("a", "close")
    assert "identity" in shipped.unmet("B")


def test_a_retest_under_the_same_sheet_name_does_not_hide_the_first_result(bench):
    bench.day([*DAY[:-1], "b,B,,", DAY[-1]], a=93)
    bench.day(["a2,A,,", "d,D,,", "last,,qc,50"], a2=75)
    assert bench.shipping() == {"B", "D"}


def test_the_next_sheet_of_dilutions_keeps_the_last_ones(shipped):
    for rows in ["A,10", "B,1"], ["B,1", "C,1"]:
        shipped.sheet(rows, "sample_id,dilution", "prep.csv")
    assert shipped.amount() == 500


@pytest.mark.parametrize("how", ["renamed", "deleted"])
def test_a_failed_qc_is_not_forgotten_when_it_loses_its_row(bench, how):
    rows = [*DAY, "b,B,,", "last,,qc,50"]
    bench.day(rows, without=["b", "last"], close=25)
    if how == "renamed":
        (bench.runs / "close.mzML").rename(bench.runs / "spoilt.mzML")
        bench.run("close")
    else:
        bench.sheet([row for row in rows if row != DAY[-1]])
    bench.run("b", "last")
    assert "no sheet lists it now" in bench.unmet()["qc"]
    bench.amend("spoilt" if how == "renamed" else "close", "--exclude")
    assert bench.shipping() == {"A", "B"}


def test_yesterdays_standards_do_not_fill_todays_rows(bench):
    for day, lot in ("mon", "a,A,,"), ("tue", "b,B,,"):
        bench.runs = bench.folder / day
        bench.sheet([*DAY[:4], lot, DAY[-1]], name=f"{day}.csv")
        bench.run(*["cal10", "cal50", "cal100"] * (day == "mon"), "open", lot[0], "close")
    assert bench.shipping() == {"A"}
    assert "Calibrant cal10" in bench.unmet("B")["complete"]


def test_folders_of_one_name_are_told_apart_by_their_parents(bench):
    for week, lot in ("w1", "A"), ("w2", "B"):
        bench.runs = bench.folder / week / "mon"
        bench.sheet([f"{week}/mon/{row}".replace(",A,", f",{lot},") for row in DAY])
        bench.run(*(row.split(",")[0] for row in DAY))
    assert bench.shipping() == {"A", "B"}


@pytest.mark.parametrize(("dilution", "flags"), [(10, []), (2, ["replicates_disagree"])])
def test_a_dilution_must_account_for_the_run_that_was_too_strong(bench, dilution, flags):
    rows = [f"{row}," for row in DAY]
    bench.day([*rows[:-1], f"a2,A,,,{dilution}", rows[-1]], f"{HEADER},dilution", a=300, a2=30)
    assert bench.query("SELECT flags FROM samples") == [(flags,)]


def test_a_reinjection_in_other_letters_does_not_escape_a_hold(shipped):
    shipped.amend("A", "--hold")
    shipped.sheet(["again,a,,", "last,,qc,50"], name="again.csv")
    shipped.run("again", "last")
    assert "Another sample is called A" in shipped.unmet("a")["identity"]


@pytest.mark.parametrize(("first", "ships"), [(50, {"A"}), (93, set())])
def test_a_reinjection_replaces_a_run_whose_qc_came_late_unless_that_failed(bench, first, ships):
    bench.day(without=["close"], a=first)
    bench.minute = 3 * 1440
    bench.sheet(["a2,A,,", "last,,qc,50"], name="again.csv")
    bench.run("close", "a2", "last")
    assert bench.shipping() == ships
