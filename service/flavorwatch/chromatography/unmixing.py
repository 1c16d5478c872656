"""Parting a peak from those merged with it, by fitting their shapes together.

A drop line misplaces a fifth of a small peak's area, or a tailing one's. The shapes are
exponential-Gaussian hybrids (Lan and Jorgenson 2001) that tail alike.
"""

import math

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.detection import Detection
from flavorwatch.chromatography.shapes import eliminate
from flavorwatch.jit import kernel

# As shares of the peak's height: a valley that matters, and the misfit of a shape that does.
_MERGED_VALLEY = 0.02
_WORST_MISFIT = 0.04
_ITERATIONS = 25
_WIDTH_IN_SIGMAS = 2.355


def unmixed(detection: Detection, row: int) -> tuple[float, float]:
    """Return a peak's height and area without its neighbours'. A poor fit changes nothing."""
    peaks, trace = detection.peaks, detection.chromatogram
    _, _, _, _, height, area, _, _, noise = peaks[row].item()
    least = max(_MERGED_VALLEY * height, 3 * noise)
    first, last = (
        row - _is_merged(detection, row - 1, least),
        row + _is_merged(detection, row, least),
    )
    if first == last:
        return height, area
    group = peaks[first : last + 1]
    span = slice(group["start"][0], group["end"][-1] + 1)
    times_s, excess = trace.times_s[span], trace.counts[span] - trace.baseline[span]
    excess -= max(min(excess[0], excess[-1]), 0)
    sigmas_s = np.minimum(group["width_s"], 2 * group["width_s"].min()) / _WIDTH_IN_SIGMAS
    guess = np.column_stack((np.log(group["height"]), group["rt_s"], np.log(sigmas_s)))
    # Errors grow with the signal, which also keeps a tall neighbour from swamping the fit.
    weights = 1 / (height + np.maximum(excess, 0))
    shapes, heights = _fit(times_s, excess, weights, np.append(guess, 0.2))
    whole, own = shapes.sum(axis=0), shapes[row - first]
    misfit = math.sqrt(np.average((excess - whole) ** 2, weights=own + 1e-300))
    if not (misfit < _WORST_MISFIT * heights[row - first] + 2 * noise and own.max() > height / 3):
        return height, area
    part = excess * own / np.maximum(whole, 1e-300)
    return float(heights[row - first]), float(np.trapezoid(part, times_s))


def _is_merged(detection: Detection, early: int, least: float) -> bool:
    """Say whether a peak and the next meet in a valley at least this far above the baseline."""
    peaks, trace = detection.peaks, detection.chromatogram
    if not 0 <= early < len(peaks) - 1:
        return False
    valley, start = peaks[early].item()[2], peaks[early + 1].item()[0]
    return bool(valley == start and trace.counts[valley] - trace.baseline[valley] > least)


@kernel
def _fit(times_s: Floats, excess: Floats, weights: Floats, guess: Floats) -> tuple[Floats, Floats]:
    """Refine each peak's log height, time and log sigma, then the tailing (Levenberg-Marquardt)."""
    size = guess.size
    shapes, system = np.zeros((size // 3, times_s.size)), np.zeros((size, size + 1))
    best, trial, best_cost, damping = guess.copy(), guess.copy(), math.inf, 0.01
    for _ in range(_ITERATIONS):
        cost = _normal_equations(times_s, excess, weights, trial, shapes, system)
        if cost < best_cost:
            settled = cost > best_cost * 0.999
            best, best_cost, damping = trial.copy(), cost, damping / 3
            if settled:
                break
        else:
            damping *= 10
            _normal_equations(times_s, excess, weights, best, shapes, system)
        for i in range(size):
            system[i, i] *= 1 + damping
        eliminate(system)
        for i in range(size):
            trial[i] = best[i] + system[i, size]
    _normal_equations(times_s, excess, weights, best, shapes, system)
    heights = np.zeros(size // 3)
    for peak in range(heights.size):
        heights[peak] = math.exp(best[3 * peak])
    return shapes, heights


@kernel
def _normal_equations(
    times_s: Floats, excess: Floats, weights: Floats, terms: Floats, shapes: Floats, system: Floats
) -> float:
    """Fill `shapes` and the Gauss-Newton `system`, and return the weighted squared error."""
    size, tailing, cost = terms.size, terms[-1], 0.0
    slopes = np.zeros(size + 1)
    system.fill(0.0)
    for i in range(times_s.size):
        slopes[size - 1], slopes[size] = 0.0, excess[i]
        for peak in range(len(shapes)):
            sigma = math.exp(terms[3 * peak + 2])
            x = (times_s[i] - terms[3 * peak + 1]) / sigma
            spread = max(2 + tailing * x, 1e-9)
            level = shapes[peak, i] = math.exp(terms[3 * peak] - x * x / spread)
            fall = level * x * (spread + 2) / spread**2
            slopes[3 * peak], slopes[3 * peak + 1], slopes[3 * peak + 2] = (
                level,
                fall / sigma,
                fall * x,
            )
            slopes[size - 1] += level * x**3 / spread**2
            slopes[size] -= level
        cost += (weights[i] * slopes[size]) ** 2
        for row in range(size):
            for column in range(size + 1):
                system[row, column] += weights[i] ** 2 * slopes[row] * slopes[column]
    return cost
