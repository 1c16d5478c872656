import os
import shutil
import time
from datetime import datetime

import pytest
from support.lab import METHOD, flavorwatch
from support.mock_alerts import alert_server

from flavorwatch.scoring.shipped import find_bundle

TOMATO = f'folder = "runs"\nmethod = "{find_bundle("tomato") / "method.toml"}"\n'


@pytest.fixture
def doctor(lab, monkeypatch):
    """Run it on a sound lab with some more settings, and return what failed."""
    monkeypatch.setattr("flavorwatch.daemon.health._LOW_DISK_MB", 0)
    monkeypatch.setattr("flavorwatch.clock.now", lambda: datetime(2027, 3, 2))
    lab.inject("a")
    (lab.folder / "method.toml").write_text(METHOD)

    def failures(settings='folder = "runs"\nmethod = "method.toml"'):
        (config := lab.folder / "config.toml").write_text(settings)
        result = flavorwatch("doctor", "--config", config)
        lines = [line.split(maxsplit=2) for line in result.output.splitlines()]
        failed = {subject: text for verdict, subject, text in lines if verdict == "FAILED"}
        assert len(lines) >= 6
        assert result.exit_code == bool(failed)
        return failed

    return failures


def test_a_sound_lab_passes_and_is_left_as_it_was(lab, doctor):
    before = {path: path.stat().st_mtime_ns for path in lab.ledger.rglob("*")}
    with alert_server() as server:
        assert doctor(f'{TOMATO}models = ["tomato"]\nalerts = ["{server.url}"]') == {}
    assert server.alerts == []
    assert before == {path: path.stat().st_mtime_ns for path in lab.ledger.rglob("*")}
    assert doctor('folder = "runs"\nledger = "new/ledger"') == {}
    assert not (lab.folder / "new").exists()


def test_every_fault_is_named_at_once(lab, doctor, monkeypatch):
    monkeypatch.setattr("flavorwatch.daemon.health._LOW_DISK_MB", 10**12)
    (lab.folder / "method.toml").write_text("name = ")
    failed = doctor(
        'folder = "typo"\nmethod = "method.toml"\nsheets = "s"\nlims = "l"\nalerts = ["nonsense"]'
    )
    assert set(failed) == {"folder", "disk", "method", "sheets", "lims", "alerts"}
    assert "mount" in failed["folder"]


def test_a_damaged_bundle_is_named(lab, doctor):
    bundle = shutil.copytree(find_bundle("tomato"), lab.folder / "bundle")
    os.truncate(next(bundle.glob("*.onnx")), 10)
    assert set(doctor(f'{TOMATO}models = ["bundle"]')) == {"models"}


def test_clocks_that_disagree_are_found(lab, doctor, monkeypatch):
    lab.inject("tomorrow", minute=3 * 24 * 60)
    assert "tomorrow.mzML seems acquired" in doctor()["clock"]
    monkeypatch.setattr("flavorwatch.clock.now", lambda: datetime(2001, 1, 1))
    assert "records from the future" in doctor()["clock"]
    os.utime(lab.folder / "runs" / "a.mzML", (time.time() + 3600,) * 2)
    assert "a.mzML seems written" in doctor()["clock"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may use any file")
def test_what_this_user_cannot_use_is_named(lab, doctor):
    (lab.folder / "runs" / "a.mzML").chmod(0)
    (lab.ledger / "locks" / "write").chmod(0o444)
    failed = doctor()
    assert "a.mzML" in failed["folder"]
    assert "locks/write" in failed["ledger"]


def test_a_test_alert_goes_to_each_address_when_asked_and_a_failure_is_named(lab):
    def tested(*servers):
        (config := lab.folder / "config.toml").write_text(f"alerts = {[s.url for s in servers]}")
        output = flavorwatch("doctor", "--test-alert", "--config", config).output
        return output.splitlines()[-1]

    with alert_server() as first, alert_server() as second:
        assert tested(first, second).startswith("ok     alerts  A test was sent to 2")
        first.working = False
        assert tested(first, second).startswith("FAILED alerts  The test could not be delivered")
    assert (len(first.alerts), len(second.alerts)) == (1, 2)
    assert "no address" in tested()
