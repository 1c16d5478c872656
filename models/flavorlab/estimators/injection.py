"""Taking the size of the injection out of peak heights that have no internal standard."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression

from flavorlab.estimators.baseline.entries import RIDGE
from flavorlab.estimators.preparation import prepared
from flavorlab.export.graph import Graph
from flavorlab.export.primitives import columns as select
from flavorlab.export.primitives import linear
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.folds import Folds, Groups, Target, is_classes
from flavorwatch.arrays import Floats

MIN_REFERENCES = 3
# Raw heights drift with the detector, which validation on one batch cannot show. So they are
# kept only if they cut the error by more than this share, and by more than a trifle.
_RAW_ADVANTAGE, _TRIFLE = 0.1, 0.01
_LEAST_LOG_VARIANCE = 0.01


class InjectionSize(TransformerMixin, BaseEstimator):
    """Divide `columns` by a run's size, unless that size itself tells of the target.

    The size is a geometric mean of ratios to the usual height, over the compounds that nearly
    every run has. Those that vary least about it weigh most, as an internal standard would.
    """

    def __init__(self, columns: Sequence[int], seed: int = 0) -> None:
        self.columns = columns
        self.seed = seed

    def fit(self, X: Floats, y: Target, groups: Groups = None) -> Self:
        self.divided_ = np.isin(np.arange(X.shape[1]), self.columns)
        self.references_ = np.flatnonzero(self.divided_ & ((X > 0).mean(axis=0) >= 0.9))
        self.divides_ = len(self.references_) >= MIN_REFERENCES
        if not self.divides_:
            return self
        heights = X[:, self.references_]
        logs = np.log(np.where(heights > 0, heights, np.nan))
        self.usual_logs_ = np.nanmedian(logs, axis=0)
        self.weights_ = np.ones(len(self.references_))
        for _ in range(3):
            variances = np.nanvar(logs - self._log_sizes(X), axis=0)
            self.weights_ = 1 / (variances + _LEAST_LOG_VARIANCE)
        raw, divided = (self._error(rows, y, groups) for rows in (X, self.transform(X)))
        self.divides_ = raw > (1 - _RAW_ADVANTAGE) * divided - _TRIFLE
        return self

    def transform(self, X: Floats) -> Floats:
        return np.where(self.divided_, X / np.exp(self._log_sizes(X)), X) if self.divides_ else X

    def to_onnx(self, graph: Graph, rows: str) -> str:
        if not self.divides_:
            return rows
        heights = select(graph, rows, self.references_)
        seen = graph.op("Greater", heights, 0.0)
        ratios = graph.op("Sub", graph.op("Log", heights), self.usual_logs_)
        total = linear(graph, graph.op("Where", seen, ratios, 0.0), self.weights_)
        weight = linear(graph, graph.op("Where", seen, 1.0, 0.0), self.weights_, 1e-12)
        divided = graph.op("Div", rows, graph.op("Exp", graph.op("Div", total, weight)))
        return graph.op("Where", self.divided_, divided, rows)

    def _log_sizes(self, X: Floats) -> Floats:
        heights = X[:, self.references_]
        seen = heights > 0
        ratios = seen * (np.log(np.where(seen, heights, 1.0)) - self.usual_logs_)
        return np.asarray(ratios @ self.weights_ / (seen @ self.weights_ + 1e-12))[:, None]

    def _error(self, rows: Floats, target: Target, groups: Groups) -> float:
        classifier = prepared(LogisticRegression(max_iter=1000))
        baseline = classifier if is_classes(target) else RIDGE.build(self.seed)
        metrics = cross_validate(baseline, rows, target, groups, Folds(5, self.seed)).metrics()
        return metrics["brier"] if is_classes(target) else 1 - metrics["r2"]
