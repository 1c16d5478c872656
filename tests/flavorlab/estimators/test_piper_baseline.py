"""`default` beside the best fair baseline, on the Piper trees of Gelambi and Whitehead (2023)."""

from collections import Counter

import numpy as np
from support.lab import flavorwatch

from flavorlab.data.runs import load_runs
from flavorlab.estimators.baseline.entries import Discriminant
from flavorlab.estimators.entry import Task
from flavorlab.estimators.preparation import prepared
from flavorlab.estimators.registry import find_entry
from flavorlab.training.models import build_estimator
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.folds import Folds
from flavorwatch import Ledger
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.writing import write_csv


def piper_trees(runs, work):
    """Return the fruits of trees that have four or more, under a method from a third of them."""
    sheet = read_table(runs / "samples.csv")
    fruits = Counter(sheet.texts("tree"))
    rows = zip(sheet.texts("file"), sheet.texts("tree"), strict=True)
    trees = {file: tree for file, tree in rows if tree and fruits[tree] >= 4}
    paths, method = [runs / file for file in trees], work / "piper.toml"
    write_csv(work / "trees.csv", ("file", "tree"), trees.items())
    flavorwatch("method", "propose", *paths[::3], "--out", method)
    with Ledger(work / "ledger") as ledger:
        ledger.import_sheet(work / "trees.csv")
        ledger.process(paths, method=method)
    return load_runs(work / "ledger", ["tree"])


def test_default_is_level_with_the_best_fair_baseline(data, tmp_path):
    study = piper_trees(data / "runs" / "piper", tmp_path)
    (trees,) = study.datasets

    def accuracy(model):
        repeats = (
            cross_validate(model, trees.rows, trees.target, trees.groups, Folds(5, seed))
            for seed in range(2)
        )
        return np.mean([each.metrics()["accuracy"] for each in repeats])

    default, paper = (
        accuracy(build_estimator(find_entry(name, Task.CLASSIFICATION), study.inputs, 0))
        for name in ("default", "perceptron")
    )
    plain = accuracy(prepared(Discriminant("lsqr", shrinkage="auto")))
    assert paper < plain - 0.05, "the paper's narrow layer is no fair baseline for eight classes"
    assert default > 0.85
    assert abs(default - plain) < 0.06
