"""Choosing a model's settings on the training rows alone."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning

from flavorlab.export.convert import convert
from flavorlab.export.graph import Graph
from flavorlab.validation.folds import Folds, Groups
from flavorwatch.arrays import Floats

Setting = TypeVar("Setting")
# From training rows, their target and other rows to those rows' predictions [settings, rows].
PredictionPath = Callable[[Floats, Floats, Floats], ArrayLike]


class TunedRegressor(RegressorMixin, BaseEstimator):
    """A library's regressor, `model_`, with the settings that `tune` chose."""

    inner_folds = 5

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def tune(self, X: Floats, y: Floats, groups: Groups) -> Any:
        """Return the chosen model, ready to be fitted on all of the rows."""
        raise NotImplementedError

    def fit(self, X: Floats, y: Floats, groups: Groups = None) -> Self:
        with warnings.catch_warnings():
            # A solver that stops at its limit is judged like any other: by held-out error.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.model_ = self.tune(X, y, groups).fit(X, y)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.ravel(self.model_.predict(X))

    def to_onnx(self, graph: Graph, rows: str) -> str:
        return convert(self.model_, graph, rows)

    def least_error(
        self,
        settings: Sequence[Setting],
        path: PredictionPath,
        X: Floats,
        y: Floats,
        groups: Groups,
    ) -> Setting:
        """Return the setting of least squared error over inner folds.

        `path` predicts with every setting at once, so that it can share work between them.
        """
        errors = np.zeros(len(settings))
        for train, test in Folds(self.inner_folds, self.seed).split(X, y, groups):
            if len(train) > 1 and np.ptp(y[train]) and np.ptp(X[train], axis=0).any():
                errors += ((np.asarray(path(X[train], y[train], X[test])) - y[test]) ** 2).sum(1)
        return settings[int(errors.argmin())]
