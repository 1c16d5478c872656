"""Names for the array types that both packages pass around, and what NumPy lacks."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return the runs of whole numbers with these starts and lengths, one after another."""
    indices: Ints = np.repeat(starts + lengths - np.cumsum(lengths), lengths)
    return indices + np.arange(indices.size)
