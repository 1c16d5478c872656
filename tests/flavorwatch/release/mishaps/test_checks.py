"""QCs, calibrants, blanks and replicates that are missing, late or beside the point."""

import os

import pytest
from support.bench import CALIBRANTS, DAY, HEADER
from support.lab import SPECIFIED

from flavorwatch.simulate.peaks import TruePeak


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


@pytest.mark.parametrize(("first", "ships"), [(50, {"A"}), (93, set())])
def test_a_reinjection_replaces_a_run_whose_qc_came_late_unless_that_failed(bench, first, ships):
    bench.day(without=["close"], a=first)
    bench.minute = 3 * 1440
    bench.sheet(["a2,A,,", "last,,qc,50"], name="again.csv")
    bench.run("close", "a2", "last")
    assert bench.shipping() == ships
