"""The lasso, stopped once a given number of variables have entered."""

from flavorlab.estimators.sparse.base import SparseRegression
from flavorlab.estimators.sparse.entry_order import lasso_knots
from flavorlab.validation.folds import Groups
from flavorwatch.arrays import Floats


class FirstToEnter(SparseRegression):
    """The lasso at the last penalty before variable number `count + 1` enters."""

    def __init__(self, count: int = 5, log: bool = False) -> None:
        self.count = count
        self.log = log

    def _solve(self, inputs: Floats, target: Floats, groups: Groups) -> tuple[Floats, float]:
        return lasso_knots(inputs, target, self.count)[-1], 0.0
