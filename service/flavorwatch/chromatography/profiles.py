"""The shape of one compound's peak.

It is an exponential-Gaussian hybrid (Lan and Jorgenson 2001), which leans either way, plus the
long low foot that an active surface leaves behind a real peak.
"""

import math

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.jit import kernel

# A shape is a row of these four terms.
TIME, LOG_SIGMA, TAILING, FOOT = range(4)
TERMS = 4
WIDTH_IN_SIGMAS = math.sqrt(8 * math.log(2))
# In sigmas: where the foot sets in, and the lengths over which it rises and falls.
_FOOT_START, _FOOT_RISE, _FOOT_FALL = 1.0, 0.5, 5.0


def profiles(shapes: Floats, times: Floats) -> Floats:
    """Return a row for each shape, with a height of about 1."""
    return profiles_and_slopes(shapes, times)[: len(shapes)]


@kernel
def profiles_and_slopes(shapes: Floats, times: Floats) -> Floats:
    """Return a row for each shape, and then a row for its slope by each of its terms."""
    count = len(shapes)
    rows = np.empty((count * (1 + TERMS), times.size))
    for k in range(count):
        sigma, slopes = math.exp(shapes[k, LOG_SIGMA]), count + TERMS * k
        for i in range(times.size):
            x = min(max((times[i] - shapes[k, TIME]) / sigma, -30.0), 300.0)
            spread = max(2 + shapes[k, TAILING] * x, 1e-9)
            body = math.exp(-x * x / spread) if x * x < 30 * spread else 0.0
            rise = math.exp((_FOOT_START - x) / _FOOT_RISE)
            fall = math.exp((x - _FOOT_START) / _FOOT_FALL)
            foot = 1 / (rise + fall)
            descent = body * x * (spread + 2) / (spread * spread)
            descent += shapes[k, FOOT] * foot * foot * (fall / _FOOT_FALL - rise / _FOOT_RISE)
            rows[k, i] = body + shapes[k, FOOT] * foot
            rows[slopes + TIME, i] = descent / sigma
            rows[slopes + LOG_SIGMA, i] = descent * x
            rows[slopes + TAILING, i] = body * x * x * x / (spread * spread)
            rows[slopes + FOOT, i] = foot
    return rows
