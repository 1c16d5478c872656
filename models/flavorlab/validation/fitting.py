"""Fitting an estimator so that its own inner folds respect the groups too."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from flavorlab.validation.folds import Groups, Target
from flavorwatch.arrays import Floats


def fit_model(estimator: BaseEstimator, rows: Floats, target: Target, groups: Groups = None) -> Any:
    """Return a fitted clone.

    `groups` reaches a `fit` that has a parameter of that name, a search, and any such step of a
    pipeline. An estimator that wraps others passes it on by fitting them with this function.
    """
    keys = [] if groups is None else _group_keys(estimator)
    return clone(estimator).fit(rows, target, **dict.fromkeys(keys, groups))


def predict_rows(model: Any, rows: Floats, classes: Target | None = None) -> Floats:
    """Return values [rows], or probabilities [rows, classes] if given the sorted classes.

    A class that the model never saw has no probability.
    """
    if classes is None:
        return np.asarray(model.predict(rows), dtype=np.float64).ravel()
    probabilities = np.zeros((len(rows), len(classes)))
    probabilities[:, np.searchsorted(classes, model.classes_)] = model.predict_proba(rows)
    return probabilities


def _group_keys(estimator: BaseEstimator) -> list[str]:
    if isinstance(estimator, Pipeline):
        return [f"{name}__{key}" for name, step in estimator.steps for key in _group_keys(step)]
    searches = isinstance(estimator, GridSearchCV | RandomizedSearchCV)
    return ["groups"] if searches or has_fit_parameter(estimator, "groups") else []
