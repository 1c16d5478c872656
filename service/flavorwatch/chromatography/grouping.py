"""Which fitted peaks are one compound, and the size and shape of their sum.

A real peak is seldom of the fitted shape, and its ions tail a little differently, so a fit may use
several peaks for it. They are one compound if no valley parts them, and all their ions rise and
fall together.
"""

import math

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.algebra import product, transposed
from flavorwatch.chromatography.apexes import crossing
from flavorwatch.chromatography.profiles import FOOT, LOG_SIGMA, TAILING, TIME, profiles_and_slopes
from flavorwatch.jit import kernel

_FOOT_LEVEL = 0.2
_VALLEY = 0.92
_ERRORS = 3.0
# As a share of the base peak. Minor ions are erratic beside strong ones.
_MAIN_ION = 0.15
# In sigmas: how far apart the ions of one compound may come, and how much more if it has a foot.
_IN_STEP, _BY_FOOT = 0.18, 1.6
# In sigmas. From here on, a greater distance no longer makes alike spectra more distinct.
_APART = 2.0
_FINE_POINTS = 64


@kernel
def grouped(
    shapes: Floats,
    profiles: Floats,
    rows: Floats,
    counts: Floats,
    spectra: Floats,
    heights: Floats,
    lag: float,
) -> Ints:
    """Number each peak after the first of its group. `rows` are the `profiles`, levelled.

    `heights` are the `spectra` in counts, and the instrument may have left their ions `lag` out of
    step. A peak with no ions gets -1.
    """
    count = len(spectra)
    groups, sizes, main = _singly(spectra, heights)
    gram, overlaps = product(rows, transposed(rows)), product(rows, counts)
    while True:
        least, keep, drop = 1.0, -1, -1
        for late in range(count):
            for early in range(late):
                pair, first, second = np.zeros((2, count)), 0.0, 0.0
                for k in range(count):
                    pair[0, k] = sizes[k] * (groups[k] == early)
                    pair[1, k] = sizes[k] * (groups[k] == late)
                    first, second = first + pair[0, k], second + pair[1, k]
                if first * second == 0 or _has_valley(product(pair, profiles)):
                    continue
                terms = product(pair, shapes)
                log_sigma = (terms[0, LOG_SIGMA] + terms[1, LOG_SIGMA]) / (first + second)
                foot = (terms[0, FOOT] + terms[1, FOOT]) / (first + second)
                sigma = math.exp(log_sigma)
                apart = min(abs(terms[0, TIME] / first - terms[1, TIME] / second), _APART * sigma)
                spread = apart * _spread(pair, gram, overlaps, spectra, main)
                allowed = (_IN_STEP + _BY_FOOT * foot) * sigma + lag
                if spread < least * allowed:
                    least, keep, drop = spread / allowed, early, late
        if keep < 0:
            return groups
        for k in range(count):
            groups[k] = keep if groups[k] == drop else groups[k]


@kernel
def _singly(spectra: Floats, heights: Floats) -> tuple[Ints, Floats, Floats]:
    """Return each peak as its own group, its size, and a 1 for each of its main ions."""
    count, ions = spectra.shape
    groups, sizes, main = np.empty(count, np.int64), np.zeros(count), np.zeros((count, ions))
    for k in range(count):
        base = 0.0
        for ion in range(ions):
            sizes[k] += spectra[k, ion]
            base = max(base, heights[k, ion])
        for ion in range(ions):
            main[k, ion] = heights[k, ion] > _MAIN_ION * base
        groups[k] = k if base > 0 else -1
    return groups, sizes, main


@kernel
def _has_valley(pair: Floats) -> bool:
    top, valley = 0.0, math.inf
    for i in range(pair.shape[1]):
        level = pair[0, i] + pair[1, i]
        if valley < _VALLEY * min(level, top):
            return True
        top = max(top, level)
        valley = min(valley, level) if level < top else math.inf
    return False


@kernel
def _spread(pair: Floats, gram: Floats, overlaps: Floats, spectra: Floats, main: Floats) -> float:
    """Return the share of the way from one group to the other that their main ions surely span.

    Each ion's trace is a direction in the plane of the two groups' profiles.
    """
    cross = product(pair, gram)
    lengths = product(cross, transposed(pair))
    first, second = math.sqrt(lengths[0, 0]), math.sqrt(lengths[1, 1])
    cosine = min(max(lengths[0, 1] / first / second, -0.999999), 0.999999)
    for k in range(len(gram)):
        if pair[0, k] + pair[1, k] > 0:
            cross[0, k] = cross[1, k] = 0.0
    seen, others = product(pair, overlaps), product(cross, spectra)
    mains = product(pair, main)
    low, high = math.inf, -math.inf
    for ion in range(seen.shape[1]):
        a, b = (seen[0, ion] - others[0, ion]) / first, (seen[1, ion] - others[1, ion]) / second
        along, across = (a + b) / math.sqrt(2 + 2 * cosine), (a - b) / math.sqrt(2 - 2 * cosine)
        if along > _ERRORS and mains[0, ion] + mains[1, ion] > 0:
            angle, error = math.atan(across / along), _ERRORS / math.hypot(along, across)
            low, high = min(low, angle + error), max(high, angle - error)
    return max(high - low, 0.0) / math.acos(cosine)


@kernel
def measured(shapes: Floats, spectra: Floats) -> tuple[float, float, float, float, Floats]:
    """Return the time, two widths, area over height and ions' heights of a sum of peaks."""
    start, end, sizes = math.inf, -math.inf, np.zeros((1, len(shapes)))
    for k in range(len(shapes)):
        sigma, tailing = math.exp(shapes[k, LOG_SIGMA]), shapes[k, TAILING]
        start = min(start, shapes[k, TIME] - sigma * (3.2 + 4 * max(-tailing, 0.0)))
        end = max(end, shapes[k, TIME] + sigma * (6.0 + 4 * max(tailing, 0.0)))
        for height in spectra[k]:
            sizes[0, k] += height
    step, times = (end - start) / _FINE_POINTS, np.empty(_FINE_POINTS)
    for i in range(times.size):
        times[i] = start + step * i
    rows = profiles_and_slopes(shapes, times)
    own = product(sizes, rows)[0]
    # Not a literal 0, for which Numba would compile `crossing` a second time.
    first, last = 0 * times.size, times.size - 1
    apex, area = first + 1, 0.0
    for i in range(1, last):
        apex, area = i if own[i] > own[apex] else apex, area + own[i]
    bend = min(own[apex - 1] - 2 * own[apex] + own[apex + 1], -1e-300)
    lean = min(max((own[apex - 1] - own[apex + 1]) / (2 * bend), -1.0), 1.0)
    top = own[apex] - bend * lean * lean / 2
    half, foot = top / 2, top * _FOOT_LEVEL
    width = crossing(own, apex, last, half) - crossing(own, apex, first, half)
    foot_width = crossing(own, apex, last, foot) - crossing(own, apex, first, foot)
    for k in range(len(shapes)):
        sizes[0, k] = rows[k, apex] * top / own[apex]
    heights = product(sizes, spectra)[0]
    return times[apex] + step * lean, step * width, step * foot_width, step * area / top, heights
