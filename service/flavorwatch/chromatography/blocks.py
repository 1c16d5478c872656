"""Averaging a trace in blocks of points, and stretching it back."""

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.jit import kernel

FEWEST_POINTS = 8


def block_size(wanted: float, size: int) -> int:
    """Return the whole block size, up to `wanted`, that leaves a trace enough points."""
    return max(1, min(int(wanted), size // FEWEST_POINTS))


def averaged(values: Floats, block: int) -> Floats:
    """Return the means of whole blocks along the last axis."""
    if block == 1:
        return values
    count = values.shape[-1] // block
    blocks = values[..., : count * block].reshape(*values.shape[:-1], count, block)
    return np.asarray(blocks @ np.full(block, 1 / block))


@kernel
def stretched(levels: Floats, block: int, size: int) -> Floats:
    """Interpolate rows that have a value for each block of points back to `size` points."""
    last = levels.shape[1] - 1
    out = np.empty((len(levels), size))
    for row in range(len(levels)):
        for i in range(size):
            place = min(max((i + 0.5) * (1 / block) - 0.5, 0.0), last)
            left = int(place)
            rise = levels[row, min(left + 1, last)] - levels[row, left]
            out[row, i] = levels[row, left] + rise * (place - left)
    return out
