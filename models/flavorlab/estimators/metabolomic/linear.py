"""Partial least squares, tuned along its whole path at once."""

import warnings

import numpy as np
from sklearn.cross_decomposition import PLSRegression

from flavorlab.estimators.metabolomic.tuning import TunedRegressor
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats

MOST_COMPONENTS = 10


class PartialLeastSquares(TunedRegressor):
    """PLS with up to ten components.

    The paper's "kernel PLS" is R's `kernelpls`, an algorithm for this same linear model.
    """

    def tune(self, X: Floats, y: Floats, groups: Groups) -> PLSRegression:
        counts = range(1, min(MOST_COMPONENTS, np.linalg.matrix_rank(X)) + 1)

        def path(rows: Floats, target: Floats, held: Floats) -> Floats:
            rank = np.linalg.matrix_rank(rows - rows.mean(axis=0))
            model = PLSRegression(min(len(counts), rank), scale=False).fit(rows, target)
            totals = np.cumsum(model.transform(held) * model.y_loadings_, axis=1).T
            return np.asarray(totals[np.minimum(counts, len(totals)) - 1] + target.mean())

        # Components past an exact fit add nothing, and ties go to the fewest.
        warnings.filterwarnings("ignore", "y residual is constant")
        return PLSRegression(self.least_error(counts, path, X, y, groups), scale=False)
