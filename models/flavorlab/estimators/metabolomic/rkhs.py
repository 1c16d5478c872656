"""Regression in a reproducing kernel Hilbert space, of which GBLUP is the linear case."""

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import pairwise_kernels

from flavorlab.estimators.metabolomic.tuning import TunedRegressor
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats

# Against the inputs' total variance, these run from a nearly linear kernel to a local one.
GAMMAS = (0.03, 0.1, 0.3, 1.0)
NOISE_RATIOS = np.geomspace(1e-4, 1e3, 85)


class KernelBlup(TunedRegressor):
    """The best linear unbiased predictor of a centred target, under a Gaussian or linear kernel.

    The width and the ratio of noise to signal maximise the marginal likelihood, which one
    eigendecomposition gives for every ratio. The paper samples the ratio instead.
    """

    def __init__(self, kernel: str = "rbf") -> None:
        self.kernel = kernel

    def tune(self, X: Floats, y: Floats, groups: Groups) -> KernelRidge:
        gammas = np.array(GAMMAS) / X.var(axis=0).sum() if self.kernel == "rbf" else [None]
        _, noise, gamma = min((*self._best_noise(X, y, gamma), gamma) for gamma in gammas)
        return KernelRidge(alpha=noise, kernel=self.kernel, gamma=gamma)

    def _best_noise(self, X: Floats, y: Floats, gamma: float | None) -> tuple[float, float]:
        """Return the least deviance, and the noise that gives it."""
        kernel = pairwise_kernels(X, metric=self.kernel, filter_params=True, gamma=gamma)
        # Centring spent one degree of freedom. Left in, it would pass for a noiseless observation.
        kernel = kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean()
        values, vectors = np.linalg.eigh(kernel)
        noises = NOISE_RATIOS * values.mean()
        variances = np.maximum(values, 0) + noises[:, None]
        fit = (len(y) - 1) * np.log(((y @ vectors) ** 2 / variances).sum(axis=1))
        deviances = fit + np.log(variances).sum(axis=1) - np.log(noises)
        return float(deviances.min()), float(noises[deviances.argmin()])
