"""How much of one ion moves with another across a peak."""

import math

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.detection import Detection
from flavorwatch.chromatography.integration import PeakTable
from flavorwatch.jit import kernel

_REACH_IN_WIDTHS = 1.0


def ion_ratios(
    detection: Detection, peaks: PeakTable, other: Floats, threshold: float
) -> tuple[list[float], list[float]]:
    """Return the other ion's ratio to the trace at each peak, and the ratio's standard error.

    The ratio is a regression slope beside a straight background, so it needs no baseline. An ion
    that belongs to a neighbouring peak fits badly, and so gets a large error.
    """
    trace = detection.chromatogram
    ratios, errors = np.empty((2, len(peaks)))
    _regress(trace.times_s, trace.counts, other, peaks, threshold, ratios, errors)
    return ratios.tolist(), errors.tolist()


@kernel
def _regress(
    times_s: Floats,
    x: Floats,
    y: Floats,
    peaks: PeakTable,
    threshold: float,
    ratios: Floats,
    errors: Floats,
) -> None:
    for row in range(len(peaks)):
        peak = peaks[row]
        apex = peak["apex"]
        reach = round(_REACH_IN_WIDTHS * peak["width_s"] / (times_s[apex + 1] - times_s[apex]))
        first = max(min(max(apex - reach, peak["start"]), apex - 3), 0)
        last = min(max(min(apex + reach, peak["end"]), apex + 3), x.size - 1)
        sx = sy = sxx = sxy = syy = stt = stx = sty = 0.0
        censored = False
        for i in range(first, last + 1):
            t = i - (first + last) / 2
            sx, sy, stt, stx, sty = (
                sx + x[i],
                sy + y[i],
                stt + t * t,
                stx + t * x[i],
                sty + t * y[i],
            )
            sxx, sxy, syy = sxx + x[i] * x[i], sxy + x[i] * y[i], syy + y[i] * y[i]
            censored |= y[i] <= 0
        n = last - first + 1
        xx = max(sxx - sx * sx / n - stx * stx / stt, 1e-300)
        xy = sxy - sx * sy / n - stx * sty / stt
        residual = max(syy - sy * sy / n - sty * sty / stt - xy * xy / xx, 0.0)
        ratios[row] = xy / xx
        # Few points give a poor idea of their own scatter, so the error has two floors.
        floor = max(peak["noise"] / 4, threshold / 2 if censored else 0.0) / peak["height"]
        errors[row] = max(math.sqrt(residual / max(n - 3, 1) / xx), floor)
