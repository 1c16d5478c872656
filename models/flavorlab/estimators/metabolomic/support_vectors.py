"""Support vector regression, on caret's grids."""

from itertools import product

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, pairwise_kernels
from sklearn.svm import SVR

from flavorlab.estimators.metabolomic.tuning import TunedRegressor
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats


class LinearSupportVectors(TunedRegressor):
    """A linear kernel, with the cost tuned."""

    kernel = "linear"
    costs = (0.025, 0.0325, 0.05)

    def gammas(self, X: Floats) -> list[float]:
        """Return the kernel's inverse squared widths to try; a linear kernel ignores its one."""
        return [1.0]

    def tune(self, X: Floats, y: Floats, groups: Groups) -> SVR:
        gammas = self.gammas(X)

        def path(rows: Floats, target: Floats, held: Floats) -> list[Floats]:
            predictions = []
            for gamma in gammas:
                both = np.vstack([rows, held])
                kernel = pairwise_kernels(both, rows, self.kernel, filter_params=True, gamma=gamma)
                for cost in self.costs:
                    model = SVR(kernel="precomputed", C=cost).fit(kernel[: len(rows)], target)
                    predictions.append(model.predict(kernel[len(rows) :]))
            return predictions

        gamma, cost = self.least_error([*product(gammas, self.costs)], path, X, y, groups)
        return SVR(kernel=self.kernel, gamma=gamma, C=cost)


class RadialSupportVectors(LinearSupportVectors):
    """A Gaussian kernel whose width comes from the distances between rows, with the cost tuned."""

    kernel = "rbf"
    costs = (0.25, 0.5, 1.0)

    def gammas(self, X: Floats) -> list[float]:
        return [sum(_gamma_range(X)) / 2]


class RadialSigmaSupportVectors(RadialSupportVectors):
    """A Gaussian kernel, with both the width and the cost tuned."""

    def gammas(self, X: Floats) -> list[float]:
        return [float(gamma) for gamma in np.linspace(*_gamma_range(X), num=3)]


def _gamma_range(X: Floats) -> tuple[float, float]:
    """Return the inverse of the outer deciles of the squared distances, like kernlab's `sigest`."""
    distances = euclidean_distances(X, squared=True)
    far, near = np.quantile(distances[distances > 1e-9], [0.9, 0.1])
    return 1 / far, 1 / near
