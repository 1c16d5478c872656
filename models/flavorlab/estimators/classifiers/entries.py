"""The classifiers by name."""

from collections.abc import Callable
from functools import partial

from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier

from flavorlab.estimators.classifiers.boosting import BoostedTrees
from flavorlab.estimators.classifiers.candidates import Family
from flavorlab.estimators.classifiers.committee import BestCandidate, DefaultClassifier
from flavorlab.estimators.classifiers.linear import partial_least_squares, principal_discriminants
from flavorlab.estimators.classifiers.nonlinear import linear_machine
from flavorlab.estimators.classifiers.perceptron import Algorithm, Design, perceptrons
from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.preparation import prepared


def _entry(name: str, summary: str, build: Callable[[int], BaseEstimator]) -> ModelEntry:
    return ModelEntry(name, Task.CLASSIFICATION, summary, build)


def _best(family: Family) -> Callable[[int], BaseEstimator]:
    return lambda seed: prepared(BestCandidate(family, seed))


ENTRIES = (
    _entry(
        "default",
        "Calibrated average of shrinkage LDAs, SVMs and trees, chosen by inner validation",
        DefaultClassifier,
    ),
    _entry(
        "perceptron",
        "Perceptron with 4 and 13 hidden units, by resilient backpropagation",
        _best(partial(perceptrons, design=Design())),
    ),
    _entry(
        "perceptron-lm",
        "Perceptron with 4 and 13 hidden units, by Levenberg-Marquardt",
        _best(partial(perceptrons, design=Design(algorithm=Algorithm.MARQUARDT))),
    ),
    _entry("pls-da", "Partial least squares discriminant analysis", _best(partial_least_squares)),
    _entry(
        "pc-lda", "Linear discriminants of principal components", _best(principal_discriminants)
    ),
    _entry("svm", "Linear support vector machines, one a pair of classes", _best(linear_machine)),
    _entry(
        "random-forest",
        "Random forest of 500 trees",
        lambda seed: prepared(RandomForestClassifier(500, random_state=seed), log=False),
    ),
    _entry("xgboost", "Gradient-boosted trees", BoostedTrees),
)
