"""Peaked Signal's Asymmetric Least Squares Algorithm (Oller-Moreno et al. 2014)."""

import math

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.jit import kernel

# Enough traces to fill the vector units, and few enough to stay in the processor's cache.
_TRACES_AT_ONCE = 16
# Keeps the system positive definite, and the weights clear of slow denormal numbers.
_LEAST_LOG_WEIGHT = -60.0


def psalsa(traces: Floats, *, lam: float, p: float, k: float, iterations: int) -> Floats:
    """Return the baseline of each row of `traces`, which have at least four points.

    Each iteration solves `(W + lam D'D) z = W y` with second differences, then weights a point
    by `p exp(-(y - z) / k)` above the baseline and `1 - p` below it. Unlike the paper's, the
    iteration count is fixed, so that a baseline does not depend on the traces solved beside it.
    """
    size = traces.shape[1]
    bands = lam * _penalty_bands(size)
    baselines = np.empty(traces.shape)
    for first in range(0, len(traces), _TRACES_AT_ONCE):
        batch = slice(first, first + _TRACES_AT_ONCE)
        signal = np.ascontiguousarray(traces[batch].T, dtype=np.float64)
        weights = np.ones_like(signal)
        work = np.zeros((3, size + 4, signal.shape[1]))
        # A count that is part of the type lets the compiler drop the loops over a lone trace.
        lone = True if signal.shape[1] == 1 else None
        for _ in range(iterations):
            _iterate(signal, weights, bands, p, k, work, lone)
            np.exp(weights, out=weights)
        baselines[batch] = work[0, 2:-2].T
    return baselines


def _penalty_bands(size: int) -> Floats:
    """Return the diagonal of D'D and the two bands beside it."""
    rows = np.ones(size - 2)
    return np.array([np.convolve(rows, band) for band in ([1, 4, 1], [-2, -2, 0], [1, 0, 0])])


@kernel
def _iterate(
    signal: Floats,
    weights: Floats,
    bands: Floats,
    p: float,
    k: float,
    work: Floats,
    lone: bool | None,
) -> None:
    """Solve by banded LDL' into `work[0]`, and replace `weights` by the next weights' logarithms.

    Traces are columns, so the inner loops are vectorised. `work` has two rows of zeros at each end.
    """
    size = len(signal)
    count = signal.shape[1] if lone is None else 1
    z, inverse, link = work[0], work[1], work[2]
    for i in range(size):
        diagonal, beside = bands[0, i], bands[1, i]
        one_back, two_back = bands[2, i - 1], bands[2, i - 2]
        for j in range(count):
            # Ordered so that one multiply-add and one division are all that waits on the last row.
            last, coupling = inverse[i + 1, j], link[i + 1, j]
            pivot = weights[i, j] + diagonal - two_back * two_back * inverse[i, j]
            scale = inverse[i + 2, j] = 1 / (pivot - coupling * coupling * last)
            link[i + 2, j] = beside - one_back * coupling * last
            right = weights[i, j] * signal[i, j] - two_back * z[i, j]
            z[i + 2, j] = (right - coupling * z[i + 1, j]) * scale
    above, below, decay = math.log(p), math.log(1 - p), 1 / k
    for step in range(size):
        i = max(size - 1 - step, 0)
        two_ahead = bands[2, i]
        for j in range(count):
            near, far = link[i + 2, j] * inverse[i + 2, j], two_ahead * inverse[i + 2, j]
            level = z[i + 2, j] - far * z[i + 4, j] - near * z[i + 3, j]
            z[i + 2, j] = level
            excess = signal[i, j] - level
            weights[i, j] = max(above - excess * decay, _LEAST_LOG_WEIGHT) if excess > 0 else below
