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
# In sigmas: where the foot sets in, and the length over which it falls. It rises ten times as fast.
_FOOT_START, _FOOT_FALL, _FOOT_STEEPNESS = 1.0, 5.0, 10


def profiles(shapes: Floats, times: Floats) -> Floats:
    """Return a row for each shape, with a height of about 1."""
    return profiles_and_slopes(shapes, times)[: len(shapes)]


@kernel
def profiles_and_slopes(shapes: Floats, times: Floats) -> Floats:
    """Return a row for each shape, and then a row for its slope by each of its terms."""
    count = len(shapes)
    rows = np.empty((count * (1 + TERMS), times.size))
    for k in range(count):
        per_sigma, slopes = math.exp(-shapes[k, LOG_SIGMA]), count + TERMS * k
        for i in range(times.size):
            x = min(max((times[i] - shapes[k, TIME]) * per_sigma, -30.0), 300.0)
            spread = max(2 + shapes[k, TAILING] * x, 1e-9)
            lean = x / spread
            body = math.exp(-x * lean) if x * lean < 30 else 0.0
            fall = math.exp((x - _FOOT_START) * (1 / _FOOT_FALL))
            rise = 1 / fall**_FOOT_STEEPNESS
            foot = 1 / (rise + fall)
            descent = body * lean * (2 - shapes[k, TAILING] * lean)
            bend = (fall - rise * _FOOT_STEEPNESS) * (1 / _FOOT_FALL)
            descent += shapes[k, FOOT] * foot * foot * bend
            rows[k, i] = body + shapes[k, FOOT] * foot
            rows[slopes + TIME, i] = descent * per_sigma
            rows[slopes + LOG_SIGMA, i] = descent * x
            rows[slopes + TAILING, i] = body * x * lean * lean
            rows[slopes + FOOT, i] = foot
    return rows
