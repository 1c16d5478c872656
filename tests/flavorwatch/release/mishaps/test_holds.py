"""A person's hold or release, through renamings and changed numbers."""

import pytest
from support.bench import CALIBRANTS, DAY
from support.lab import SPECIFIED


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


def test_a_held_lot_loses_its_certificate_at_once(shipped):
    shipped("board")
    (page,) = shipped.ledger.glob("board/samples/*/*")
    shipped.amend("A", "--hold")
    assert not page.exists()


def test_a_reinjection_in_other_letters_does_not_escape_a_hold(shipped):
    shipped.amend("A", "--hold")
    shipped.sheet(["again,a,,", "last,,qc,50"], name="again.csv")
    shipped.run("again", "last")
    assert "Another sample is called A" in shipped.unmet("a")["identity"]
