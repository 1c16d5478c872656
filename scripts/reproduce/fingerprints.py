"""`flavorlab fingerprint` on the abr1 fingerprints, beside the figures published with them.

The data are those of Beckmann, Enot and Lin (FIEmspro). The report is left in the folder given.
Usage: python scripts/reproduce/fingerprints.py DIR
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

from flavorlab.analyses.class_data import load_classes
from flavorlab.data.source import Source
from flavorlab.estimators.entry import Task
from flavorlab.estimators.registry import find_entry
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.folds import Folds
from flavorlab.validation.significance import shuffled_labels
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.writing import write_csv

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from timing import DATA, print_table

REPEATS = 10
SPAN = ("P110", "P1930")


def join_tables(path):
    spectra, sheet = (read_table(DATA / "tables" / "abr1" / n) for n in ("pos.csv", "samples.csv"))
    day = dict(zip(sheet.texts("sample"), sheet.texts("day"), strict=True))
    columns = [[f"day {day[sample]}" for sample in spectra.texts("sample")], *spectra.cells[1:]]
    write_csv(path, ["day", *spectra.columns[1:]], zip(*columns, strict=True))


def published_figures(out):
    shares = read_table(out / "pca_shares.csv").numbers("share")
    margins = read_table(out / "sample_margins.csv").numbers("margin")
    pairs = read_table(out / "margins.csv")
    names = zip(pairs.texts("class"), pairs.texts("other class"), strict=True)
    between = dict(zip(names, pairs.numbers("margin"), strict=True))
    scores = read_table(out / "classifiers.csv")
    keys = zip(scores.texts("comparison"), scores.texts("model"), strict=True)
    accuracy = dict(zip(keys, scores.numbers("accuracy"), strict=True))
    return [
        ("Share of PC1", "0.6424", f"{shares[0]:.4f}"),
        ("Share of PC2", "0.2001", f"{shares[1]:.4f}"),
        ("Share of PC3", "0.0445", f"{shares[2]:.4f}"),
        ("Forest, out-of-bag accuracy", "0.883", f"{np.mean(margins > 0):.3f}"),
        ("Forest, mean margin", "0.302", f"{margins.mean():.3f}"),
        ("Margin of 1 and H", "0.108", f"{between['day 1', 'day H']:.3f}"),
        ("Margin of 2 and 5", "0.888", f"{between['day 2', 'day 5']:.3f}"),
        ("Margin of 3 and 4", "0.630", f"{between['day 3', 'day 4']:.3f}"),
        ("Forest, one 4-fold split", "0.908", f"{accuracy['all classes', 'random-forest']:.3f}"),
        ("SVM, one 4-fold split", "0.900", f"{accuracy['all classes', 'svm']:.3f}"),
    ]


def repeated(name, samples, *, shuffled=False):
    accuracies, confidences = [], []
    for seed in range(REPEATS):
        rng = np.random.default_rng(seed)
        labels = shuffled_labels(samples.labels, None, rng) if shuffled else samples.labels
        model = find_entry(name, Task.CLASSIFICATION).build(seed)
        held_out = cross_validate(model, samples.rows, labels, None, Folds(4, seed))
        accuracies.append(held_out.metrics()["accuracy"])
        confidences.append(held_out.predicted.max(axis=1).mean())
    return (
        name + ", shuffled labels" * shuffled,
        f"{np.mean(accuracies):.3f}",
        f"{min(accuracies):.3f} to {max(accuracies):.3f}",
        f"{np.mean(confidences):.3f}",
    )


def main(out):
    table = out / "abr1.csv"
    join_tables(table)
    options = ["--span", *SPAN, "--reference", "day H", "--folds", "4", "--trees", "1000"]
    command = ["flavorlab", "fingerprint", table, "--target", "day", "--out", out, *options]
    subprocess.run(command, check=True)
    print_table(["Figure", "Published", "Here"], published_figures(out))
    samples = load_classes(Source(table), "day").spanning(*SPAN).samples.normalised()
    rows = [repeated(name, samples) for name in ("default", "svm", "pls-da", "pc-lda")]
    rows.append(repeated("default", samples, shuffled=True))
    print_table([f"Model, {REPEATS} x 4 folds", "Accuracy", "Range", "Mean probability"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
