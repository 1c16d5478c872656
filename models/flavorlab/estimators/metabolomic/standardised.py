"""The paper's preparation: every input, and the rating, at mean 0 and variance 1."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import Pipeline

from flavorlab.estimators.preparation import prepared
from flavorlab.export import primitives
from flavorlab.export.convert import convert
from flavorlab.export.graph import Graph
from flavorlab.validation.fitting import fit_model, predict_rows
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError


def scaler() -> Pipeline:
    """Return the steps that fill each gap with its column's mean, and standardise."""
    return prepared(log=False).set_params(simpleimputer__strategy="mean")


class Standardised(RegressorMixin, BaseEstimator):
    """Fit `model` on imputed, standardised inputs and target; predict on the target's own scale.

    An input that never varies in training is left out: nothing is known of its effect.
    """

    def __init__(self, model: BaseEstimator) -> None:
        self.model = model

    def fit(self, X: Floats, y: Floats, groups: Groups = None) -> Self:
        self.preparation_ = scaler()
        rows = self.preparation_.fit_transform(X)
        self.varied_ = np.flatnonzero(np.ptp(rows, axis=0))
        if not self.varied_.size or not np.ptp(y):
            constant = "the target" if self.varied_.size else "every input"
            raise UserError(f"In the rows left to train on, {constant} is constant. Add samples.")
        self.centre_, self.scale_ = np.mean(y), np.std(y)
        target = (y - self.centre_) / self.scale_
        self.model_ = fit_model(self.model, rows[:, self.varied_], target, groups)
        return self

    def predict(self, X: Floats) -> Floats:
        rows = self.preparation_.transform(X)[:, self.varied_]
        return np.asarray(predict_rows(self.model_, rows) * self.scale_ + self.centre_)

    def to_onnx(self, graph: Graph, rows: str) -> str:
        rows = primitives.columns(graph, convert(self.preparation_, graph, rows), self.varied_)
        scores = convert(self.model_, graph, rows)
        return primitives.rescale(graph, scores, self.scale_, self.centre_)
