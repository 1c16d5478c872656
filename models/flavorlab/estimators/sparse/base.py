"""What the sparse models share: preparing rows, predicting and exporting."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from flavorlab.algebra import standardise
from flavorlab.estimators.preparation import prepared
from flavorlab.estimators.sparse.scores import hat_accuracy, leverages
from flavorlab.export.convert import convert
from flavorlab.export.graph import Graph
from flavorlab.export.primitives import linear
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats


class SparseRegression(RegressorMixin, BaseEstimator):
    """A linear model, most of whose weights are zero.

    After `fit`, `weights_` are in standard deviations of the target for one of each input,
    `df_` is the effective degrees of freedom, and `hat_accuracy_` the leave-one-out R².
    """

    log: bool

    def fit(self, X: Floats, y: Floats, groups: Groups = None) -> Self:
        self.preparation_ = prepared(log=self.log).fit(X)
        inputs, target = standardise(self.preparation_.transform(X)), standardise(y)
        self.centre_, self.scale_ = float(np.mean(y)), float(np.std(y))
        self.weights_, ridge = self._solve(inputs, target, groups)
        leverage = leverages(inputs[:, self.weights_ != 0], ridge)
        errors = target - inputs @ self.weights_
        self.df_ = float(leverage.sum())
        self.r_squared_ = float(1 - np.mean(errors**2))
        self.hat_accuracy_ = hat_accuracy(errors, leverage)
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(
            self.preparation_.transform(X) @ self.weights_ * self.scale_ + self.centre_
        )

    def coefficients(self) -> Floats:
        """Return the weights in the target's units, for one unit of each input or of its log."""
        return np.asarray(self.weights_ * self.scale_ / self.preparation_[-1].scale_)

    def to_onnx(self, graph: Graph, rows: str) -> str:
        inputs = convert(self.preparation_, graph, rows)
        return linear(graph, inputs, self.weights_ * self.scale_, self.centre_)

    def _solve(self, inputs: Floats, target: Floats, groups: Groups) -> tuple[Floats, float]:
        """Return the weights for standardised data, and the ridge penalty that shrank them."""
        raise NotImplementedError
