import pytest
from support.lab import flavorwatch, query

from flavorwatch.errors import UserError

pytestmark = pytest.mark.worker_processes


def test_the_demo_shows_a_flavor_score_a_stage_a_withheld_blank_and_a_taint(tmp_path):
    shown = flavorwatch("demo", "--dir", tmp_path)
    assert shown.exit_code == 0
    for word in "SIMULATED", "liking", "green", "withheld", "perhaps guaiacol":
        assert word in shown.output
    ledger = tmp_path / "ledger"
    liked = "SELECT release, lower < value AND value < upper FROM results WHERE target = 'liking'"
    assert query(ledger, liked) == [("released", True)] * 3
    stages = "SELECT label, simulated FROM results WHERE target = 'stage' ORDER BY sample_id"
    assert query(ledger, stages) == [("green", True), ("orange", True)]
    lemons = "SELECT sample_id FROM samples WHERE specification = 'pass' AND NOT may_ship"
    assert query(ledger, lemons) == [("lemon-7",)]
    assert query(ledger, "SELECT DISTINCT simulated FROM runs") == [(True,)]


def test_the_demo_leaves_a_labs_own_ledger_alone(lab):
    lab.inject("a")
    with pytest.raises(UserError, match="not the demo's"):
        flavorwatch("demo", "--dir", lab.folder)
    assert lab.releases() == {"a": "unchecked"}
