"""Ridge regression and shrinkage LDA, on standardised logs."""

import warnings
from typing import Self

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge, RidgeCV

from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.preparation import prepared
from flavorlab.validation.folds import Folds, Groups, Target, is_grouped
from flavorwatch.arrays import Floats


class GroupedRidge(RidgeCV):
    """Ridge, tuned by leaving out whole groups, since a replicate left in would flatter it."""

    def fit(self, X: Floats, y: Floats, groups: Groups = None) -> Self:
        super().fit(X, y)
        if is_grouped(groups) and len(splits := list(Folds(10).split(X, y, groups))) > 1:
            # A copy of the target for each penalty tries them all in one fit.
            copies, errors = np.tile(y[:, None], len(self.alphas)), np.zeros(len(self.alphas))
            for kept, out in splits:
                predicted = (
                    Ridge(self.alphas, solver="svd").fit(X[kept], copies[kept]).predict(X[out])
                )
                errors += ((predicted - copies[out]) ** 2).sum(axis=0)
            best = Ridge(self.alphas[errors.argmin()]).fit(X, y)
            self.alpha_, self.coef_, self.intercept_ = best.alpha, best.coef_, best.intercept_
        return self


class Discriminant(LinearDiscriminantAnalysis):
    """LDA that takes a class of one row in silence, since a small study's folds have them."""

    def fit(self, X: Floats, y: Target) -> Self:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Only one sample available")
            super().fit(X, y)
        return self


RIDGE = ModelEntry(
    "ridge",
    Task.REGRESSION,
    "Ridge regression on logs, with its penalty chosen by leaving out rows or groups",
    lambda seed: prepared(GroupedRidge(alphas=np.logspace(-2, 5, 29))),
)
LDA = ModelEntry(
    "shrinkage-lda",
    Task.CLASSIFICATION,
    "Linear discriminant analysis on logs, with Ledoit-Wolf shrinkage",
    lambda seed: prepared(Discriminant("lsqr", shrinkage="auto")),
)
ENTRIES = (RIDGE, LDA)
