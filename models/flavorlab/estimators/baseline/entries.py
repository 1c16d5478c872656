"""Ridge regression and shrinkage LDA, on standardised logs."""

import warnings
from typing import Self

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeCV

from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.preparation import prepared
from flavorlab.validation.folds import Target
from flavorwatch.arrays import Floats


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
    "Ridge regression on logs, with its penalty chosen by leave-one-out",
    lambda seed: prepared(RidgeCV(alphas=np.logspace(-2, 5, 29))),
)
LDA = ModelEntry(
    "shrinkage-lda",
    Task.CLASSIFICATION,
    "Linear discriminant analysis on logs, with Ledoit-Wolf shrinkage",
    lambda seed: prepared(Discriminant("lsqr", shrinkage="auto")),
)
ENTRIES = (RIDGE, LDA)
