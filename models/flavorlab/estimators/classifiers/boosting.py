"""XGBoost for classes that have names."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from xgboost import XGBClassifier

from flavorlab.export.convert import convert
from flavorlab.export.graph import Graph
from flavorlab.validation.folds import Target
from flavorwatch.arrays import Floats


class BoostedTrees(ClassifierMixin, BaseEstimator):
    """Shallow boosted trees, with leaves small enough for a class of a few samples."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, X: Floats, y: Target) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.model_ = XGBClassifier(
            n_estimators=150,
            learning_rate=0.1,
            max_depth=4,
            min_child_weight=0.2,
            subsample=0.8,
            colsample_bytree=float(np.clip(100 / X.shape[1], 0.1, 1.0)),
            colsample_bylevel=0.5,
            tree_method="exact",
            n_jobs=1,
            random_state=self.seed,
        ).fit(X, codes)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return np.asarray(self.model_.predict_proba(X), dtype=np.float64)

    def predict(self, X: Floats) -> Target:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def to_onnx(self, graph: Graph, rows: str) -> str:
        return convert(self.model_, graph, rows)
