"""What a customer reads, on the certificates of one simulated day."""

import re
import shutil
import subprocess

import pytest
from PIL import Image
from support.lab import METHOD, SPECIFIED, Lab
from support.wall import words

from flavorwatch import Ledger
from flavorwatch.errors import UserError
from flavorwatch.web.upkeep import Board

LIMITS = """
[[compound]]
name = "pulegone"
rt_s = 100
quantifier_mz = 152
internal_standard = "nonyl acetate"
response_factor = 1
qc_stand_in = "linalool"
unit = "ug/mL"
[[derived]]
name = "oxygenated"
sum = ["linalool", "pulegone"]
[[specification]]
compound = "pulegone"
max = 5
[[specification]]
customer = "Acme"
compound = "oxygenated"
min = 45
[[specification]]
customer = "Bolt"
compound = "linalool"
min = 0.03
unit = "mg/mL"
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    method = METHOD.replace("[70]", '[70]\namount = 50\nunit = "ug/mL"') + LIMITS
    lab = Lab(tmp_path_factory.mktemp("certificates"), method)
    lab.calibrate()
    lab.sheet(
        """file,sample_id,lot,supplier,origin,customer,sample mass (g)
        a,both,L-1,Secret Groves,Sicily,Acme; Bolt,
        b1,split,L-2,,,,
        b2,split,L-2,,,,
        c,weighed,L-3,,,,2
        d,failed,L-4,,,,
        e,slip,L-5,,,,
        f,hand,L-6,,,,"""
    )
    for name, amount in {"a": 40, "b1": 30, "b2": 60, "c": 50, "e": 50, "f": 50}.items():
        lab.inject(name, amount)
    lab.inject("d", standard=0)
    lab.qc("closing-control")
    return lab


@pytest.fixture
def says(lab, tmp_path):
    def written(sample, *options):
        lab.run("certificate", sample, "--out", tmp_path / "out.html", "--force", *options)
        return words(tmp_path / "out.html")

    return written


def test_each_customer_reads_only_what_is_theirs(lab, says, tmp_path, monkeypatch):
    bolt, acme = (says("both", "--customer", name) for name in ("bolt", "Acme"))
    assert "both Released (simulated) It meets every specification." in bolt
    assert "Customer Bolt Lot L-1" in bolt
    assert re.search(r"linalool amount \(mg/mL\) .* at least 0.03 0.0[34]\d+ pass", bolt)
    assert re.search(r"pulegone amount \(ug/mL\) at most 5 not detected \(< [\d.]+\) pass", bolt)
    assert "Nobody has reviewed it" in bolt
    for secret in "Acme", "at least 45", "Secret Groves", "nonyl acetate", "closing-control":
        assert secret not in bolt
    assert "Out of specification" in acme
    assert "Bolt" not in acme
    with pytest.raises(UserError, match="Add --customer"):
        says("both")
    with pytest.raises(UserError, match="does not send this lot to 'Cora'"):
        says("both", "--customer", "Cora")
    monkeypatch.chdir(tmp_path)
    lab.run("certificate", "both")
    assert len(list(tmp_path.glob("certificate-both-*.html"))) == 2


def test_the_lab_chooses_its_letterhead_and_fields(lab, says, tmp_path):
    Image.new("RGB", (1800, 600), "orange").save(tmp_path / "logo.jpg")
    board = Board(Ledger(lab.ledger), None)
    board.update()
    fields = ("--field", "Origin", "--field", "customer")
    lab.run("letterhead", "--name", "<Citrus> Lab", "--logo", tmp_path / "logo.jpg", *fields)
    page = says("both", "--customer", "Bolt")
    assert "<Citrus> Lab" in page
    assert "Customer Bolt Origin Sicily Acquired" in page
    assert "data:image/png" in (tmp_path / "out.html").read_text()
    board.update()
    assert "<Citrus> Lab" in words(board.site.folder / lab.writer.layout.certificate("split"))
    with pytest.raises(UserError, match="Save it as PNG or JPEG"):
        lab.run("letterhead", "--logo", tmp_path / "out.html")
    assert "Logo: none" in lab.run("letterhead", "--logo", "", "--field", "lot").output


def test_a_misspelt_field_is_pointed_out(lab):
    said = lab.run("letterhead", "--field", "suplier", "--field", "LOT").output
    assert "no sample has a column 'suplier' yet. Did you mean 'supplier'?" in said
    assert "Note" not in lab.run("letterhead", "--field", "LOT").output


def test_a_gate_that_checked_nothing_is_not_called_met(says):
    page = says("weighed")
    assert "Screen not done" in page
    assert "Sign-off not required" in page
    assert "QC met" in page


def test_injections_that_disagree_are_each_given(says):
    assert "means of 2 injections" in says("split")
    assert re.search(r"pulegone not detected \(< [\d.]+ ug/mL\) Area", says("split"))
    assert re.search(r"pulegone [\d.]+ ug/mL 1 \([\d.]+; [\d.]+\)", says("split"))
    found = re.search(r"linalool [\d.]+ ug/mL 1 \(([\d.]+); ([\d.]+)\)", says("split"))
    assert list(map(float, found.groups())) == pytest.approx([30, 60], rel=0.02)


def test_an_area_percent_never_stands_in_for_a_missing_amount(says):
    page = says("weighed")
    assert re.search(r"Amount Area percent linalool not quantified 1 [\d.]+ %", page)
    assert "needs a volume to become one per gram" in page


def test_a_lot_with_no_usable_run_says_why(says):
    page = says("failed")
    assert "On hold" in page
    assert "nonyl acetate is not detected" in page
    assert "Injections 1, with no usable result" in page


def test_a_withdrawn_certificate_names_its_reason_and_its_successor(lab, says):
    lab.run("amend", "e", "--sample-id", "right", "--reason", "wrong vial", "--who", "analyst")
    page = says("slip")
    assert re.search(r"Withdrawn by analyst \S+: wrong vial\.", page)
    assert "now belongs to right" in page


def test_a_persons_work_is_marked_at_the_number_and_the_reviewer_named(lab, says):
    with Ledger(lab.ledger, who="analyst") as ledger:
        ledger.integrate("f", "nonyl acetate", limits_s=(112, 128), reason="a split top")
    with Ledger(lab.ledger, who="reviewer") as ledger:
        ledger.sign("hand", reason="seen")
    page = says("hand")
    assert re.search(r"linalool [\d.]+ ug/mL by hand 1 ", page)
    assert re.search(r"1 Manual integration: nonyl acetate .* by analyst \S+: a split top\.", page)
    assert "Signed by reviewer" in page


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext to read a PDF back")
def test_the_pdf_says_what_the_page_does(lab, tmp_path):
    lab.run("certificate", "both", "--customer", "Bolt", "--out", tmp_path / "out.pdf")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "out.pdf", "-"], text=True)
    assert re.search(r"linalool +(39|40)\.\d\d ug/mL", text)
    assert "Page 1 of 1" in text


def test_a_release_over_a_failed_qc_says_so_without_its_name(tmp_path):
    lab = Lab(tmp_path, SPECIFIED)
    lab.calibrate()
    lab.sheet("file,role,linalool\nlot,,\nrival-blend,qc,50\nnever-run,qc,50")
    lab.inject("lot")
    lab.inject("rival-blend", 30)
    lab.run("amend", "lot", "--release", "--reason", "the QC vial had leaked")
    lab.run("certificate", "lot", "--out", tmp_path / "lot.html")
    page = words(tmp_path / "lot.html")
    assert re.search(r"QC of [-\d: ]+ failed: linalool is 30.* the QC vial had leaked", page)
    assert "A QC that the sheet lists has not arrived" in page
    assert not re.search("rival-blend|never-run", page)
