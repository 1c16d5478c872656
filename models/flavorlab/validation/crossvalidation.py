"""Predicting every row with a model that never saw it or its group."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator

from flavorlab.validation.fitting import fit_model, predict_rows
from flavorlab.validation.folds import Folds, Groups, Target, is_classes, joined_by
from flavorlab.validation.metrics import classification_metrics, regression_metrics
from flavorwatch.arrays import Floats, Ints


@dataclass(frozen=True)
class HeldOut:
    """One pass of cross-validation.

    `predicted` has values [rows], or probabilities [rows, classes]. `folds` has each row's fold,
    and `models[k]` is the model that was fitted without fold `k`. `batches` has each row's season
    or panel, if the folds left those out whole.
    """

    truth: Target
    predicted: Floats
    folds: Ints
    models: tuple[Any, ...]
    batches: Groups = None

    @property
    def classes(self) -> Target | None:
        """The sorted classes, or None in regression."""
        return np.unique(self.truth) if is_classes(self.truth) else None

    def metrics(self) -> dict[str, float]:
        if is_classes(self.truth):
            return classification_metrics(self.truth, self.predicted)
        return regression_metrics(self.truth, self.predicted, self.folds)


def cross_validate(
    estimator: BaseEstimator,
    rows: Floats,
    target: Target,
    groups: Groups,
    folds: Folds,
    batches: Groups = None,
) -> HeldOut:
    """Fit once a fold, in parallel. For repeats, call it with folds of other seeds.

    The folds keep `batches` whole as they do `groups`, but the estimator is told only the groups.
    """
    assigned = folds.assign(target, joined_by(batches, groups))
    held = [assigned == fold for fold in range(assigned.max() + 1)]
    models = Parallel()(
        delayed(fit_model)(
            estimator, rows[~out], target[~out], None if groups is None else groups[~out]
        )
        for out in held
    )
    classes = np.unique(target) if is_classes(target) else None
    predicted = np.empty(len(rows) if classes is None else (len(rows), len(classes)))
    for model, out in zip(models, held, strict=True):
        predicted[out] = predict_rows(model, rows[out], classes)
    return HeldOut(target, predicted, assigned, tuple(models), batches)
