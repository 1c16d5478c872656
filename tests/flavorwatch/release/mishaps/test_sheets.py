"""Sheets that skip a run, are saved again, or are another day's."""

import pytest
from support.bench import CALIBRANTS, DAY, HEADER, Bench

from flavorwatch import UserError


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


def test_one_id_for_two_lots_is_no_pair_of_replicates(bench):
    bench.day(
        [*(f"{row}," for row in DAY[:4]), "a,A,,,7", "a2,A,,,8", "close,,qc,50,"], f"{HEADER},lot"
    )
    assert "different lots, 7 and 8" in bench.unmet()["identity"]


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


@pytest.mark.parametrize("lots", [["B"], ["E", "F", "A", "B"]], ids=["one lot", "half retests"])
def test_tomorrows_sheet_ships_nothing_on_todays_injections(bench, lots):
    def rows(names):
        return [*DAY[:4], *(f"00{n},{name},," for n, name in enumerate(names)), DAY[-1]]

    bench.day(rows("ABCD"[: len(lots)]))
    assert "Give the folder" in bench.sheet(rows(lots), name="tomorrow.csv")
    assert bench.shipping() == set()


def test_a_retest_under_the_same_sheet_name_does_not_hide_the_first_result(bench):
    bench.day([*DAY[:-1], "b,B,,", DAY[-1]], a=93)
    bench.day(["a2,A,,", "d,D,,", "last,,qc,50"], a2=75)
    assert bench.shipping() == {"B", "D"}


def test_yesterdays_standards_do_not_fill_todays_rows(bench):
    for day, lot in ("mon", "a,A,,"), ("tue", "b,B,,"):
        bench.runs = bench.folder / day
        bench.sheet([*DAY[:4], lot, DAY[-1]], name=f"{day}.csv")
        bench.run(*["cal10", "cal50", "cal100"] * (day == "mon"), "open", lot[0], "close")
    assert bench.shipping() == {"A"}
    assert "Calibrant cal10" in bench.unmet("B")["complete"]
