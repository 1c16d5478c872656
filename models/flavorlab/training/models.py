"""Training every target and form of a training set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from flavorlab.data.dataset import checked
from flavorlab.data.training_set import TrainingSet
from flavorlab.estimators.entry import ModelEntry
from flavorlab.estimators.injection import InjectionSize
from flavorlab.estimators.registry import find_entry
from flavorlab.training.predictor import TrainedModel, train_predictor
from flavorlab.validation.folds import Folds
from flavorwatch.scoring.inputs import Input, Quantity


def train_models(study: TrainingSet, model_name: str, folds: Folds) -> Iterator[TrainedModel]:
    """Yield each target's full form and then, if it takes bench values, its form without them."""
    every = list(range(len(study.inputs)))
    unaided = [index for index in every if study.inputs[index].quantity is not Quantity.BENCH]
    entries = [find_entry(model_name, dataset.task) for dataset in study.datasets]
    for dataset, entry in zip(study.datasets, entries, strict=True):
        for columns in [every, unaided] if 0 < len(unaided) < len(every) else [every]:
            inputs = [study.inputs[index] for index in columns]
            names = tuple(each.name for each in inputs)
            estimator = build_estimator(entry, inputs, folds.seed)
            part = checked(replace(dataset, inputs=names, rows=dataset.rows[:, columns]))
            yield train_predictor(part, inputs, estimator, entry.name, [folds])


def build_estimator(entry: ModelEntry, inputs: Sequence[Input], seed: int) -> BaseEstimator:
    """Return an entry's estimator, behind a correction for injection size if it takes heights."""
    estimator = entry.build(seed)
    raw = [index for index, each in enumerate(inputs) if each.is_raw]
    return make_pipeline(InjectionSize(raw, seed), estimator) if raw else estimator
