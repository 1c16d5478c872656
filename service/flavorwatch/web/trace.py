"""A run's chromatogram, packed into a few kilobytes for `chromatogram.js`."""

import base64
import zlib
from pathlib import Path

import numpy as np

# Times are kept to a millisecond, and counts to one part in 4,000, on a scale that admits zero.
_STEPS_A_SECOND = 1000
_STEPS_AN_E_FOLD = 2000


def packed_trace(path: Path) -> dict[str, str | int] | None:
    """Return the rounded rows as deflated differences, unless a power cut took the file."""
    try:
        times_s, counts, baseline = np.load(path).astype(np.float64)
    except (FileNotFoundError, EOFError, ValueError):
        return None
    levels = np.arcsinh([counts, baseline]) * _STEPS_AN_E_FOLD
    steps = np.diff(np.rint([times_s * _STEPS_A_SECOND, *levels]), prepend=0).astype("<i4")
    # Like bytes lie together, so the high ones, which hardly vary, deflate to nearly nothing.
    planes = steps.view(np.uint8).reshape(-1, 4).T
    return {
        "bytes": base64.b64encode(zlib.compress(planes.tobytes())).decode(),
        "stepsASecond": _STEPS_A_SECOND,
        "stepsAnEFold": _STEPS_AN_E_FOLD,
    }
