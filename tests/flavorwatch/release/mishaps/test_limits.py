"""A sound day, and specifications that are missing, missed once or tightened."""

import re
from pathlib import Path

import pytest
from support.bench import DAY
from support.lab import METHOD, SPECIFIED
from support.wall import words

from flavorwatch.ledger.outcomes import GateName


def test_a_sound_day_ships_with_no_help_and_shows_one_checklist_everywhere(shipped):
    gates = shipped.query("SELECT gate, reason FROM gates")
    manual = (Path(__file__).parents[4] / "docs" / "release.md").read_text()
    listed = re.findall(r"^\| `(\w+)` \|", manual.split("## The gates")[1], re.MULTILINE)
    assert [name for name, _ in gates] == list(GateName) == listed[: len(GateName)]
    shipped("board")
    ((run_id,),) = shipped.query("SELECT run_id FROM runs WHERE sample_id = 'A'")
    page = words(next(shipped.ledger.glob(f"board/runs/*/{run_id}.html")))
    explained = shipped("explain", "A").output
    assert all(reason in page and reason in explained for _, reason in gates)
    assert {(row["release"], row["may_ship"]) for row in shipped.lims()} == {("released", "true")}


def test_with_no_specification_nothing_ships_until_one_is_added(bench):
    bench.method.write_text(METHOD)
    bench.day()
    bench.amend("A", "--release")
    assert list(bench.unmet()) == ["specification"]
    assert "Not cleared to ship" in bench.certificate()
    bench.method.write_text(SPECIFIED)
    bench("reprocess", "--method", bench.method)
    assert bench.shipping() == {"A"}


def test_a_mean_does_not_pass_for_an_injection_that_fails(bench):
    bench.day([*DAY[:-1], "a2,A,,", DAY[-1]], a=83, a2=73)
    assert bench.query("SELECT round(value), verdict FROM specifications") == [(78, "fail")]
    ((shown,),) = bench.query("SELECT injections FROM specifications")
    assert [round(float(each)) for each in shown] == [83, 73]
    bench.amend("A", "--release")
    assert all(
        each in bench.unmet()["specification"] and each in bench.certificate() for each in shown
    )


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
