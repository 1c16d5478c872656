"""Bayesian ridge, Bayesian lasso, BayesA, BayesB and BayesC."""

import warnings
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning

from flavorlab.estimators.metabolomic.gibbs import Prior, sample_effects
from flavorlab.export import primitives
from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats

RHAT_LIMIT = 1.05
LONGER_CHAIN = 4


class BayesianRegression(RegressorMixin, BaseEstimator):
    """A linear model whose `coef_` is the posterior mean under `prior`.

    `rhat_` is the largest split R-hat of any effect. Above `RHAT_LIMIT` the chain is run again,
    four times as long, and if that fails too the fit raises a `ConvergenceWarning`.
    """

    def __init__(self, prior: Prior, seed: int = 0, iterations: int = 30_000) -> None:
        self.prior = prior
        self.iterations = iterations
        self.seed = seed

    def fit(self, X: Floats, y: Floats) -> Self:
        random = np.random.default_rng(self.seed)
        for iterations in self.iterations, LONGER_CHAIN * self.iterations:
            posterior = sample_effects(X, y, self.prior, iterations, random)
            self.rhat_ = float(posterior.rhat.max())
            if self.rhat_ <= RHAT_LIMIT:
                break
        else:
            message = f"The Gibbs sampler had not converged after {iterations} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.coef_, self.coef_deviation_ = posterior.mean, posterior.deviation
        self.intercept_ = y.mean() - X.mean(axis=0) @ self.coef_
        return self

    def predict(self, X: Floats) -> Floats:
        return np.asarray(X @ self.coef_ + self.intercept_)

    def to_onnx(self, graph: Graph, rows: str) -> str:
        return primitives.linear(graph, rows, self.coef_, self.intercept_)
