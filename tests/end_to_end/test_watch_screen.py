from support.daemon import RunningDaemon
from support.lab import flavorwatch
from support.lemon import LemonLab

from flavorwatch.simulate.lemon import GUAIACOL, method_text

COMPONENTS = "SELECT unexpected FROM components JOIN runs USING (run_id) WHERE file_name = ?"
RECORDED = """SELECT count(DISTINCT recorded_at) FROM history
    WHERE kind IN ('run', 'components') AND key = (SELECT run_id FROM runs WHERE file_name = ?)"""


def test_components_follow_a_runs_row_and_come_with_it_once_there_are_references(tmp_path):
    lab = LemonLab(tmp_path / "elsewhere")
    (tmp_path / "method.toml").write_text(method_text())
    with RunningDaemon(tmp_path, 'method = "method.toml"') as daemon:
        for name in "first", "good":
            (daemon.instrument / f"{name}.mzML").write_bytes(lab.oil(name).read_bytes())
            daemon.wait_for(lambda name=name: daemon.query(COMPONENTS, f"{name}.mzML"))
        flavorwatch("reference", "set", "first", "good", "--ledger", daemon.ledger)
        (daemon.instrument / "smoky.mzML").write_bytes(lab.oil("smoky", GUAIACOL).read_bytes())
        daemon.await_run("smoky.mzML")
        assert daemon.query(COMPONENTS, "smoky.mzML").count((True,)) == 1
        assert daemon.query(RECORDED, "smoky.mzML") == [(1,)]
