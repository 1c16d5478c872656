import numpy as np
from support.lab import Lab
from typer.testing import CliRunner

from flavorlab.cli import app
from flavorlab.data.runs import load_runs
from flavorlab.estimators.baseline.entries import RIDGE
from flavorwatch.scoring.bundle import load_bundle


def test_the_ledger_predicts_for_a_training_run_what_the_trainer_does(tmp_path):
    lab, amounts = Lab(tmp_path / "first"), np.linspace(20, 90, 12)
    for n, amount in enumerate(amounts):
        lab.inject(f"fruit{n}", amount)
    lab.inject("empty", 0, standard=0)
    scores = "\n".join(f"fruit{n},{np.log(amount):.2f}" for n, amount in enumerate(amounts))
    lab.sheet(f"file,liking\n{scores}\nempty,1")
    arguments = ["--ledger", lab.ledger, "--target", "liking", "--out", tmp_path / "liking"]
    options = ["--model", "ridge", "--jobs", "1"]
    result = CliRunner().invoke(app, ["train", *map(str, arguments), *options])
    assert "empty.mzML" in result.stdout

    bundle = load_bundle(tmp_path / "liking")
    assert bundle.manifest.simulated
    assert bundle.method == lab.processing.method
    scoring = Lab(tmp_path / "second", bundles=(bundle,))
    for path in (lab.folder / "runs").iterdir():
        scoring.add(path)
    values = dict(
        scoring.query("SELECT file_name, value FROM predictions JOIN runs USING (run_id)")
    )
    study = load_runs(lab.ledger, ["liking"])
    dataset = study.datasets[0]
    expected = RIDGE.build(0).fit(dataset.rows, dataset.target).predict(dataset.rows)
    np.testing.assert_allclose([values[name] for name in study.names(dataset)], expected)
    assert values["empty.mzML"] is None
