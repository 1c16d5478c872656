"""Accuracy against the number of samples trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flavorlab.analyses.compare.study import Result, ValidationPlan, choose_entries, require_success
from flavorlab.analyses.trials import Trial
from flavorlab.data.dataset import Dataset
from flavorlab.validation.folds import group_numbers, is_classes
from flavorwatch.errors import UserError

SHARES = (0.15, 0.25, 0.4, 0.6, 0.8, 1.0)
LEAST_SAMPLES = 8
LEAST_OF_A_CLASS = 3


@dataclass(frozen=True)
class CurvePoint:
    """A model's result when it trains on `training_rows`, the mean over folds and repeats."""

    dataset: Dataset
    model: str
    training_rows: float
    result: Result


def learning_curves(
    datasets: Sequence[Dataset], names: Sequence[str], protocol: ValidationPlan
) -> list[CurvePoint]:
    """Train on growing subsets of the samples. Every size is tested on the same folds."""
    chosen = choose_entries(datasets, names)
    plans = {
        (place, entry.name, share): [_thinned(t, share) for t in protocol.trials(entry, data)]
        for place, data in enumerate(datasets)
        for entry in chosen[data.task]
        for share in _shares(data)
    }
    points = []
    for key, result in protocol.run(plans).items():
        place, model, share = key
        sizes = [t.training(fold).sum() for t in plans[key] for fold in range(t.fold_count)]
        points.append(CurvePoint(datasets[place], model, float(np.mean(sizes)), result))
        # A model may well need more than the smallest sizes; that is a gap in its curve.
        if share == SHARES[-1]:
            require_success(model, datasets[place], result)
    return points


def _shares(dataset: Dataset) -> list[float]:
    shares = [share for share in SHARES if share * dataset.sample_count >= LEAST_SAMPLES]
    if len(shares) < 2:
        raise UserError(
            f"{dataset.source} has {dataset.sample_count} samples or groups, too few for a curve. "
            "Add samples, or group by another column."
        )
    return shares


def _thinned(trial: Trial, share: float) -> Trial:
    """Keep a share of whole groups for training, from each class. Smaller shares are subsets."""
    groups = group_numbers(trial.groups, len(trial.rows))
    firsts = np.unique(groups, return_index=True)[1]
    strata = trial.target[firsts] if is_classes(trial.target) else np.zeros(len(firsts))
    order = np.random.default_rng([trial.seed, 1]).permutation(len(firsts))
    kept = [
        members[: max(round(share * len(members)), LEAST_OF_A_CLASS)]
        for stratum in np.unique(strata)
        for members in [order[strata[order] == stratum]]
    ]
    return replace(trial, trainable=np.isin(groups, np.concatenate(kept)))
