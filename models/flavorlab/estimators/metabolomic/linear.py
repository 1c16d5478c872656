"""Partial least squares and the elastic net, each tuned along its whole path at once."""

import warnings
from itertools import product

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import ElasticNet, enet_path

from flavorlab.estimators.metabolomic.tuning import Tuned
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats

MOST_COMPONENTS = 10
LASSO_SHARES = (0.25, 0.5, 0.75)
PENALTIES = np.geomspace(0.15, 0.01, 15)


class PartialLeastSquares(Tuned):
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


class TunedElasticNet(Tuned):
    """The elastic net over the paper's range of mixtures and penalties."""

    def tune(self, X: Floats, y: Floats, groups: Groups) -> ElasticNet:
        def path(rows: Floats, target: Floats, held: Floats) -> Floats:
            centre, level = rows.mean(axis=0), target.mean()
            effects = [
                enet_path(rows - centre, target - level, l1_ratio=share, alphas=PENALTIES)[1]
                for share in LASSO_SHARES
            ]
            return np.asarray(((held - centre) @ np.hstack(effects)).T + level)

        share, penalty = self.least_error([*product(LASSO_SHARES, PENALTIES)], path, X, y, groups)
        return ElasticNet(alpha=penalty, l1_ratio=share)
