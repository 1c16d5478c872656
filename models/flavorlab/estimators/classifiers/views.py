"""Three readings of the same inputs, among which validation chooses."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler

from flavorlab.estimators.preparation import prepared
from flavorlab.export import primitives as ops
from flavorlab.export.convert import convert
from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats

# The mean of fewer compounds than this says little about how much was injected.
FEWEST_FOR_LEVEL = 5
# One wild input must not outvote all the others.
MOST_DEVIATIONS = 6.0


class Views(TransformerMixin, BaseEstimator):
    """Set side by side the logarithms, the inputs as measured, and ratios to the sample's level.

    The level is the mean logarithm of the compounds that every sample holds, so the ratios ignore
    dilution and detector gain. All columns are imputed and standardised, and `names_` names the
    sets. A set that would repeat the first is left out.
    """

    def fit(self, X: Floats, y: object = None) -> Self:
        self.logs_ = prepared().fit(X)
        logged, spread = self.logs_[0].logged_, self.logs_[-1].scale_
        self.measured_ = prepared(log=False).fit(X) if logged.any() else None
        self.ratios_ = None
        names = ["logarithms", "inputs as measured"] if logged.any() else ["inputs as measured"]
        steady = logged & (X > 0).all(axis=0)
        if steady.sum() >= FEWEST_FOR_LEVEL:
            self.level_ = (steady * spread / steady.sum())[:, None]
            self.follows_level_ = logged * (self.logs_[-1].var_ > 0) / spread
            self.ratios_ = StandardScaler().fit(self._relative(self.logs_.transform(X)))
            names.append("ratios")
        columns = np.arange(len(names) * X.shape[1]).reshape(len(names), -1)
        self.names_ = dict(zip(names, columns, strict=True))
        return self

    def transform(self, X: Floats) -> Floats:
        parts = [self.logs_.transform(X)]
        if self.measured_ is not None:
            parts.append(self.measured_.transform(X))
        if self.ratios_ is not None:
            parts.append(self.ratios_.transform(self._relative(parts[0])))
        return np.asarray(np.hstack(parts).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))

    def to_onnx(self, graph: Graph, rows: str) -> str:
        parts = [convert(self.logs_, graph, rows)]
        if self.measured_ is not None:
            parts.append(convert(self.measured_, graph, rows))
        if self.ratios_ is not None:
            shift = graph.op("Mul", ops.linear(graph, parts[0], self.level_), self.follows_level_)
            parts.append(convert(self.ratios_, graph, graph.op("Sub", parts[0], shift)))
        joined = graph.op("Concat", *parts, axis=1)
        return graph.op("Clip", joined, -MOST_DEVIATIONS, MOST_DEVIATIONS)

    def _relative(self, logs: Floats) -> Floats:
        return np.asarray(logs - logs @ self.level_ * self.follows_level_)
