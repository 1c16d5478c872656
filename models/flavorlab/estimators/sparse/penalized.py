"""The lasso and the elastic net, at the penalty that a criterion chooses."""

import numpy as np

from flavorlab.estimators.sparse.base import SparseRegression
from flavorlab.estimators.sparse.criteria import Criterion
from flavorlab.estimators.sparse.path import penalty_path
from flavorlab.validation.folds import Folds, Groups
from flavorwatch.arrays import Floats

INNER_FOLDS = 10


class PenalizedRegression(SparseRegression):
    """`ridge_share`, below 1, weighs the ridge term: 0 is the lasso. Of several, the best wins.

    After `fit`, `losses_` has the criterion along `path_`, and `chosen_` is its lowest place.
    """

    def __init__(
        self,
        ridge_share: float | tuple[float, ...] = 0.0,
        criterion: Criterion = Criterion.CV,
        seed: int = 0,
        log: bool = False,
    ) -> None:
        self.ridge_share = ridge_share
        self.criterion = criterion
        self.seed = seed
        self.log = log

    def _solve(self, inputs: Floats, target: Floats, groups: Groups) -> tuple[Floats, float]:
        folds = Folds(INNER_FOLDS, self.seed)
        paths = (penalty_path(inputs, target, share) for share in np.ravel(self.ridge_share))
        tried = ((p, p.losses(self.criterion, inputs, target, groups, folds)) for p in paths)
        self.path_, self.losses_ = min(tried, key=lambda pair: pair[1].min())
        self.chosen_ = int(self.losses_.argmin())
        penalty = float(self.path_.penalties[self.chosen_])
        return self.path_.weights[self.chosen_], penalty * self.path_.ridge_share
