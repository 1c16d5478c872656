"""A simulated study to train and score: liking follows two compounds and Brix."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from flavorlab.data.dataset import Dataset
from flavorlab.data.training_set import TrainingSet
from flavorlab.training.models import train_models
from flavorlab.training.writing import write_bundle
from flavorlab.validation.folds import Folds
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.manifest import Provenance
from flavorwatch.scoring.prediction import Features
from flavorwatch.tables.writing import write_csv

COMPOUNDS = ("linalool", "hexanal", "ethyl butanoate", *(f"ester {n}" for n in range(17)))
AMOUNTS = tuple(Input(name=name, quantity=Quantity.AMOUNT, unit="ng/g") for name in COMPOUNDS)
BRIX = Input(name="Brix", quantity=Quantity.BENCH)
TYPICAL = dict.fromkeys(COMPOUNDS, 20.0)


def samples(count, seed=0):
    """Return rows of the compounds and Brix, and their liking."""
    random = np.random.default_rng(seed)
    logs = random.normal(0, 0.4, (count, len(COMPOUNDS)))
    logs[:, 3:9] += logs[:, [0]]
    logs[:, 9:15] += logs[:, [1]]
    brix = random.normal(12, 1, count)
    liking = 50 + 10 * logs[:, 0] - 5 * logs[:, 1] + 2 * (brix - 12) + random.normal(0, 3, count)
    return np.column_stack([20 * np.exp(logs), brix]).round(2), liking


def stages(liking):
    return np.array(["green", "pink", "red"])[np.digitize(liking, [47, 53])]


def study(inputs=AMOUNTS, *, count=120, classes=False, **fields):
    rows, liking = samples(count)
    name, target = ("stage", stages(liking)) if classes else ("liking", liking)
    names = tuple(each.name for each in inputs)
    dataset = Dataset("orchard", names, rows[:, : len(names)], name, target, None, np.arange(count))
    return TrainingSet("orchard", [dataset], tuple(inputs), **fields)


def bundle(folder, inputs=AMOUNTS, *, classes=False, **options):
    model = "shrinkage-lda" if classes else "ridge"
    trained = list(train_models(study(inputs, classes=classes), model, Folds(5)))
    return write_bundle(folder, trained, Provenance(source="orchard"), **options)


def features(amounts=TYPICAL, *, unit="ng/g", bench=None, changes=None):
    """Return a run's features. `changes` has other fields for some compounds, by name."""
    found = (
        CompoundResult(
            name, CompoundStatus.FOUND, height=size, amount=size if unit else None, unit=unit
        )
        for name, size in amounts.items()
    )
    compounds = (replace(each, **(changes or {}).get(each.compound, {})) for each in found)
    return Features(tuple(compounds), bench or {}, ())


def write_table(path: Path, count=60, **columns):
    """Write the study, with any further columns in place of its own."""
    rows, liking = samples(count)
    own = {"name": [f"fruit {n}" for n in range(count)], "liking": liking, "stage": stages(liking)}
    every = own | dict(zip((*COMPOUNDS, "Brix"), rows.T, strict=True)) | columns
    return write_columns(path, every)


def harvest(count, seed=0, *, offsets=(0,), first=2020):
    """Return columns of fruit from some seasons, each of whose ratings share an offset."""
    (rows, liking), season = samples(count, seed), np.arange(count) % len(offsets)
    names = [f"fruit {n}" for n in range(count)]
    own = {"name": names, "season": first + season, "liking": liking + np.array(offsets)[season]}
    return own | dict(zip((*COMPOUNDS, "Brix"), rows.T, strict=True))


def write_columns(path: Path, columns):
    write_csv(path, list(columns), zip(*columns.values(), strict=True))
    return path
