"""The accuracy of the 18 models of Colantonio et al. (2022), beside the published figures."""

import argparse
import sys
from pathlib import Path

import numpy as np

from flavorlab.analyses.trials import Trial, run_trials
from flavorlab.estimators.entry import Task
from flavorlab.estimators.registry import find_entry
from flavorlab.validation.folds import Folds
from flavorwatch.parallel import workers
from flavorwatch.tables.reading import read_table

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from timing import DATA, print_table

FLAVOR = DATA / "tables" / "flavor"
TOLERANCE = 0.03
ABBREVIATIONS = {
    "linear": "LR",
    "pls": "KPLS",
    "elastic-net": "EN",
    "svm-linear": "SVMl",
    "svm-radial": "SVMr",
    "svm-radial-sigma": "SVMrs",
    "rvm": "RVM",
    "rkhs": "RKHS",
    "random-forest": "RF",
    "gradient-boosting": "GBM",
    "xgboost": "XGB",
    "neural-net": "NN",
    "bayesian-neural-net": "BNN",
    "bayesian-ridge": "BRR",
    "bayesian-lasso": "BL",
    "bayes-a": "BayesA",
    "bayes-b": "BayesB",
    "bayes-c": "BayesC",
}


def accuracies(fruit, traits, repeat, saved):
    """Return the r [models, traits] of one repeat of 10-fold cross-validation."""
    table = read_table(FLAVOR / f"{fruit}.csv")
    inputs = table.columns[table.columns.index("intensity") + 1 :]
    rows = np.column_stack([table.numbers(name) for name in inputs])
    folds = Folds(10, repeat).assign(table.numbers(traits[0]))
    trials = [
        Trial(find_entry(name, Task.REGRESSION), rows, target, None, folds, repeat)
        for name in ABBREVIATIONS
        for target in map(table.numbers, traits)
    ]
    scores = [outcome.held_out.metrics()["r"] for outcome in run_trials(trials, saved)]
    print(f"{fruit}: repeat {repeat + 1} done", file=sys.stderr)
    return np.reshape(scores, (len(ABBREVIATIONS), len(traits)))


def report(fruit, repeats, saved):
    published = read_table(FLAVOR / f"published_accuracy_{fruit}.csv")
    traits = published.columns[3:]
    values = np.column_stack([published.numbers(trait) for trait in traits])
    models = np.array(published.texts("Abbreviation"))
    measured = np.mean([accuracies(fruit, traits, r, saved) for r in range(repeats)], axis=0)
    rows, short = [], []
    for (name, abbreviation), ours in zip(ABBREVIATIONS.items(), measured, strict=True):
        theirs = values[models == abbreviation].mean(axis=0)
        gap = ours.mean() - theirs.mean()
        cells = [f"{a:.2f} ({b:.2f})" for a, b in zip(ours, theirs, strict=True)]
        rows.append(
            [f"`{name}`", *cells, f"{ours.mean():.3f} ({theirs.mean():.3f})", f"{gap:+z.3f}"]
        )
        short += [name] if gap < -TOLERANCE else []
    print(f"{fruit.capitalize()}, {repeats} x 10 folds; published figures in brackets\n")
    print_table(["Model", *traits, "Mean", "Difference"], rows)
    print(f"More than {TOLERANCE} below the paper: {', '.join(short) or 'none'}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--fruit", choices=["tomato", "blueberry"], help="default: both")
    parser.add_argument("--jobs", type=int, help="default: one a core")
    parser.add_argument("--saved", type=Path, help="a folder to resume from")
    options = parser.parse_args()
    with workers(options.jobs):
        for fruit in [options.fruit] if options.fruit else ["tomato", "blueberry"]:
            report(fruit, options.repeats, options.saved)
