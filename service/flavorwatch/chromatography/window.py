"""A stretch of a run as a table of scans by ions, ready to be resolved."""

import math
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.detection import Detection
from flavorwatch.chromatography.noise import roughness
from flavorwatch.jit import kernel

# The scatter of a strong ion from scan to scan, and the least error that a real shape has.
_RELATIVE_NOISE = 0.025
# What is under the threshold is unseen, so that no count is surer than this share of it.
_THRESHOLD_NOISE = 0.5
_FEWEST_STEADY_IONS = 10
# Of a standard normal variable.
_MEDIAN_SQUARE = 0.455


@dataclass(frozen=True, slots=True)
class Noise:
    """A detector's noise: the variance that each count adds, and the least count it records."""

    per_count: float
    threshold: float

    @property
    def hidden(self) -> float:
        """The variance of a count at zero."""
        return (_THRESHOLD_NOISE * self.threshold) ** 2

    def deviation(self, counts: Floats) -> Floats:
        """Return the standard deviation of one point."""
        return np.sqrt(self.hidden + counts * (self.per_count + _RELATIVE_NOISE**2 * counts))


@dataclass(frozen=True, slots=True)
class Window:
    """`counts` has a row for each time, and a column for each nominal mass in `masses`.

    Ions of one compound may be `lag_s` out of step. Mass 0 stands for the total ion trace.
    """

    times_s: Floats
    masses: Ints
    counts: Floats
    noise: Noise
    lag_s: float
    full_scan: bool


def counting_noise(detection: Detection, threshold: float) -> Noise:
    """Measure how noise grows with the signal, on the baseline of a trace."""
    step = 1 + detection.noise.size // 100
    levels = np.maximum(detection.chromatogram.baseline[::step], threshold)
    ratios = np.sort(detection.noise[::step] ** 2 / levels)
    return Noise(float(ratios[ratios.size // 4]), threshold)


def ion_noise(table: Floats, of_total: Noise) -> Noise:
    """Measure it on the columns that stay above the threshold, if there are enough.

    The total overstates it severalfold where many faint ions flicker about the threshold.
    """
    steady = np.ascontiguousarray(table[:, table.min(axis=0) > of_total.threshold].T)
    if len(steady) < _FEWEST_STEADY_IONS:
        return of_total
    ratios = roughness(steady)[:, 2:-2] ** 2 / steady[:, 2:-2]
    per_count = float(np.median(ratios)) / _MEDIAN_SQUARE
    return Noise(max(per_count, of_total.per_count / 4), of_total.threshold)


@kernel
def rises(table: Floats, per_count: float, hidden: float) -> Floats:
    """Return how far each column rises, in deviations of its noise."""
    highs: Floats = table[0].copy()
    lows = highs.copy()
    for i in range(len(table)):
        for mass in range(table.shape[1]):
            lows[mass] = min(lows[mass], table[i, mass])
            highs[mass] = max(highs[mass], table[i, mass])
    for mass in range(lows.size):
        variance = hidden + per_count * (lows[mass] + highs[mass]) / 2
        highs[mass] = (highs[mass] - lows[mass]) / math.sqrt(variance)
    return highs


@kernel
def weighting(times: Floats, deviations: Floats) -> tuple[Floats, Floats]:
    """Split the cells' noise into a factor for each scan and one for each ion.

    Returns the frame that `levelled` takes, and each ion's noise.
    """
    scans, ions = deviations.shape
    frame, noises = np.zeros((3, scans)), np.zeros(ions)
    for i in range(scans):
        for ion in range(ions):
            noises[ion] += deviations[i, ion] ** 2
    total = centre = spread = 0.0
    for i in range(scans):
        share = 0.0
        for ion in range(ions):
            share += deviations[i, ion] ** 2 / noises[ion]
        frame[0, i] = math.sqrt(ions / scans / share)
        total += frame[0, i] ** 2
        centre += frame[0, i] ** 2 * times[i]
    for i in range(scans):
        frame[1, i] = frame[0, i] / math.sqrt(total)
        frame[2, i] = frame[0, i] * (times[i] - centre / total)
        spread += frame[2, i] ** 2
    noises = np.zeros(ions)
    for i in range(scans):
        frame[2, i] /= math.sqrt(spread)
        for ion in range(ions):
            noises[ion] += (deviations[i, ion] * frame[0, i]) ** 2
    for ion in range(ions):
        noises[ion] = math.sqrt(noises[ion] / scans)
    return frame, noises
