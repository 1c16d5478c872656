"""Baselines of real traces: psalsa on the logarithm, guarded against zeros and dips."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.blocks import averaged, block_size, stretched
from flavorwatch.chromatography.psalsa import psalsa

_POINTS_A_PEAK = 4
_STIFFNESS_IN_WIDTHS = 2.0
_OFFSET_DEVIATIONS = 3.0
# psalsa runs along the lower edge of the noise, about this many deviations under its middle.
_ENVELOPE_DEVIATIONS = 1.5
# A dip is sought in a stretch of level trace this long, and is this far under it.
_DIP_WINDOW_IN_WIDTHS = 30
_DIP_SPREADS = 12.0
_DIP_SHARE = 0.1


def baselines(traces: Floats, noise: Floats, width_points: float, floors: Floats) -> Floats:
    """Return each row's baseline in counts, stiff enough to pass under peaks of this width.

    An offset of at least `floors` keeps the logarithm from plunging at zeros and in noise.
    """
    size = traces.shape[1]
    block = block_size(width_points / _POINTS_A_PEAK, size)
    width = max(width_points / block, 2)
    offsets = np.maximum(floors, _OFFSET_DEVIATIONS * noise.min(axis=1))[:, None]
    logs = np.log10(_without_dips(averaged(traces, block), width, offsets) + offsets)
    logs = psalsa(logs, lam=(_STIFFNESS_IN_WIDTHS * width) ** 4, p=0.02, k=0.1, iterations=12)
    envelope = np.exp(logs * math.log(10)) - offsets
    envelope += averaged(noise, block) * (_ENVELOPE_DEVIATIONS / math.sqrt(block))
    return stretched(np.maximum(envelope, 0), block, size)


def _without_dips(traces: Floats, width: float, offsets: Floats) -> Floats:
    """Fill brief falls from a level trace, as when water elutes, which psalsa would follow down."""
    step = int(_DIP_WINDOW_IN_WIDTHS * width / 3)
    if traces.shape[1] < 3 * step:
        return traces
    windows = np.sort(sliding_window_view(traces.astype(np.float32), 3 * step, axis=1)[:, ::step])
    least, low, high = (windows[:, :, int(3 * step * rank)] for rank in (0, 0.35, 0.6))
    spread = high - low
    dipped = low - least > np.maximum(_DIP_SPREADS * spread, _DIP_SHARE * low) + 2 * offsets
    # What is still low at either end of the window is a step or a slope, not a dip.
    firsts = np.arange(windows.shape[1]) * step
    ends = np.minimum(traces[:, firsts], traces[:, firsts + 3 * step - 1])
    dipped &= low - ends < (low - least) / 4
    filled = traces.copy() if dipped.any() else traces
    for row, window in zip(*np.nonzero(dipped), strict=True):
        part = filled[row, firsts[window] : firsts[window] + 3 * step]
        part[part < min(ends[row, window], low[row, window]) - spread[row, window]] = low[
            row, window
        ]
    return filled
