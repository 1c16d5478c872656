"""Lasso and elastic-net paths."""

from dataclasses import dataclass
from itertools import starmap

import numpy as np

from flavorlab.algebra import NEGLIGIBLE, standardise
from flavorlab.estimators.sparse.criteria import Criterion
from flavorlab.estimators.sparse.descent import descend
from flavorlab.estimators.sparse.scores import (
    degrees_of_freedom,
    hat_accuracy,
    information,
    leverages,
)
from flavorlab.validation.folds import Folds, Groups
from flavorwatch.arrays import Floats

PENALTIES = 70
TOLERANCE = 1e-6


@dataclass(frozen=True)
class PenaltyPath:
    """The minimisers of `|y - Xw|² + λ ((1 - a) |w|₁ + a |w|²)` for standardised data.

    `ridge_share` is `a`, so 0 is the lasso: the reverse of scikit-learn's `l1_ratio`.
    """

    ridge_share: float
    penalties: Floats  # λ, falling
    weights: Floats  # (penalties, inputs)

    def losses(
        self, criterion: Criterion, inputs: Floats, target: Floats, groups: Groups, folds: Folds
    ) -> Floats:
        """Return what a criterion makes of each penalty. Lower is better."""
        if criterion is Criterion.CV:
            return self._held_out_errors(inputs, target, groups, folds)
        errors = target - self.weights @ inputs.T
        models = (
            (inputs[:, weights != 0], penalty * self.ridge_share)
            for penalty, weights in zip(self.penalties, self.weights, strict=True)
        )
        if criterion is Criterion.LOO:
            accuracies = map(hat_accuracy, errors, starmap(leverages, models))
            return np.array([1 - accuracy for accuracy in accuracies])
        df = [*starmap(degrees_of_freedom, models)]
        return information(criterion, (errors**2).mean(axis=1), df, inputs.shape)

    def _held_out_errors(
        self, inputs: Floats, target: Floats, groups: Groups, folds: Folds
    ) -> Floats:
        squares = np.zeros(len(self.penalties))
        for kept, held in folds.split(inputs, target, groups):
            own, centre = inputs[kept], target[kept].mean()
            per_row = self.penalties / len(target)
            weights = _solve(standardise(own), target[kept] - centre, self.ridge_share, per_row)
            scaled = (inputs[held] - own.mean(axis=0)) / np.maximum(own.std(axis=0), NEGLIGIBLE)
            squares += ((weights @ scaled.T + centre - target[held]) ** 2).sum(axis=1)
        return squares / len(target)


def penalty_path(inputs: Floats, target: Floats, ridge_share: float) -> PenaltyPath:
    """Fit from the penalty that just keeps every input out, down to nearly least squares."""
    rows, count = inputs.shape
    # The margin keeps rounding from letting the first input in.
    largest = 2 * (np.abs(target @ inputs).max() / rows + NEGLIGIBLE) / (1 - ridge_share)
    per_row = largest * np.geomspace(1, 1e-3 if rows > count else 1e-2, PENALTIES)
    return PenaltyPath(ridge_share, rows * per_row, _solve(inputs, target, ridge_share, per_row))


def _solve(inputs: Floats, target: Floats, ridge_share: float, per_row: Floats) -> Floats:
    gram, gradient = inputs.T @ inputs / len(inputs), target @ inputs / len(inputs)
    weights, path = np.zeros(len(gram)), []
    for penalty in per_row:
        l1 = np.full(len(gram), penalty * (1 - ridge_share) / 2)
        descend(gram, gradient, weights, l1, penalty * ridge_share, TOLERANCE)
        path.append(weights.copy())
    return np.array(path)
