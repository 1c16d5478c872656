"""`default` beside fair baselines, on the Piper trees of Gelambi and Whitehead (2023)."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from support.lab import flavorwatch

from flavorlab.data.runs import load_runs
from flavorlab.estimators.baseline.entries import Discriminant
from flavorlab.estimators.classifiers.committee import BestCandidate
from flavorlab.estimators.classifiers.perceptron import Design, perceptrons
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
    """Return the fruits of the trees that have four or more, under a method from a third of them."""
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

    default, paper = (find_entry(name, Task.CLASSIFICATION) for name in ("default", "perceptron"))
    eight = partial(perceptrons, design=Design((8,)))
    wider = replace(paper, build=lambda seed: prepared(BestCandidate(eight, seed)))
    ours, narrow, wide = (
        accuracy(build_estimator(entry, study.inputs, 0)) for entry in (default, paper, wider)
    )
    plain = accuracy(prepared(Discriminant("lsqr", shrinkage="auto")))
    print(ours, narrow, wide, plain, len(trees.rows), len(trees.inputs))
    assert narrow < min(wide, plain)
    assert ours > 0.8
    assert abs(ours - max(wide, plain)) < 0.06
