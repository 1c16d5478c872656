"""The lasso and the elastic net, at the penalty that a criterion chooses."""

from flavorlab.estimators.sparse.base import SparseRegression
from flavorlab.estimators.sparse.criteria import Criterion
from flavorlab.estimators.sparse.path import penalty_path
from flavorlab.validation.folds import Folds, Groups
from flavorwatch.arrays import Floats

INNER_FOLDS = 10


class PenalizedRegression(SparseRegression):
    """`ridge_share`, below 1, weighs the ridge term: 0 is the lasso.

    After `fit`, `losses_` has the criterion along `path_`, and `chosen_` is its lowest place.
    """

    def __init__(
        self,
        ridge_share: float = 0.0,
        criterion: Criterion = Criterion.CV,
        seed: int = 0,
        log: bool = False,
    ) -> None:
        self.ridge_share = ridge_share
        self.criterion = criterion
        self.seed = seed
        self.log = log

    def _solve(self, inputs: Floats, target: Floats, groups: Groups) -> tuple[Floats, float]:
        self.path_ = penalty_path(inputs, target, self.ridge_share)
        folds = Folds(INNER_FOLDS, self.seed)
        self.losses_ = self.path_.losses(self.criterion, inputs, target, groups, folds)
        self.chosen_ = int(self.losses_.argmin())
        penalty = float(self.path_.penalties[self.chosen_])
        return self.path_.weights[self.chosen_], penalty * self.ridge_share
