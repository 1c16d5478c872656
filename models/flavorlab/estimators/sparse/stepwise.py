"""Two-way stepwise regression by BIC."""

import numpy as np

from flavorlab.algebra import basis, partial_shares, residuals
from flavorlab.estimators.sparse.base import SparseRegression
from flavorlab.estimators.sparse.criteria import Criterion
from flavorlab.estimators.sparse.scores import information
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats


class StepwiseRegression(SparseRegression):
    """From the empty model, add or drop whichever variable lowers BIC most, until none does.

    After `fit`, `steps_` has each move's column, whether it was added, and the BIC after it.
    """

    def __init__(self, log: bool = False) -> None:
        self.log = log

    def _solve(self, inputs: Floats, target: Floats, groups: Groups) -> tuple[Floats, float]:
        def bic(columns: set[int]) -> float:
            errors = residuals(target, basis(inputs[:, sorted(columns)]))
            return float(information(Criterion.BIC, np.mean(errors**2), len(columns), inputs.shape))

        chosen: set[int] = set()
        self.steps_: list[tuple[int, bool, float]] = []
        while True:
            newcomer = int(
                partial_shares(target, inputs, basis(inputs[:, sorted(chosen)])).argmax()
            )
            score, column = min((bic(chosen ^ {column}), column) for column in {newcomer, *chosen})
            if score >= bic(chosen):
                return least_squares(inputs, target, sorted(chosen)), 0.0
            chosen ^= {column}
            self.steps_.append((column, column in chosen, score))


def least_squares(inputs: Floats, target: Floats, columns: list[int]) -> Floats:
    """Return a weight for every input, which is zero outside `columns`."""
    weights = np.zeros(inputs.shape[1])
    weights[columns] = np.linalg.lstsq(inputs[:, columns], target)[0]
    return weights
