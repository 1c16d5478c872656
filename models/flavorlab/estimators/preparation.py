"""What most models do to raw rows first: logs, imputation and scaling."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats


class LogScale(TransformerMixin, BaseEstimator):
    """Take `log(x + offset)` of each column that is never negative, and leave the others.

    The offset is half of the column's least positive value, so a compound that was not
    detected lies just under the faintest that was, whatever the unit. NaN stays NaN.
    """

    def fit(self, X: Floats, y: object = None) -> Self:
        self.logged_ = (X > 0).any(axis=0) & ~(X < 0).any(axis=0)
        self.offset_ = np.where(self.logged_, np.where(X > 0, X, np.inf).min(axis=0) / 2, 1.0)
        return self

    def transform(self, X: Floats) -> Floats:
        return np.where(self.logged_, np.log(np.maximum(X, 0.0) + self.offset_), X)

    def to_onnx(self, graph: Graph, rows: str) -> str:
        positive = graph.op("Where", graph.op("Less", rows, 0.0), 0.0, rows)
        logs = graph.op("Log", graph.op("Add", positive, self.offset_))
        return graph.op("Where", self.logged_, logs, rows)


def median_imputer() -> SimpleImputer:
    """Return an imputer that keeps every column."""
    return SimpleImputer(strategy="median", keep_empty_features=True)


def prepared(*steps: BaseEstimator, log: bool = True) -> Pipeline:
    """Return `steps` behind logs, imputation by the median, and scaling to unit variance."""
    return make_pipeline(*([LogScale()] if log else []), median_imputer(), StandardScaler(), *steps)
