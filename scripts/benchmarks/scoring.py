"""Scoring one tomato with a bundle, guards and drivers included, against the bare Python model."""

import tempfile
from pathlib import Path

from timing import DATA, median_seconds, print_table

from flavorlab.data.dataset import load_datasets
from flavorlab.data.table import table_set
from flavorlab.estimators.registry import find_entry
from flavorlab.training.predictor import finish_predictor
from flavorlab.training.writing import write_bundle
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.fitting import fit_model
from flavorlab.validation.folds import Folds
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.scoring.manifest import Provenance
from flavorwatch.scoring.prediction import Features

OTHERS = ["panel", "sweetness", "sour", "umami", "intensity"]


def compare(name, dataset, folder):
    estimator = find_entry(name, dataset.task).build(0)
    held = cross_validate(estimator, dataset.rows, dataset.target, None, Folds(2))
    fitted = fit_model(estimator, dataset.rows, dataset.target)
    inputs = table_set([dataset], None, "ng/g/h", (), None).inputs
    trained = finish_predictor(dataset, inputs, fitted, name, [held], tolerant=False)
    bundle = write_bundle(folder, [trained], Provenance(source=dataset.source))
    compounds = (
        CompoundResult(each.name, CompoundStatus.FOUND, amount=amount, unit=each.unit)
        for each, amount in zip(inputs, dataset.rows[0].tolist(), strict=True)
    )
    features = Features(tuple(compounds), {}, ())
    assert bundle.predict(features)[0].drivers
    ours, theirs = median_seconds(
        lambda: bundle.predict(features), lambda: fitted.predict(dataset.rows[:1]), repeats=200
    )
    return name, f"{1e3 * ours:.2f}", f"{1e3 * theirs:.2f}", f"{theirs / ours:.1f}"


def main():
    (dataset,) = load_datasets(DATA / "tables/flavor/tomato.csv", ["liking"], ignore=OTHERS)
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            compare(name, dataset, Path(folder))
            for name in ("default", "random-forest", "xgboost", "ridge")
        ]
    print_table(["Model", "Bundle, ms", "Python `predict` alone, ms", "Times as fast"], rows)


if __name__ == "__main__":
    main()
