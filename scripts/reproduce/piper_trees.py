"""Which Piper tree bore a fruit: from raw files to the daemon's predictions, by the real commands.

The runs are those of Gelambi and Whitehead (2023). Tree is confounded with acquisition day, so this
tests the machinery and not biology. The method is proposed once, from all the fruits' runs and
without their labels. Usage: python scripts/reproduce/piper_trees.py NEW_DIR
"""

import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
from sklearn.linear_model import LogisticRegression

from flavorlab.data.runs import load_runs
from flavorlab.estimators.baseline.entries import Discriminant
from flavorlab.estimators.classifiers.committee import BestCandidate
from flavorlab.estimators.classifiers.perceptron import Design, perceptrons
from flavorlab.estimators.entry import Task
from flavorlab.estimators.preparation import prepared
from flavorlab.estimators.registry import find_entry
from flavorlab.training.models import build_estimator
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.fitting import fit_model
from flavorlab.validation.folds import Folds
from flavorlab.validation.significance import shuffled_labels
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.writing import write_csv

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from timing import DATA, print_table

RUNS = DATA / "runs" / "piper"
# The paper's layer of four units cannot part eight classes, so wider ones stand beside it.
LAYERS = {"perceptron, 8 units": (8,), "perceptron, 16 units": (16,)}
# On the logs of the heights, with no correction for the size of the injection.
PLAIN = {
    "plain LDA": prepared(Discriminant()),
    "plain shrinkage LDA": prepared(Discriminant("lsqr", shrinkage="auto")),
    "plain logistic regression": prepared(LogisticRegression(C=10, max_iter=1000)),
}
MODELS = ("default", *PLAIN, "shrinkage-lda", "pc-lda", "svm", *LAYERS, "perceptron")
FEWEST_FRUITS, FOLDS, REPEATS, SHUFFLES = 4, 5, 20, 6
PATIENCE_S = 600

SHEET = read_table(RUNS / "samples.csv")
ROLES = dict(zip(SHEET.texts("file"), SHEET.texts("role"), strict=True))
FRUITS = Counter(SHEET.texts("tree"))
TREES = {
    file: tree
    for file, tree in zip(ROLES, SHEET.texts("tree"), strict=True)
    if tree and FRUITS[tree] >= FEWEST_FRUITS
}


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def import_labels(work, withheld=()):
    rows = [(f, role, "" if f in withheld else TREES.get(f, "")) for f, role in ROLES.items()]
    write_csv(work / "samples.csv", ("file", "role", "tree"), rows)
    run("flavorwatch", "samples", "import", work / "samples.csv", "--ledger", work / "training")


def train(work, name):
    options = ("--target", "tree", "--folds", str(FOLDS), "--out", work / name)
    run("flavorlab", "train", "--ledger", work / "training", *options)


def watch(work, names):
    """Score every run in a new ledger, which has no sheet to say which are blanks."""
    models = [part for name in names for part in ("--model", work / name)]
    daemon = subprocess.Popen(["flavorwatch", "watch", RUNS, "--ledger", work / "live", *models])
    catalog, rows, deadline = work / "live" / "ledger.duckdb", [], time.monotonic() + PATIENCE_S
    try:
        while len(rows) < len(names) * len(ROLES):
            if daemon.poll() is not None or time.monotonic() > deadline:
                sys.exit("The daemon did not score every run.")
            time.sleep(2)
            if catalog.exists():
                with duckdb.connect(catalog, read_only=True) as ledger:
                    rows = ledger.sql(
                        "SELECT model, file_name, label, probability"
                        " FROM predictions JOIN runs USING (run_id)"
                    ).fetchall()
    finally:
        daemon.terminate()
        daemon.wait()
    return {(model, file): (label, probability) for model, file, label, probability in rows}


def estimator(study, name, seed):
    if name in PLAIN:
        return PLAIN[name]
    entry = find_entry("perceptron" if name in LAYERS else name, Task.CLASSIFICATION)
    if name in LAYERS:
        family = partial(perceptrons, design=Design(LAYERS[name]))
        entry = replace(entry, build=lambda seed: prepared(BestCandidate(family, seed)))
    return build_estimator(entry, study.inputs, seed)


def daemon_figures(said, folds, study):
    held_out = {file: said[f"fold-{fold}", file][0] for file, fold in folds.items()}
    scored = [file for file, label in held_out.items() if label]
    unsound = [f for f, role in ROLES.items() if role == "blank" or f.startswith("T5F8")]
    verdicts = [label for (_, file), (label, _) in said.items() if file in unsound]
    (data,) = study.datasets
    model = fit_model(estimator(study, "default", 0), data.rows, data.target, data.groups)
    files = [study.row_names[line] for line in data.lines]
    same = sum(
        said["whole", f][0] == c for f, c in zip(files, model.predict(data.rows), strict=True)
    )
    return [
        ("Compounds in the model", len(data.inputs)),
        ("Sound held-out runs scored", f"{len(scored)} of {len(held_out)}"),
        ("Of those, right", sum(held_out[file] == TREES[file] for file in scored)),
        ("T5F8 and blanks withheld, by each bundle", f"{verdicts.count(None)} of {len(verdicts)}"),
        ("Training runs given the trainer's class", f"{same} of {len(files)}"),
    ]


def accuracy(study, name, seed, *, shuffled=False):
    (data,) = study.datasets
    rng = np.random.default_rng(seed)
    labels = shuffled_labels(data.target, data.groups, rng) if shuffled else data.target
    model, folds = estimator(study, name, seed), Folds(FOLDS, seed)
    return cross_validate(model, data.rows, labels, data.groups, folds).metrics()["accuracy"]


def model_figures(study):
    true = {m: [accuracy(study, m, seed) for seed in range(REPEATS)] for m in MODELS}
    best = max(np.mean(true[m]) for m in MODELS[1:])
    return [
        (
            m,
            f"{np.mean(true[m]):.3f} (SD {np.std(true[m]):.3f})",
            f"{(1 - np.mean(true[m])) / (1 - best):.2f}",
            f"{np.mean([accuracy(study, m, s, shuffled=True) for s in range(SHUFFLES)]):.3f}",
        )
        for m in MODELS
    ]


def main(work):
    work.mkdir(parents=True)
    fruits = [RUNS / file for file, role in ROLES.items() if role == "sample"]
    run("flavorwatch", "method", "propose", *fruits, "--out", work / "piper.toml")
    import_labels(work)
    method = ("--method", work / "piper.toml")
    run("flavorwatch", "process", RUNS, *method, "--ledger", work / "training")
    train(work, "whole")
    study = load_runs(work / "training", ["tree"])
    folds = dict(zip(TREES, Folds(FOLDS).assign(np.array(list(TREES.values()))), strict=True))
    for fold in range(FOLDS):
        import_labels(work, {file for file in folds if folds[file] == fold})
        train(work, f"fold-{fold}")
    import_labels(work)
    said = watch(work, ["whole", *(f"fold-{fold}" for fold in range(FOLDS))])
    print_table(["Through the daemon", "Result"], daemon_figures(said, folds, study))
    header = [
        f"Model, {REPEATS} x {FOLDS} folds",
        "Accuracy",
        "Errors over the best baseline's",
        "Shuffled labels",
    ]
    print_table(header, model_figures(study))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
