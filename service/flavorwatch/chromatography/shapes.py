"""Least squares on a peak's shape."""

import math

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.algebra import eliminate
from flavorwatch.jit import kernel

_TOP_STEPS = 40


@kernel
def fit_top(
    times_s: Floats, excess: Floats, first: int, apex: int, last: int, terms: int
) -> tuple[float, float]:
    """Return the time and height of a polynomial fitted to the logarithm of a peak's top.

    That averages the noise and finds an apex between scans. Three terms are a Gaussian; a fourth
    lets it lean.
    """
    centre_s, scale_s = (times_s[first] + times_s[last]) / 2, (times_s[last] - times_s[first]) / 2
    system = np.zeros((terms, terms + 1))
    top = 0.0
    for i in range(first, last + 1):
        if excess[i] <= 0:
            return times_s[apex], excess[apex]
        top = max(top, excess[i])
        x, y, power = (times_s[i] - centre_s) / scale_s, math.log(excess[i]), 1.0
        for row in range(terms):
            system[row, terms] += power * y
            product = power
            for column in range(terms):
                system[row, column] += product
                product *= x
            power *= x
    eliminate(system)
    best_x, best_y = 0.0, -math.inf
    for step in range(_TOP_STEPS + 1):
        x, y = 2 * step / _TOP_STEPS - 1, 0.0
        for row in range(terms - 1, -1, -1):
            y = y * x + system[row, terms]
        if y > best_y:
            best_x, best_y = x, y
    return centre_s + scale_s * best_x, min(math.exp(best_y), 1.3 * top)
