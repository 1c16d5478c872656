"""A quadrupole records one mass after another, so that a peak's ions seem out of step."""

import math

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.survey import Survey
from flavorwatch.jit import kernel

_TALLEST_PEAKS = 15
_LEAST_ABUNDANCE = 0.05
_FEWEST_IONS = 5


def measure_skew(survey: Survey) -> float:
    """Return how much later each mass is recorded than the one below it, in seconds.

    Instruments scan up, down or all at once, and files do not say which. The tallest peaks do.
    """
    peaks, times_s = survey.total.peaks, survey.total.chromatogram.times_s
    if survey.run.scan_range_mz is None:
        return 0.0
    slopes, weights = [], []
    for peak in peaks[np.argsort(-peaks["height"])[:_TALLEST_PEAKS]]:
        reach_s = 1.5 * peak["width_s"]
        first, last = times_s.searchsorted((peak["rt_s"] - reach_s, peak["rt_s"] + reach_s))
        if last - first >= 3:
            table = survey.mass_table(first, last)
            slope, weight = _lead(times_s[first:last], table, 10 * survey.threshold)
            slopes.append(slope)
            weights.append(weight)
    if not any(weights):
        return 0.0
    skew_s = np.quantile(slopes, 0.5, weights=weights, method="inverted_cdf")
    low, high = survey.run.scan_range_mz
    most_s = (times_s[-1] - times_s[0]) / times_s.size / max(high - low, 1)
    return float(np.clip(skew_s, -most_s, most_s))


@kernel
def _lead(times_s: Floats, table: Floats, least: float) -> tuple[float, float]:
    """Regress the strong ions' times on their masses. Returns the lead, and how sure it is."""
    scans, masses = table.shape
    rises = np.empty(masses)
    for mass in range(masses):
        rises[mass] = table[scans // 2, mass] - max(table[0, mass], table[-1, mass])
        least = max(least, _LEAST_ABUNDANCE * rises[mass])
    count = sx = sy = sxx = sxy = syy = 0.0
    for mass in range(masses):
        if rises[mass] > least:
            floor, total, moment = table[scans // 2, mass] - rises[mass], 0.0, 0.0
            for i in range(scans):
                weight = max(table[i, mass] - floor, 0.0) ** 2
                total, moment = total + weight, moment + weight * (times_s[i] - times_s[0])
            count, sx, sxx = count + 1, sx + mass, sxx + mass * mass
            time_s = moment / total
            sy, sxy, syy = sy + time_s, sxy + mass * time_s, syy + time_s * time_s
    if count < _FEWEST_IONS:
        return 0.0, 0.0
    xx, xy, yy = sxx - sx * sx / count, sxy - sx * sy / count, syy - sy * sy / count
    # The ions of a mixed peak scatter about the line, so such a peak counts for little.
    scatter_s2 = (yy - xy * xy / xx) / (count - 2) + ((times_s[-1] - times_s[0]) / 1000) ** 2
    return -xy / xx, xx / count / scatter_s2


@kernel
def in_step(counts: Floats, delays: Floats) -> Floats:
    """Return columns as they were `delays` points before each was recorded.

    The interpolation is cubic, on square roots, which follow a narrow peak better than counts do.
    """
    scans, ions = counts.shape
    out, roots = np.empty((scans, ions)), np.empty(scans + 4)
    for ion in range(ions):
        for i in range(scans + 4):
            roots[i] = math.sqrt(counts[min(max(i - 2, 0), scans - 1), ion])
        x = min(abs(delays[ion]), 1.0)
        step = -1 if delays[ion] > 0 else 1
        behind, here = -x * (x - 1) * (x - 2) / 6, (x + 1) * (x - 1) * (x - 2) / 2
        ahead, beyond = -(x + 1) * x * (x - 2) / 2, (x + 1) * x * (x - 1) / 6
        for i in range(2, scans + 2):
            root = behind * roots[i - step] + here * roots[i] + ahead * roots[i + step]
            out[i - 2, ion] = max(root + beyond * roots[i + 2 * step], 0.0) ** 2
    return out
