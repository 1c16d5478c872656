"""Raw rows as standard scores, on each column's most symmetric scale, with the gaps filled."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler
from sklearn.utils.extmath import randomized_svd

from flavorlab.estimators.preparation import LogScale
from flavorlab.export import primitives as ops
from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats

# As multiples of a column's mean. The first gives nearly a plain log, the last nearly a line.
OFFSETS = (0.02, 0.06, 0.2, 0.6, 2.0, 20.0, 1000.0)
# How far past the training range an input still counts, as a multiple of that range.
REACH = 2.0
MOST_FACTORS = 30
FILL_ROUNDS = 12
# The variance of a standard score that is taken to be its own, and no guide to other columns.
OWN_VARIANCE = 0.6


class SymmetricLog(LogScale):
    """Take `log(x + offset)` of each column that is never negative, with the least skewing offset.

    A concentration is logged, while a marker, a pH or a date stays nearly as it is.
    """

    def __init__(self) -> None:
        super().__init__()

    def fit(self, X: Floats, y: object = None) -> Self:
        super().fit(X)
        known = np.ma.masked_invalid(np.where(self.logged_, X, 1.0))
        means = known.mean(axis=0).filled(1.0)
        skews = []
        for share in OFFSETS:
            logs = np.log(known / means + share)
            centred = (logs - logs.mean(axis=0)).filled(0.0)
            squares = centred**2
            skews.append((squares * centred).sum(axis=0) / (squares.sum(axis=0) ** 1.5 + 1e-300))
        # Every offset skews a column of two values alike, so rounding must not choose.
        self.offset_ = means * np.take(OFFSETS, np.abs(skews).round(9).argmin(axis=0))
        return self


class Scores(TransformerMixin, BaseEstimator):
    """Limit, log, centre and scale each column, and estimate a missing value from the others.

    The estimate is the conditional mean under probabilistic PCA. Rounds of projection reach it
    with products alone, which ONNX has, whichever columns a row lacks.
    """

    def fit(self, X: Floats, y: object = None) -> Self:
        known = SimpleImputer(keep_empty_features=True).fit_transform(X)
        margin = REACH * np.ptp(known, axis=0)
        self.low_, self.high_ = known.min(axis=0) - margin, known.max(axis=0) + margin
        self.log_ = SymmetricLog().fit(X)
        logs = self.log_.transform(np.where(np.isnan(X).all(axis=0), 0.0, X))
        scaler = StandardScaler().fit(logs)
        self.centre_, self.scale_ = scaler.mean_, scaler.scale_
        scores = np.nan_to_num(scaler.transform(logs))
        _, singular, axes = randomized_svd(scores, MOST_FACTORS, n_iter=2, random_state=0)
        # Chance alone gives a wide table large factors, which predict nothing.
        floor = OWN_VARIANCE * max(1.0, 2 * X.shape[1] / len(X))
        shared = 1 - floor / np.maximum(singular**2 / len(X), floor)
        self.factors_ = (axes.T * np.sqrt(shared)).astype(np.float32)
        return self

    def transform(self, X: Floats) -> Floats:
        logs = self.log_.transform(np.clip(X, self.low_, self.high_))
        measured = (logs - self.centre_) / self.scale_
        missing = np.isnan(X)
        scores = np.where(missing, 0.0, measured)
        for _ in range(FILL_ROUNDS if missing.any() else 0):
            scores = np.where(missing, scores @ self.factors_ @ self.factors_.T, measured)
        return scores

    def to_onnx(self, graph: Graph, rows: str) -> str:
        missing = graph.op("IsNaN", rows)
        limited = graph.op("Min", graph.op("Max", rows, self.low_), self.high_)
        measured = ops.standardise(
            graph, self.log_.to_onnx(graph, limited), self.centre_, self.scale_
        )
        factors = graph.compact(self.factors_)
        scores = graph.op("Where", missing, 0.0, measured)
        for _ in range(FILL_ROUNDS):
            estimate = graph.op("Gemm", graph.op("MatMul", scores, factors), factors, transB=1)
            scores = graph.op("Where", missing, estimate, measured)
        return scores
