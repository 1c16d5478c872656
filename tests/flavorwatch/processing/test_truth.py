"""Live models against the ratings on a sheet. The simulated liking is half of the linalool."""

import random
import shutil

import pytest
from support.daemon import RunningDaemon
from support.lab import METHOD, Lab
from support.mock_alerts import alert_server
from support.models import liking_bundle
from support.wall import script_data, words
from typer.testing import CliRunner

from flavorlab.cli import app
from flavorwatch import Ledger
from flavorwatch.daemon.alerts import Alerts
from flavorwatch.processing import truth
from flavorwatch.scoring.bundle import load_bundle

AMOUNTS = {f"s{number}": 30 + 5 * number for number in range(8)}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return liking_bundle(tmp_path_factory.mktemp("models") / "liking")


@pytest.fixture
def lab(tmp_path, bundle):
    lab = Lab(tmp_path, METHOD, (bundle,))
    lab.calibrate()
    for name, amount in AMOUNTS.items():
        lab.inject(name, amount)
    return lab


def ratings(offset, amounts=AMOUNTS):
    rows = (f"{name},{amount / 2 + offset}" for name, amount in amounts.items())
    return "\n".join(["sample_id,Liking", *rows])


def flavorlab(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_a_sample_gives_one_pair_however_many_runs_it_has(lab):
    assert lab.query("FROM agreement") == []
    lab.sheet("file,sample_id\ns0,\ns1,\ns2,\ns3,\ns4,\ns5,\ns6,\ns7,\nagain,s0\nfailed,")
    lab.inject("again", 32)
    lab.inject("failed", 0, standard=0)
    lab.sheet("sample_id,Liking\ns0,14\ns1,40\ns2,tasty\ns3,NA\nfailed,20")
    first, second = (v for (v,) in lab.query("SELECT value FROM results ORDER BY sample_id")[1:3])
    assert lab.query("SELECT sample_ids, bias, coverage, alert, simulated FROM agreement") == [
        (["s1", "s0"], pytest.approx((first - 14 + second - 40) / 2), 0.5, None, True)
    ]
    lab.run("amend", "s1", "--exclude", "--reason", "a cracked vial")
    assert lab.query("SELECT sample_ids, coverage FROM agreement") == [(["s0"], 1)]
    assert Ledger(lab.ledger).verify().faults == []


def test_a_biased_model_is_announced_everywhere_until_it_agrees(lab):
    with alert_server() as server:
        alerts = Alerts(lab.writer.layout, [server.url])
        lab.sheet(ratings(15))
        alerts.update({})
        lab.inject("unrated")
        alerts.update({})
        alerts.update({})
        ((_, message),) = server.alerts
        lab.run("board")
        board = lab.writer.layout.board / "index.html"
        for text in message, lab.run("status").output, words(board):
            assert "8 of 8 true values lie outside their 90% intervals" in text
            assert "simulated" in text
        (chart,) = script_data(board)["agreements"]
        assert [(p["name"], p["outside"]) for p in chart["points"]] == [(s, True) for s in AMOUNTS]
        lab.sheet(ratings(2))
        alerts.update({})
        assert [kind for kind, _ in server.alerts] == ["failure", "success"]
    status = lab.run("status").output
    assert ("coverage 100%" in status, "Problem" in status) == (True, False)


def test_the_latest_samples_count_in_any_order_of_arrival(tmp_path, bundle, monkeypatch):
    monkeypatch.setattr(truth, "WINDOW", 5)
    found = []
    for seed in range(3):
        lab = Lab(tmp_path / str(seed), METHOD, (bundle,))
        lab.calibrate()
        paths = [lab.write(name, amount) for name, amount in AMOUNTS.items()]
        paths += [
            lab.write_sheet(ratings(15)),
            lab.write_sheet("sample_id,liking\ns7,spoilt\ns6,30"),
        ]
        for path in random.Random(seed).sample(paths, len(paths)):
            (lab.import_sheet if path.suffix == ".csv" else lab.add)(path)
        found.append(lab.query("SELECT sample_ids, * FROM agreement"))
    assert found[0] == found[1] == found[2]
    assert found[0][0][0] == ["s2", "s3", "s4", "s5", "s6"]


def test_a_model_that_scores_no_more_runs_keeps_its_figures_and_leaves_the_status(lab, monkeypatch):
    monkeypatch.setattr(truth, "RECENT_RUNS", 2)
    lab.sheet(ratings(15))
    lab.processing = Lab(lab.folder).processing
    lab.inject("later")
    assert lab.query("SELECT samples, in_use FROM agreement") == [(8, True)]
    lab.inject("last")
    assert lab.query("SELECT samples, in_use FROM agreement") == [(8, False)]
    assert "liking" not in lab.run("status").output


def test_a_lost_bundle_does_not_stop_a_hold(lab):
    lab.sheet(ratings(0))
    shutil.rmtree(lab.ledger / "bundles")
    Ledger(lab.ledger).hold("s0", reason="a smudged label")
    assert lab.releases()["s0"] == "held"


def test_classes_are_checked_on_samples_that_did_not_train_the_model(lab, tmp_path):
    more = {f"t{number}": 31 + 3 * number for number in range(12)}
    for name, amount in more.items():
        lab.inject(name, amount)
    stages = (f"{name},{'ripe' if x > 47 else 'green'}" for name, x in (AMOUNTS | more).items())
    lab.sheet("\n".join(["sample_id,stage", *stages]))
    options = "--target", "stage", "--model", "shrinkage-lda", "--folds", 3, "--jobs", 1
    flavorlab("train", "--ledger", lab.ledger, *options, "--out", tmp_path / "stage")
    lab.inject("right", 60)
    lab.inject("wrong", 35)
    lab.sheet("sample_id,stage\nright,Ripe\nwrong,ripe")
    lab.run("reprocess", "--model", tmp_path / "stage")
    assert lab.query("SELECT sample_ids, accuracy, bias FROM agreement") == [
        (["right", "wrong"], 0.5, None)
    ]


def test_ratings_anchor_a_model_only_by_a_recorded_decision(lab, tmp_path):
    lab.sheet(ratings(12))
    liking = "SELECT value FROM results WHERE sample_id = ?"
    before = lab.query(liking, "s4")
    flavorlab(
        "adapt",
        lab.processing.bundles[0].folder,
        "--ledger",
        lab.ledger,
        "--out",
        tmp_path / "march" / "liking",
    )
    assert lab.query(liking, "s4") == before == [(pytest.approx(27, abs=3),)]

    own, why = load_bundle(tmp_path / "march" / "liking"), "the March panel rates higher"
    lab.run("reprocess", "--model", own.folder, "--reason", why, "--who", "Ana")
    adopted = "SELECT DISTINCT who, why FROM history WHERE list_contains(run.models, ?)"
    ((who, recorded),) = lab.query(adopted, own.version)
    assert (who.startswith("Ana"), recorded) == (True, why)
    assert lab.query(liking, "s4") == [(pytest.approx(37, abs=2),)]
    assert lab.query("FROM agreement") == []

    settings = f"models = [{str(own.folder)!r}]\nmethod = 'method.toml'"
    (tmp_path / "method.toml").write_text(METHOD)
    with RunningDaemon(tmp_path, settings) as daemon:
        shutil.copy(lab.write("fresh", 50), daemon.instrument)
        assert daemon.wait_for(lambda: lab.query(liking, "fresh")) == [(pytest.approx(37, abs=2),)]
    lab.sheet("sample_id,liking\nfresh,37")
    assert lab.query("SELECT model_version, sample_ids, coverage FROM agreement") == [
        (own.version, ["fresh"], 1)
    ]
