"""Peaks' limits, heights and areas, by the rules of a chromatographic integrator.

Merged peaks are parted by a drop line. A small peak on the tail of a large one, or on a hump that
the baseline did not follow, is skimmed off it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.apexes import crossing
from flavorwatch.chromatography.shapes import fit_top
from flavorwatch.jit import kernel

PeakTable = NDArray[np.void]

# `start`, `apex` and `end` index the trace. `floor` is the level that `height` is measured from.
PEAK_ROW = np.dtype(
    [(name, np.int64) for name in ("start", "apex", "end")]
    + [(name, np.float64) for name in ("rt_s", "height", "area", "width_s", "floor", "noise")]
)

# In half widths from the apex: how far a tail is followed, and how near a merged peak's valley is.
_REACH = 14.0
_MERGED = 4.0
_RIDER_RATIO = 10.0
_TOP_SHARE = 0.7


@kernel
def delimit(smooth: Floats, noise: Floats, turns: Ints, peaks: PeakTable) -> Floats:
    """Set each peak's limits on a baseline-free trace, and return the pedestal under the peaks."""
    near_valley = np.zeros((len(peaks), 2), np.bool_)
    for n in range(len(peaks)):
        apex = peaks[n]["apex"] = turns[2 * n + 1]
        before, after = turns[2 * n], turns[2 * n + 2]
        front, back = _half_width(smooth, apex, before), _half_width(smooth, apex, after)
        behind = n > 0 and near_valley[n - 1, 1]
        merged = behind and smooth[turns[2 * n - 1]] < _RIDER_RATIO * smooth[apex]
        if smooth[before] > smooth[apex] / 3 and not merged:
            # On a falling tail, the back of a peak cannot be told from the tail itself.
            back = min(back, max(1.5 * front, 1.0))
        foot = smooth[apex] * 1e-4
        start = crossing(smooth, apex, max(before, apex - int(_REACH * front) - 1), foot)
        end = crossing(smooth, apex, min(after, apex + int(_REACH * back) + 1), foot)
        peaks[n]["start"], peaks[n]["end"] = math.floor(start), math.ceil(end)
        near_valley[n, 0] = apex - before <= _MERGED * front + 1
        near_valley[n, 1] = after - apex <= _MERGED * back + 1

    pedestal = np.zeros(smooth.size)
    first = 0
    for n in range(len(peaks)):
        ratio = _neighbour_ratio(smooth, peaks, n, n + 1)
        # Drop lines overstate a small peak behind a large one, but not one in front of it.
        if not (
            1 / _RIDER_RATIO < ratio < math.inf and near_valley[n, 1] and near_valley[n + 1, 0]
        ):
            start, end = peaks[first]["start"], peaks[n]["end"]
            # Where the signal in a valley is this group's own, its floor does not climb to it.
            lower = min(smooth[start], smooth[end])
            left = smooth[start] if _neighbour_ratio(smooth, peaks, first, first - 1) > 1 else lower
            right = smooth[end] if ratio > _RIDER_RATIO else lower
            _skim(smooth, start, end, left, right, 10 * noise[start], pedestal)
            first = n + 1
    return pedestal


@kernel
def _half_width(smooth: Floats, apex: int, valley: int) -> float:
    middle = (smooth[apex] + max(smooth[valley], 0.0)) / 2
    return abs(crossing(smooth, apex, valley, middle) - apex)


@kernel
def _neighbour_ratio(smooth: Floats, peaks: PeakTable, n: int, other: int) -> float:
    """Return how many times taller a touching peak is, above their valley. Infinite if none."""
    if other < 0 or other >= len(peaks):
        return math.inf
    valley = peaks[min(n, other)]["end"]
    if valley != peaks[max(n, other)]["start"]:
        return math.inf
    return float(smooth[peaks[other]["apex"]] / smooth[peaks[n]["apex"]])


@kernel
def _skim(
    smooth: Floats, start: int, end: int, left: float, right: float, offset: float, pedestal: Floats
) -> None:
    """Pull a string taut under the trace between two levels, on a log scale since tails decay."""
    left, right = math.log1p(max(left, 0.0) / offset), math.log1p(max(right, 0.0) / offset)
    while start < end and max(left, right) > 0:
        touch, slope = end, (right - left) / (end - start)
        for i in range(start + 1, end):
            rise = math.log1p(max(smooth[i], 0.0) / offset) - left
            if rise < slope * (i - start):
                touch, slope = i, rise / (i - start)
        for i in range(start, touch + 1):
            pedestal[i] = offset * math.expm1(left + slope * (i - start))
        start, left = touch, left + slope * (touch - start)


@kernel
def measure(times_s: Floats, excess: Floats, smooth: Floats, peaks: PeakTable) -> None:
    """Set each peak's time, height, width and area. Both traces are free of any pedestal."""
    for peak in peaks:
        start, apex, end = peak["start"], peak["apex"], peak["end"]
        first = math.ceil(crossing(smooth, apex, start, _TOP_SHARE * smooth[apex]))
        last = math.floor(crossing(smooth, apex, end, _TOP_SHARE * smooth[apex]))
        first, last = min(first, apex - 1), max(last, apex + 1)
        clear = smooth[apex] > 30 * peak["noise"]
        terms = 4 if clear and last - first >= 4 else 3
        rt_s, height = fit_top(times_s, excess, first, apex, last, terms)
        # The raw trace gives a narrow peak's true width, and the smooth one a noisy peak's.
        flanks = excess if clear and last - first < 12 else smooth
        points = crossing(flanks, apex, end, height / 2) - crossing(flanks, apex, start, height / 2)
        peak["rt_s"], peak["height"] = rt_s, height
        peak["width_s"] = max(points, 1.0) * (times_s[apex + 1] - times_s[apex - 1]) / 2
        for i in range(start, end):
            peak["area"] += (excess[i] + excess[i + 1]) / 2 * (times_s[i + 1] - times_s[i])
