"""The blend: members weighted by how they predict rows that they were not fitted on."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from flavorlab.estimators.blend.distillation import distil
from flavorlab.estimators.blend.members import Members
from flavorlab.export import primitives as ops
from flavorlab.export.graph import Graph
from flavorlab.validation.folds import Folds, group_numbers
from flavorwatch.arrays import Floats, Ints

# The weights before any evidence, in the order of `Members`, and a Student's t about them.
PRIOR_WEIGHTS = np.array([0.65, 0.05, 0.15, 0.15])
PRIOR_SPREAD = 0.18
PRIOR_FREEDOM = 2.0
REWEIGHTINGS = 10
INNER_FOLDS = 3
# Four weights are settled by this many held-out rows, so a long table needs only one inner fold.
ENOUGH_HELD_OUT_ROWS = 400
FEWEST_ROWS_TO_WEIGH = 12


class DefaultRegressor(RegressorMixin, BaseEstimator):
    """A Gaussian process, a sparse regression, extra trees and boosting, with fitted weights.

    It takes raw rows, with NaN where a value is missing, and needs no names or settings. The
    fitted model holds no training row, so what is cross-validated is what is exported.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        rows, target = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", y_numeric=True
        )
        target = target.astype(np.float64)
        numbers = None if groups is None else group_numbers(groups, len(rows))
        self.weights_ = self._weigh(rows, target, numbers)
        members = Members.fit(rows, target, numbers, self.seed)
        process = distil(members.process, np.random.default_rng(self.seed))
        self.members_ = replace(members, process=process)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        return np.asarray(self.members_.predict(rows) @ self.weights_)

    @property
    def composition_(self) -> str:
        """The members' weights, in words."""
        names = "a Gaussian process", "a sparse regression", "extra trees", "boosted trees"
        return "; ".join(f"{w:.0%} {name}" for w, name in zip(self.weights_, names, strict=True))

    def to_onnx(self, graph: Graph, rows: str) -> str:
        return ops.linear(graph, self.members_.to_onnx(graph, rows), self.weights_)

    def _weigh(self, rows: Floats, target: Floats, groups: Ints | None) -> Floats:
        errors: list[Floats] = []
        for train, held in Folds(INNER_FOLDS, self.seed).split(rows, target, groups):
            if len(train) >= FEWEST_ROWS_TO_WEIGH and len(errors) < ENOUGH_HELD_OUT_ROWS:
                inner = None if groups is None else groups[train]
                members = Members.fit(rows[train], target[train], inner, self.seed, draft=True)
                errors.extend(members.predict(rows[held]) - target[held, None])
        return blend_weights(np.array(errors)) if np.any(errors) else PRIOR_WEIGHTS

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def blend_weights(errors: Floats) -> Floats:
    """Return the most probable weights, none negative, given held-out errors [rows, members].

    Plain stacking chases noise in a table of 200 rows. The prior holds the weights still unless
    one member is clearly better, as the sparse one is where the truth is sparse.
    """
    noise = max(np.sqrt((errors**2).mean(axis=0).min()), 1e-6 * np.abs(errors).max())
    count, spread = len(PRIOR_WEIGHTS), PRIOR_SPREAD
    departure = np.eye(count) - PRIOR_WEIGHTS[:, None]
    for _ in range(REWEIGHTINGS):
        # For weights that sum to one, the misfit and the departure are both linear in them. Any
        # multiple of the best weights is then as good, and the row of ones only picks a multiple.
        system = np.vstack([errors / noise, departure / spread, np.ones(count)])
        weights = nnls(system, np.append(np.zeros(len(system) - 1), 1.0))[0]
        weights /= weights.sum()
        squares = PRIOR_FREEDOM * PRIOR_SPREAD**2 + np.sum((weights - PRIOR_WEIGHTS) ** 2)
        spread = np.sqrt(squares / (PRIOR_FREEDOM + count - 1))
    return np.asarray(weights)
