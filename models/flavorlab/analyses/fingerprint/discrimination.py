"""The classifiers of Scott et al. (2010), tested in folds and across experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

from flavorlab.analyses.class_samples import ClassSamples
from flavorlab.estimators.classifiers.committee import BestCandidate
from flavorlab.estimators.classifiers.linear import partial_least_squares, principal_discriminants
from flavorlab.estimators.classifiers.nonlinear import linear_machine
from flavorlab.estimators.preparation import median_imputer, prepared
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.fitting import fit_model
from flavorlab.validation.folds import Folds, Target
from flavorlab.validation.significance import binomial_p, chance_accuracy
from flavorwatch.arrays import Ints

FOREST = "random-forest"


@dataclass(frozen=True)
class ClassCalls:
    """The true and the predicted classes of samples that a model had not seen."""

    truth: Target
    predicted: Target

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted))

    @property
    def chance(self) -> float:
        return chance_accuracy(self.truth)

    @property
    def p(self) -> float:
        return binomial_p(int(np.sum(self.truth == self.predicted)), self.truth)

    def confusion(self, classes: Sequence[str]) -> Ints:
        """Return the counts, [true, predicted]."""
        true, predicted = (side[:, None] == classes for side in (self.truth, self.predicted))
        return np.asarray(true.T.astype(np.int64) @ predicted)


def paper_classifiers(trees: int, seed: int) -> dict[str, BaseEstimator]:
    """Return the four classifiers, which take the intensities without logs, as in the paper."""
    families = {
        "pls-da": partial_least_squares,
        "pc-lda": principal_discriminants,
        "svm": linear_machine,
    }
    return {
        **{
            name: make_pipeline(median_imputer(), BestCandidate(f, seed))
            for name, f in families.items()
        },
        FOREST: prepared(RandomForestClassifier(trees, random_state=seed), log=False),
    }


def calls_in_folds(model: BaseEstimator, samples: ClassSamples, folds: Folds) -> ClassCalls:
    """Predict each sample from the other folds."""
    held_out = cross_validate(model, samples.rows, samples.labels, samples.groups, folds)
    return ClassCalls(samples.labels, np.unique(samples.labels)[held_out.predicted.argmax(axis=1)])


def calls_elsewhere(
    models: Mapping[str, BaseEstimator], samples: ClassSamples, experiment: str
) -> dict[str, ClassCalls]:
    """Train on one experiment, and predict the other experiments' samples of its classes.

    Groups that it shares with them are not predicted. The result is empty if too little is left.
    """
    own = samples.where(samples.experiments == experiment)
    others = samples.where(
        np.isin(samples.labels, own.labels) & ~np.isin(samples.groups, own.groups)
    )
    if len(set(others.labels)) < 2:
        return {}
    fitted = {name: fit_model(m, own.rows, own.labels, own.groups) for name, m in models.items()}
    return {name: ClassCalls(others.labels, m.predict(others.rows)) for name, m in fitted.items()}
