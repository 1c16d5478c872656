import shutil
import threading
from datetime import timedelta

import numpy as np
import pytest
from support.lab import METHOD

from flavorwatch import Ledger, UserError, clock, read_run
from flavorwatch.ledger import scans

RESULTS = "FROM compounds ORDER BY ALL"


def kept(lab):
    names = lab.query("SELECT sample_id FROM scans JOIN runs USING (run_id) ORDER BY 1")
    assert len(names) == len(list(lab.ledger.glob("scans/*/*")))
    return [name for (name,) in names]


def test_results_from_kept_scans_equal_those_from_the_file(lab, tmp_path):
    lab.calibrate()
    lab.inject("a")
    lab.inject("undated", minute=None, seed=1)
    (method := tmp_path / "method.toml").write_text(METHOD.replace("_mz = 71", "_mz = 121"))
    times = lab.query("SELECT acquired_at FROM runs ORDER BY 1")
    lab.run("reprocess", "--from-files", "--method", method)
    from_files, original = lab.query(RESULTS), read_run(tmp_path / "runs" / "a.mzML")
    shutil.rmtree(tmp_path / "runs")
    assert "5 reprocessed" in lab.run("reprocess").output
    assert (lab.query(RESULTS), lab.query("SELECT acquired_at FROM runs ORDER BY 1")) == (
        from_files,
        times,
    )
    assert np.array_equal(Ledger(lab.ledger).read_run("a").scans.counts, original.scans.counts)
    assert "intake" not in {thread.name for thread in threading.enumerate()}


def test_altered_scans_are_found_and_never_used(lab, tmp_path):
    lab.inject("a")
    lab.inject("b", 20)
    one, other = lab.ledger.glob("scans/*/*")
    shutil.copy(one, other)
    assert "kept scans" in Ledger(lab.ledger).verify().faults[0]
    before = lab.query(RESULTS)
    Ledger(lab.ledger).reprocess()
    assert lab.query(RESULTS) == before
    assert Ledger(lab.ledger).verify().faults == []


@pytest.mark.parametrize("limit", ["LARGEST_MB", "RESERVE_MB"])
def test_a_huge_run_or_a_full_disk_costs_only_the_scans(lab, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(scans, limit, {"LARGEST_MB": 1e-4, "RESERVE_MB": 1e12}[limit])
    lab.inject("a")
    assert (kept(lab), len(lab.query(RESULTS))) == ([], 2)
    assert Ledger(lab.ledger).read_run("a").scans.times_s.size == 240
    shutil.rmtree(tmp_path / "runs")
    with pytest.raises(UserError, match="keeps no scans"):
        Ledger(lab.ledger).read_run("a")


@pytest.mark.parametrize("limit", ["keep_scans_days", "keep_scans_gb"])
def test_the_oldest_scans_go_when_a_limit_is_passed(lab, tmp_path, monkeypatch, limit):
    with monkeypatch.context() as patch:
        earlier = clock.now() - timedelta(days=3)
        patch.setattr(clock, "now", lambda: earlier)
        lab.inject("old")
    lab.inject("new")
    ((size,),) = lab.query("SELECT max(size_bytes) FROM scans")
    (config := tmp_path / "config.toml").write_text(
        f"{limit} = {2 if 'days' in limit else 1.5 * size / 1e9}"
    )
    lab.run("retry", "--config", config)
    assert (kept(lab), len(lab.query(RESULTS))) == (["new"], 4)
    assert Ledger(lab.ledger).verify().faults == []
