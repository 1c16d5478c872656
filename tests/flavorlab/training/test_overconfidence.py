"""Cases in which a model has no right to be sure, on simulated samples unless they take `data`."""

from dataclasses import replace

import numpy as np
import pytest
from support import orchard
from support.lab import METHOD, Lab

import flavorlab
from flavorlab.data.ledger import read_ledger
from flavorlab.training.models import train_models
from flavorlab.validation.folds import Folds
from flavorwatch.scoring.agreement import agreement
from flavorwatch.tables.reading import read_table

LINALOOL = 'name = "linalool"\nrt_s = 80\nquantifier_mz = 71'
OFFSETS = (-6, 5, -2, 7, 0, -4)


def train(tmp_path, columns, target="liking", model="ridge", **options):
    source = flavorlab.Source(orchard.write_columns(tmp_path / "t.csv", columns), **options)
    return flavorlab.train(source, target, tmp_path / "m", model=model, folds=6)


def cultivars(count, kinds, seed):
    """Return fruit of some of seven cultivars, whose profiles differ well beyond their scatter."""
    centres, rng = np.random.default_rng(0).normal(3, 0.5, (7, 15)), np.random.default_rng(seed)
    codes = np.resize(kinds, count)
    logs = centres[codes] + rng.normal(0, 0.25, (count, 15)) + rng.normal(0, 0.2, (count, 1))
    return {"kind": [f"K{c}" for c in codes]} | {f"c{n}": np.exp(v) for n, v in enumerate(logs.T)}


@pytest.mark.parametrize("known", [[0, 1], [0, 1, 2, 3, 4]])
def test_a_class_that_was_not_in_training_gets_no_confident_label(tmp_path, known):
    bundle = train(tmp_path, cultivars(60, known, 1), "kind", "shrinkage-lda")
    unknown = [p.probability or 0 for (p,) in bundle.predict(cultivars(100, [5, 6], 2))]
    assert np.mean(np.array(unknown) > 0.8) < 0.05
    new = cultivars(100, known, 3)
    pairs = zip(bundle.predict(new), new["kind"], strict=True)
    assert np.mean([p.label == kind and p.probability > 0.8 for (p,), kind in pairs]) > 0.9


@pytest.mark.parametrize("options", [{}, {"group": "season"}, {"ignore": ["season"]}])
def test_whole_seasons_are_left_out_and_their_shared_error_is_allowed_for(tmp_path, options):
    bundle = train(tmp_path, orchard.harvest(180, offsets=OFFSETS), **options)
    (model,) = bundle.manifest.predictors
    assert "season" not in model.inputs
    assert (model.groups, model.errors.worst_batch.name) == (6, "2023")
    assert (model.errors.within, model.errors.shared) == pytest.approx((3.3, 5.5), rel=0.15)
    assert model.accuracy["r_pooled"] < model.accuracy["r"] - 0.2
    new = orchard.harvest(200, 1, offsets=[9], first=2030)
    answers = [p for (p,) in bundle.predict(new)]
    assert agreement(zip(answers, new["liking"], strict=True)).coverage > 0.85


def test_the_report_names_inputs_the_chosen_model_and_the_worst_errors(tmp_path):
    columns = orchard.harvest(60, offsets=(-1, 0, 1))
    columns["liking"][17] += 14
    bundle = train(tmp_path, columns, model="default")
    report = (bundle.folder / "report.html").read_text()
    assert all(f">{name}<" in report for name in (*orchard.COMPOUNDS, "fruit 17"))
    assert f">{columns['ester 16'].max():.4g}<" in report
    assert all(words in report for words in ("% a Gaussian process", "In the worst", "R² ="))


def test_a_model_of_shuffled_targets_is_withheld_and_its_warning_travels(tmp_path):
    columns = orchard.harvest(60)
    bundle = train(tmp_path, columns | {"liking": columns["liking"][::-1]})
    (answer,) = bundle.predict(columns)[0]
    assert (answer.status, answer.value, answer.drivers) == ("withheld", None, ())
    assert "not clearly better than a guess" in bundle.manifest.warnings[0]


def test_a_useful_classifier_of_a_rare_class_is_served():
    study = orchard.study(count=200)
    (ratings,) = study.datasets
    rare = replace(ratings, target=np.where(ratings.target > 57, "best", "rest"))
    (model,) = train_models(replace(study, datasets=[rare]), "shrinkage-lda", Folds(5))
    assert model.predictor.withheld is None


@pytest.mark.parametrize("standard", [True, False])
def test_a_doubled_gain_changes_nothing_or_is_noticed(tmp_path, standard):
    # Without a standard the one analyte is all there is, and only the noise can tell.
    lab = Lab(tmp_path, METHOD if standard else f'name = "x"\n[[compound]]\n{LINALOOL}')
    amounts = np.linspace(10, 90, 12)
    for n, amount in enumerate(amounts):
        lab.inject(f"fruit{n}", amount)
    lab.sheet("file,liking\n" + "\n".join(f"fruit{n},{a / 10}" for n, a in enumerate(amounts)))
    bundle = flavorlab.train(
        flavorlab.Source(ledger=lab.ledger), "liking", tmp_path / "m", model="linear"
    )
    features = read_ledger(lab.ledger)[0][3].features
    doubled = [replace(each, height=2 * each.height) for each in features.compounds]
    (before,), (after,) = map(bundle.predict, (features, replace(features, compounds=doubled)))
    assert before.value == pytest.approx(amounts[3] / 10, abs=0.2)
    if standard:
        assert after.value == pytest.approx(before.value)
    else:
        assert (after.value, "detector's gain" in after.reason) == (None, True)


def test_ten_anchors_restore_the_coverage_of_blueberry_sourness_in_2016(data, tmp_path):
    table = read_table(data / "tables" / "flavor" / "blueberry.csv")
    columns = {c: table.numbers(c) for c in ("season", "sour", *table.columns[6:])}
    old, new = (
        {name: values[kept] for name, values in columns.items()}
        for kept in (columns["season"] <= 2015, columns["season"] == 2016)
    )
    home, rng, covered = train(tmp_path, old, "sour", "default"), np.random.default_rng(0), []
    for _ in range(10):
        rated = rng.permutation(25) < 10
        anchors = new | {"sour": np.where(rated, new["sour"], np.nan)}
        bundle = flavorlab.adapt(
            home, orchard.write_columns(tmp_path / "a.csv", anchors), tmp_path / "a"
        )
        answers = [p for (p,) in bundle.predict(new)]
        covered.append(
            agreement(zip(answers, np.where(rated, np.nan, new["sour"]), strict=True)).coverage
        )
    assert np.mean(covered) >= 0.8
