"""A run's chromatogram, packed into a few kilobytes for `chromatogram.js`."""

import base64
import zlib
from collections.abc import Sequence

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.chromatogram import Chromatogram

# Times are kept to a millisecond, and counts to one part in 4,000, on a scale that admits zero.
_STEPS_A_SECOND = 1000
_STEPS_AN_E_FOLD = 2000


def packed_trace(trace: Chromatogram, more: Sequence[Floats] = ()) -> dict[str, str | int]:
    """Return times, counts, baseline and any more rows of counts, as deflated differences."""
    levels = np.arcsinh([trace.counts, trace.baseline, *more]) * _STEPS_AN_E_FOLD
    steps = np.diff(np.rint([trace.times_s * _STEPS_A_SECOND, *levels]), prepend=0).astype("<i4")
    # Like bytes lie together, so the high ones, which hardly vary, deflate to nearly nothing.
    planes = steps.view(np.uint8).reshape(-1, 4).T
    return {
        "bytes": base64.b64encode(zlib.compress(planes.tobytes())).decode(),
        "rows": len(steps),
        "stepsASecond": _STEPS_A_SECOND,
        "stepsAnEFold": _STEPS_AN_E_FOLD,
    }
