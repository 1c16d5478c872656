"""The noise of traces, from fourth differences, which peaks and drift hardly enter."""

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.blocks import stretched
from flavorwatch.jit import kernel

_BLOCK_POINTS = 32
_NEIGHBOUR_BLOCKS = 4
_NEAR_POINTS = 6
# For normal noise: the standard deviation over the mean size of its lower three quarters, or all.
_TRIMMED_TO_DEVIATION = 1.943
_MEAN_TO_DEVIATION = 1.2533


@kernel
def roughness(traces: Floats) -> Floats:
    """Return each point's absolute fourth difference, scaled to the size of white noise."""
    rough = np.zeros(traces.shape)
    for row in range(len(traces)):
        y, out = traces[row], rough[row]
        for i in range(y.size - 4):
            out[i + 2] = abs(y[i] + y[i + 4] - 4 * (y[i + 1] + y[i + 3]) + 6 * y[i + 2]) * 70**-0.5
    return rough


def background_noise(rough: Floats) -> Floats:
    """Return the noise's standard deviation at each point, as it would be without the peaks.

    It is a running median of the trimmed means of blocks, because column bleed makes it grow.
    """
    rows, size = rough.shape
    block = min(_BLOCK_POINTS, size)
    count = size // block
    blocks = np.sort(rough[:, : count * block].astype(np.float32).reshape(rows, count, block))
    lows = blocks[:, :, : block * 3 // 4].mean(axis=2, dtype=np.float64)
    span = min(2 * _NEIGHBOUR_BLOCKS + 1, count)
    around = (np.arange(count) - _NEIGHBOUR_BLOCKS).clip(0, count - span)[:, None] + np.arange(span)
    levels = _TRIMMED_TO_DEVIATION * np.sort(lows[:, around])[:, :, span // 2]
    return stretched(np.ascontiguousarray(levels), block, size)


@kernel
def local_noise(rough: Floats, noise: Floats) -> Floats:
    """Return one trace's noise at each point as it is, which is more on a peak than beside it."""
    local = noise.copy()
    total = 0.0
    for i in range(rough.size + _NEAR_POINTS):
        if i < rough.size:
            total += rough[i]
        if i > 2 * _NEAR_POINTS:
            total -= rough[i - 2 * _NEAR_POINTS - 1]
        if i >= _NEAR_POINTS:
            mean = total * (_MEAN_TO_DEVIATION / (2 * _NEAR_POINTS + 1))
            local[i - _NEAR_POINTS] = max(noise[i - _NEAR_POINTS], mean)
    return local
