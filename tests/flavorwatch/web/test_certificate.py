from dataclasses import replace

import pytest
from support.lab import flavorwatch
from support.wall import words

from flavorwatch.errors import UserError
from flavorwatch.ledger.outcomes import Conformity, Content, Release, Verdict
from flavorwatch.method.results import CompoundResult, CompoundStatus

FAILED = {
    "specification": Verdict.FAIL,
    "conformities": (Conformity("linalool", "at least 8", Verdict.FAIL, 7.0),),
}


def test_only_a_sample_that_may_ship_gets_a_certificate_to_sign(wall):
    wall.sample("A")
    page = wall.says("sample", "A")
    assert "Certificate of analysis A Released" in page
    assert "Reviewed by nobody" in page
    assert "watermark" not in wall.page("sample", "A").read_text()


@pytest.mark.parametrize(
    ("release", "fields", "state"),
    [
        (Release.PROVISIONAL, {}, "Provisional"),
        (Release.HELD, {}, "On hold"),
        (Release.UNCHECKED, {}, "Unchecked"),
        (None, {}, "Withdrawn"),
        (Release.RELEASED, FAILED, "Out of specification"),
        (Release.PROVISIONAL, FAILED, "Out of specification"),
        (Release.RELEASED, {"specification": Verdict.UNDECIDED}, "Needs review"),
        (Release.RELEASED, {"flags": ("replicates_disagree",)}, "Needs review"),
    ],
)
def test_no_other_state_can_be_taken_for_a_release(wall, release, fields, state):
    _, sample = wall.sample("A")
    wall.board.update()
    wall.put(("A", replace(sample, release=release, may_ship=False, **fields)))
    page = wall.says("sample", "A")
    assert f"{state} Report of analysis: not a release A {state} Not cleared to ship" in page
    for word in "Released", "Certificate", "Reviewed by":
        assert word not in page
    assert "Released" not in wall.says()


def test_simulated_runs_never_make_a_certificate(wall):
    wall.sample("A", simulated=True)
    assert "Simulated Report of analysis: not a release" in wall.says("sample", "A")


def test_an_amount_keeps_its_runs_reservations(wall):
    found, absent = CompoundStatus.FOUND, CompoundStatus.NOT_DETECTED
    compounds = (
        CompoundResult("nerol", found, amount=120.0, unit="mg/kg", flags=("above_calibration",)),
        CompoundResult("pulegone", absent, unit="mg/kg", detection_limit=0.5),
    )
    contents = Content("nerol", found, 120.0, "mg/kg"), Content("pulegone", absent, unit="mg/kg")
    wall.sample("A", run={"compounds": compounds}, contents=contents)
    page = wall.says("sample", "A")
    assert "nerol 120.0 mg/kg 1" in page
    assert "pulegone not detected (< 0.50 mg/kg)" in page
    assert "1 Above calibration." in page


def test_the_command_reads_the_ledger_and_not_the_board(wall, tmp_path, monkeypatch):
    _, sample = wall.sample("a/1")
    wall.board.update()
    wall.put(("a/1", replace(sample, release=Release.HELD, may_ship=False)))
    monkeypatch.chdir(tmp_path)
    assert "(on hold)" in flavorwatch("certificate", "a/1").output
    (written,) = tmp_path.glob("certificate-a-1-*.html")
    assert "On hold Not cleared to ship" in words(written)
    assert "../" not in written.read_text()


def test_the_command_refuses_a_slip(wall, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="Process its runs first"):
        flavorwatch("certificate", "Lot-17")
    wall.sample("Lot-17")
    (tmp_path / "mine.html").write_text("mine")
    for arguments, complaint in (
        (["lot17"], "Did you mean 'Lot-17'"),
        (["Lot-17", "--out", "lot.doc"], "not a .pdf or .html file"),
        (["Lot-17", "--out", "mine.html"], "exists already"),
    ):
        with pytest.raises(UserError, match=complaint):
            flavorwatch("certificate", *arguments)
    assert (tmp_path / "mine.html").read_text() == "mine"
    flavorwatch("certificate", "Lot-17", "--out", "mine.html", "--force")
    assert "Lot-17 Released" in words(tmp_path / "mine.html")
