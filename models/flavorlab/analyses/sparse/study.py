"""The sparse models of one target, fitted and validated side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorlab.algebra import standardise
from flavorlab.data.dataset import Dataset
from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.sparse.base import SparseRegression
from flavorlab.estimators.sparse.entry_order import entry_order
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.fitting import fit_model
from flavorlab.validation.folds import Folds
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError

MAX_INPUTS = 2500
MAX_ORDERED = 100
MODEL_COLUMNS = ("model", "variables", "df", "r2_fitted", "r2_hat", "r2", "r", "rmse")


@dataclass(frozen=True)
class SparseFit:
    """A model of all rows, and how its whole procedure did on rows that it never saw."""

    name: str
    model: SparseRegression
    metrics: dict[str, float]
    fold_shares: Floats  # for each input, the share of the folds' models that use it

    def row(self) -> tuple[object, ...]:
        """Return the values of `MODEL_COLUMNS`."""
        model = self.model
        size = np.count_nonzero(model.weights_)
        held_out = (self.metrics[name] for name in MODEL_COLUMNS[-3:])
        return (self.name, size, model.df_, model.r_squared_, model.hat_accuracy_, *held_out)


@dataclass(frozen=True)
class SparseStudy:
    """Every model of one target, and the order in which the inputs enter the lasso."""

    dataset: Dataset
    fits: tuple[SparseFit, ...]
    order: list[int]
    inputs: Floats  # as the models saw them


def study_sparse(dataset: Dataset, entries: Sequence[ModelEntry], folds: Folds) -> SparseStudy:
    """Fit each model to all rows, and again inside each fold, with all its choices."""
    if dataset.task is not Task.REGRESSION:
        raise UserError(
            f"Sparse regression needs numbers, and {dataset.target_name!r} is text. "
            "For the few compounds that tell classes apart, use flavorlab panel."
        )
    if len(dataset.inputs) > MAX_INPUTS:
        raise UserError(
            f"{dataset.source} has {len(dataset.inputs)} inputs, and the limit is {MAX_INPUTS}. "
            "Remove the columns that hold only noise."
        )
    data, fits = (dataset.rows, dataset.target, dataset.groups), []
    for entry in entries:
        estimator = entry.build(folds.seed)
        held_out = cross_validate(estimator, *data, folds)
        shares = np.mean([model.weights_ != 0 for model in held_out.models], axis=0)
        fits.append(SparseFit(entry.name, fit_model(estimator, *data), held_out.metrics(), shares))
    inputs = standardise(fits[0].model.preparation_.transform(dataset.rows))
    order = entry_order(inputs, standardise(dataset.target), MAX_ORDERED)
    return SparseStudy(dataset, tuple(fits), order, inputs)
