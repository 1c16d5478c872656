"""Coordinate descent for the lasso and the elastic net (Friedman et al. 2007)."""

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.jit import kernel

MAX_SWEEPS = 10_000


@kernel
def descend(
    gram: Floats, gradient: Floats, weights: Floats, l1: Floats, l2: float, tolerance: float
) -> None:
    """Minimise `w'Gw / 2 - c'w + sum(l1 |w|) + l2 w'w / 2`, from and into `weights`.

    `gradient` holds `c - Gw` and is kept up to date, so the next penalty of a path starts warm.
    An infinite entry of `l1` keeps that variable out.
    """
    count = len(weights)
    for _ in range(MAX_SWEEPS):
        largest_step = 0.0
        for j in range(count):
            pull = gradient[j] + gram[j, j] * weights[j]
            excess = abs(pull) - l1[j]
            weight = np.sign(pull) * excess / (gram[j, j] + l2) if excess > 0 else 0.0
            step = weight - weights[j]
            if step != 0:
                weights[j] = weight
                row = gram[j]
                for k in range(count):
                    gradient[k] -= step * row[k]
                largest_step = max(largest_step, abs(step))
        if largest_step < tolerance:
            return
