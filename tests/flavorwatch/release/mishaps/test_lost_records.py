"""A ledger that is cut, restored or repaired."""

import os
import shutil

import pytest

from flavorwatch import UserError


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
