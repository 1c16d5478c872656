"""Which compounds drive a rating: their importance to boosting, and their effects in BayesA."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from flavorlab.data.dataset import Dataset
from flavorlab.estimators.entry import Task
from flavorlab.estimators.metabolomic.bayesian import RHAT_LIMIT
from flavorlab.estimators.registry import find_entry
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.fitting import fit_model
from flavorlab.validation.folds import Folds
from flavorwatch.arrays import Floats

SHUFFLES = 10


@dataclass(frozen=True)
class Importance:
    """Arrays have one entry an input; one that never varies has NaN for its effect.

    `error_rise` is the rise in boosting's held-out squared error when the input is shuffled, as a
    share of the target's variance. `effects` are in the target's standard deviations for one of
    the input's. `metrics` are boosting's, held out.
    """

    dataset: Dataset
    error_rise: Floats
    effects: Floats
    effect_deviations: Floats
    converged: bool
    metrics: dict[str, float]

    @property
    def scaled(self) -> Floats:
        """The rise in error on the paper's scale, from 0 to 100."""
        return np.asarray(100 * np.maximum(self.error_rise, 0) / max(self.error_rise.max(), 1e-12))


def compound_importance(dataset: Dataset, folds: Folds) -> Importance:
    """Fit both models. Importance is measured on rows that boosting did not see."""
    boosting, bayes = (
        find_entry(name, Task.REGRESSION).build(folds.seed)
        for name in ("gradient-boosting", "bayes-a")
    )
    rows, target, random = dataset.rows, dataset.target, np.random.default_rng(folds.seed)
    held_out = cross_validate(boosting, rows, target, dataset.groups, folds)
    shuffled = sum(
        _shuffled_errors(model, rows[held], target[held], rows, random)
        for fold, model in enumerate(held_out.models)
        for held in [held_out.folds == fold]
    )
    rise = (shuffled / len(rows) - np.mean((held_out.predicted - target) ** 2)) / target.var()
    fitted = fit_model(bayes, rows, target)
    effects = np.full((2, rows.shape[1]), np.nan)
    effects[:, fitted.varied_] = fitted.model_.coef_, fitted.model_.coef_deviation_
    converged = fitted.model_.rhat_ <= RHAT_LIMIT
    return Importance(dataset, rise, effects[0], effects[1], converged, held_out.metrics())


def _shuffled_errors(
    model: Any, rows: Floats, target: Floats, donors: Floats, random: np.random.Generator
) -> Floats:
    """Return the sum of squared errors with each column in turn taken from random `donors`.

    Donors come from the whole table, since a fold of one panel would hide what differs by panel.
    """
    copies, truth = np.tile(rows, (SHUFFLES, 1)), np.tile(target, SHUFFLES)
    drawn = donors[random.integers(len(donors), size=len(copies))]
    columns = np.arange(rows.shape[1])
    predictions = (model.predict(np.where(columns == j, drawn, copies)) for j in columns)
    return np.array([((predicted - truth) ** 2).sum() / SHUFFLES for predicted in predictions])
