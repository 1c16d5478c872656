import shutil

import pytest
from support.lab import METHOD, Lab
from support.models import liking_bundle

from flavorwatch import Ledger

ANSWER = """
SELECT p.status, value, p.reason FROM predictions p JOIN runs USING (run_id) WHERE sample_id = ?
"""


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return liking_bundle(tmp_path_factory.mktemp("models") / "liking")


def answer(lab, sample_id):
    (row,) = lab.query(ANSWER, sample_id)
    return row


def test_only_sound_samples_and_qcs_get_numbers(tmp_path, bundle):
    lab = Lab(tmp_path, METHOD, (bundle,))
    lab.calibrate()
    lab.inject("good")
    lab.qc("check")
    lab.inject("blank1", 0)
    lab.inject("failed", 0, standard=0)
    lab.inject("no-standard", standard=0)
    assert answer(lab, "good")[:2] == ("ok", pytest.approx(25, abs=4))
    assert answer(lab, "check")[0] == "ok"
    for name in "blank1", "failed", "no-standard", "cal50":
        assert answer(lab, name)[:2] == ("withheld", None)
    assert lab.query("SELECT DISTINCT simulated, 'simulated' IN reason FROM predictions") == [
        (True, True)
    ]


def test_a_late_brix_is_scored_by_the_ledgers_own_copy_of_the_model(tmp_path):
    lab = Lab(tmp_path, METHOD, (liking_bundle(tmp_path / "sweet", brix=True),))
    lab.calibrate()
    lab.inject("a")
    assert "Brix" in answer(lab, "a")[2]
    shutil.rmtree(tmp_path / "sweet")
    lab.run("samples", "import", lab.write_sheet("sample_id,brix\na,8"))
    assert answer(lab, "a")[:2] == ("ok", pytest.approx(33, abs=4))

    assert Ledger(lab.ledger).verify().faults == []
    next((lab.ledger / "bundles").glob("*/*.onnx")).write_bytes(b"altered")
    assert "kept bundle" in Ledger(lab.ledger).verify().faults[0]


def test_a_unit_that_cannot_be_converted_withholds(tmp_path):
    lab = Lab(tmp_path, METHOD, (liking_bundle(tmp_path / "emitted", unit="ng/g/h"),))
    lab.calibrate()
    lab.inject("a")
    status, _, reason = answer(lab, "a")
    assert (status, "ng/g/h" in reason) == ("withheld", True)


def test_a_new_model_needs_no_raw_files_and_keeps_the_old_results(tmp_path, bundle):
    lab = Lab(tmp_path, METHOD, (bundle,))
    lab.calibrate()
    lab.inject("a")
    shutil.rmtree(tmp_path / "runs")
    steeper = liking_bundle(tmp_path / "liking", slope=1).folder
    assert "liking (liking)" in lab.run("preview", "--model", steeper).output
    assert answer(lab, "a")[1] == pytest.approx(25, abs=4)
    assert lab.run("reprocess", "--model", steeper).exit_code == 0
    assert answer(lab, "a")[1] == pytest.approx(50, abs=8)
    versions = "SELECT count(DISTINCT run.models) FROM history WHERE run.sample_id = 'a'"
    assert lab.query(versions) == [(2,)]
