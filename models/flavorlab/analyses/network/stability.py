"""The lasso with stability selection (Meinshausen and Bühlmann 2010)."""

from math import isqrt

import numpy as np

from flavorlab.algebra import standardise
from flavorlab.estimators.sparse.entry_order import entry_order
from flavorwatch.arrays import Floats, Mask

HALF_SAMPLES = 100
FIRST_TO_ENTER = 4


def stable_predictors(inputs: Floats, target: Floats, rng: np.random.Generator) -> Mask:
    """Return the inputs that are among the first to enter in enough half-samples.

    "Enough" bounds the expected false selections, `q² / (p (2π - 1))`, at one. With fewer than
    16 inputs no share π can do so for the first four, so fewer are taken.
    """
    rows, count = inputs.shape
    first = min(FIRST_TO_ENTER, isqrt(count))
    times = np.zeros(count)
    for _ in range(HALF_SAMPLES):
        half = rng.permutation(rows)[: rows // 2]
        times[entry_order(standardise(inputs[half]), standardise(target[half]), first)] += 1
    return np.asarray(times / HALF_SAMPLES >= (first**2 / count + 1) / 2)
