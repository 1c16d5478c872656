"""How bundles treat samples that they never saw: coverage, sound rows passed, bad rows withheld.

Each table is split into folds. A whole bundle is trained without a fold, and then scores it.

    python scripts/reproduce/guards.py [MODEL [TABLE]]
"""

import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from flavorlab.data.dataset import Dataset, load_datasets, read_inputs, read_target
from flavorlab.data.table import table_set
from flavorlab.estimators.entry import Task
from flavorlab.training.models import train_models
from flavorlab.training.writing import write_bundle
from flavorlab.validation.folds import Folds
from flavorwatch.scoring.manifest import Provenance
from flavorwatch.scoring.readings import Readings
from flavorwatch.tables.reading import read_table

TABLES = Path(__file__).resolve().parents[3] / "shared" / "data" / "tables"
RATINGS = ["liking", "sweetness", "sour", "intensity"]
SMALL = 40


def joined(values, answers, key, target, *, classify=False):
    """Return a dataset whose target is in a second table."""
    table, other = read_table(TABLES / values), read_table(TABLES / answers)
    inputs, rows = read_inputs(table, [key])
    known = dict(zip(other.texts(key), read_target(other, target, classify=classify), strict=True))
    truth = np.array([known.get(name, np.nan) for name in table.texts(key)])
    whole = Dataset(values, inputs, rows, target, truth, None, np.array(table.lines))
    return whole if classify else whole.where(~np.isnan(truth))


def cases():
    tomato, blueberry = TABLES / "flavor/tomato.csv", TABLES / "flavor/blueberry.csv"
    tomatoes = load_datasets(tomato, [*RATINGS, "umami"], ignore=["panel"])
    yield "tomato", tomatoes, None
    yield "tomato, new panels", load_datasets(tomato, [*RATINGS, "umami"], group="panel"), None
    yield f"tomato, {SMALL} rows", tomatoes, SMALL
    yield "blueberry", load_datasets(blueberry, RATINGS, ignore=["season"]), None
    yield "blueberry, new seasons", load_datasets(blueberry, RATINGS, group="season"), None
    apple = "apple_aroma/volatiles.csv", "apple_aroma/traits.csv", "apple_id", "date_jul_17_harv"
    yield "apple", [joined(*apple)], None
    yield f"apple, {SMALL} rows", [joined(*apple)], SMALL
    abr1 = joined("abr1/pos.csv", "abr1/samples.csv", "sample", "day", classify=True)
    yield "abr1, 2,000 inputs", [abr1], None
    yield f"abr1, {SMALL} rows", [abr1], SMALL


def spoilt(row, random):
    """Return a row with each kind of fault."""
    wild = row.copy()
    wild[random.choice(np.flatnonzero(row > 0))] *= 1e4
    blank = np.where(random.random(len(row)) < 0.1, row / 20, 0.0)
    return {"blank": blank, "x 1000": row * 1000, "/ 1000": row / 1000, "one x 10,000": wild}


def covers(prediction, truth):
    if prediction.label:
        return truth in prediction.plausible_labels
    return prediction.lower <= truth <= prediction.upper


def outcomes(dataset, size, model, folder):
    """Yield what happened to each held-out row, as pairs of a measure and True or False."""
    random = np.random.default_rng(0)
    if model == "ridge" and dataset.task is Task.CLASSIFICATION:
        model = "pc-lda"
    for kept, out in Folds(6, seed=1).split(dataset.rows, dataset.target, dataset.groups):
        part = dataset.where(random.permutation(kept)[:size])
        part = replace(part, batches=part.individuals)
        trained = list(train_models(table_set([part], None, None, (), None), model, Folds(10)))
        yield "models served", not trained[0].predictor.withheld
        if trained[0].predictor.withheld:
            continue
        bundle = write_bundle(folder, trained, Provenance(source=dataset.source))
        most = trained[0].predictor.tolerances[-1].unmeasured
        for row, truth in zip(dataset.rows[out], dataset.target[out], strict=True):
            (sound,) = bundle.score(Readings(row))
            yield "passed", sound.status == "ok"
            (gappy,) = bundle.score(
                Readings(np.where(random.permutation(len(row)) < most, np.nan, row))
            )
            for measure, prediction in ("covered", sound), ("covered, with gaps", gappy):
                if prediction.status == "ok":
                    yield measure, covers(prediction, truth)
            for fault, values in spoilt(row, random).items():
                yield fault, bundle.score(Readings(values))[0].status == "withheld"


def main(model="ridge", only=""):
    measures = [
        "models served",
        "passed",
        "covered",
        "covered, with gaps",
        "blank",
        "x 1000",
        "/ 1000",
        "one x 10,000",
    ]
    print("| Table | " + " | ".join(measures) + " |\n" + "| --- " * (1 + len(measures)) + "|")
    for name, datasets, size in (case for case in cases() if case[0] == only or not only):
        results = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder:
            for dataset in datasets:
                for measure, happened in outcomes(dataset, size, model, Path(folder)):
                    results[measure].append(happened)
        shares = (f"{np.mean(results[measure]):.1%}" for measure in measures)
        print(f"| {name} | " + " | ".join(shares) + " |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
