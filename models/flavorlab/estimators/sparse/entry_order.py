"""The order in which variables enter the lasso path."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

from flavorwatch.arrays import Floats


def lasso_knots(inputs: Floats, target: Floats, count: int) -> Floats:
    """Return the exact lasso path by LARS, (knots, inputs), until `count` variables have entered.

    Both arguments are standardised. A variable may leave and come back, which takes extra steps.
    """
    steps = count
    while True:
        with warnings.catch_warnings():
            # LARS warns as it passes over a copy of a column that has entered already.
            warnings.simplefilter("ignore", ConvergenceWarning)
            knots: Floats = lars_path(inputs, target, method="lasso", max_iter=steps)[2].T
        entered = np.logical_or.accumulate(knots != 0).sum(axis=1)
        if entered[-1] >= count or len(knots) <= steps:
            return np.asarray(knots[entered <= count])
        steps *= 2


def entry_order(inputs: Floats, target: Floats, count: int) -> list[int]:
    """Return the first `count` columns to enter, or as many as ever do."""
    active = lasso_knots(inputs, target, count) != 0
    entered = np.flatnonzero(active.any(axis=0))
    return [int(j) for j in entered[np.argsort(active.argmax(axis=0)[entered], kind="stable")]]
