"""Numbering an array's distinct values by hashing, which is several times as fast as sorting."""

import numpy as np
from numpy.typing import NDArray

from flavorwatch.arrays import Ints
from flavorwatch.jit import kernel

# Knuth's multiplier.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
# The table is never over half full, for up to 2**16 values.
_SLOT_BITS = 17


@kernel
def numbered(bits: NDArray[np.uint64], most: int) -> tuple[Ints, Ints]:
    """Return where each distinct value first stands, and each value's number, until too many."""
    slots = np.full(1 << _SLOT_BITS, -1, np.int32)
    firsts, numbers, count = np.empty(most, np.int64), np.empty(bits.size, np.int64), 0
    for i in range(bits.size):
        slot = np.int64(bits[i] * _GOLDEN >> np.uint64(64 - _SLOT_BITS))
        while slots[slot] >= 0 and bits[firsts[slots[slot]]] != bits[i]:
            slot = (slot + 1) & (slots.size - 1)
        if slots[slot] < 0:
            if count == most:
                return firsts, numbers[:i]
            slots[slot], firsts[count], count = count, i, count + 1
        numbers[i] = slots[slot]
    return firsts[:count], numbers
