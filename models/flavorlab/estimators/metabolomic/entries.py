"""The paper's 18 models, by name."""

from collections.abc import Callable
from functools import partial

from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression

from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.metabolomic import linear, neural, support_vectors, trees
from flavorlab.estimators.metabolomic.bayesian import BayesianRegression
from flavorlab.estimators.metabolomic.gibbs import Prior
from flavorlab.estimators.metabolomic.relevance_vectors import RelevanceVectors
from flavorlab.estimators.metabolomic.rkhs import KernelBlup
from flavorlab.estimators.metabolomic.standardised import Standardised
from flavorlab.estimators.sparse.criteria import Criterion
from flavorlab.estimators.sparse.penalized import PenalizedRegression


def _entry(name: str, summary: str, model: Callable[[int], BaseEstimator]) -> ModelEntry:
    return ModelEntry(name, Task.REGRESSION, summary, lambda seed: Standardised(model(seed)))


def _bayesian(prior: Prior) -> Callable[[int], BaseEstimator]:
    return partial(BayesianRegression, prior)


ENTRIES = (
    _entry("linear", "Ordinary least squares", lambda _: LinearRegression()),
    _entry("pls", "Partial least squares", linear.PartialLeastSquares),
    _entry(
        "elastic-net",
        "Elastic net, mixture and penalty tuned",
        partial(PenalizedRegression, (0.25, 0.5, 0.75), Criterion.CV),
    ),
    _entry("svm-linear", "Linear support vectors", support_vectors.LinearSupportVectors),
    _entry("svm-radial", "Radial support vectors", support_vectors.RadialSupportVectors),
    _entry(
        "svm-radial-sigma",
        "Radial support vectors, width tuned",
        support_vectors.RadialSigmaSupportVectors,
    ),
    _entry("rvm", "Relevance vector machine", lambda _: RelevanceVectors()),
    _entry("rkhs", "Gaussian kernel regression by marginal likelihood", lambda _: KernelBlup()),
    _entry("random-forest", "Random forest", trees.Forest),
    _entry("gradient-boosting", "Stochastic gradient boosting", trees.Boosting),
    _entry("xgboost", "XGBoost, trees of depth two", trees.xgboost),
    _entry("neural-net", "One hidden layer with weight decay", neural.NeuralNet),
    _entry("bayesian-neural-net", "Bayesian regularised network", neural.BayesianNeuralNet),
    _entry("bayesian-ridge", "Normal effects", _bayesian(Prior.RIDGE)),
    _entry("bayesian-lasso", "Double exponential effects", _bayesian(Prior.LASSO)),
    _entry("bayes-a", "Student's t effects", _bayesian(Prior.BAYES_A)),
    _entry("bayes-b", "Effects that are zero or Student's t", _bayesian(Prior.BAYES_B)),
    _entry("bayes-c", "Effects that are zero or normal", _bayesian(Prior.BAYES_C)),
)
