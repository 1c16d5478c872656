"""What the commands say, and how they end, when all is not as well as it looks."""

import time

import pytest
from support.lab import SPECIFIED, Lab

from flavorwatch.errors import UserError
from flavorwatch.ledger.heartbeat import BUSY, Heartbeat, write_heartbeat


def test_a_released_lot_that_may_not_ship_is_never_taken_for_one_that_may(tmp_path):
    lab = Lab(tmp_path, SPECIFIED)
    lab.calibrate()
    lab.lot("good")
    lab.lot("high", 93)
    for _ in range(2):
        result = lab.run("amend", "good", "high", "--release", "--reason", "no QC today")
        assert result.exit_code == 0
        assert "high still may not ship. Gate specification: linalool" in result.output
        assert "good still" not in result.output
    assert lab.shipping() == {"good"}
    status = lab.run("status").output
    assert "2 released (1 of which may not ship)" in status
    assert "1 may ship, and 1 may not" in status
    held = lab.run("amend", "good", "--hold", "--reason", "leak").output
    assert held.splitlines()[2].split()[:3] == ["good", "held", "no"]
    assert "still" not in held


def test_a_missing_lims_folder_is_refused_though_nothing_is_due(lab):
    lab.inject("a")
    assert lab.run("lims", lab.folder).exit_code == 0
    with pytest.raises(UserError, match="is not there"):
        lab.run("lims", lab.folder / "typo")


def test_status_fails_a_check_unless_the_daemon_is_running_and_well(lab):
    def codes(age_s=0, running=True, **problems):
        beat = Heartbeat(time.time() - age_s, running, 1, "runs", problems=problems)
        write_heartbeat(lab.writer.layout, beat)
        return lab.run("status").exit_code, lab.run("status", "--check").exit_code

    assert lab.run("status", "--check").exit_code == 1
    assert codes() == codes(**{BUSY: "Runs wait."}) == (0, 0)
    assert codes(folder="It is lost.") == codes(age_s=60) == codes(running=False) == (0, 1)
