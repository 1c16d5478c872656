"""Traces in, baselines and peaks out, after Taghadomi-Saberi et al. (2018), section 2.2."""

import math
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.apexes import PeakWidths, turning_points
from flavorwatch.chromatography.baseline import baselines
from flavorwatch.chromatography.blocks import averaged, block_size
from flavorwatch.chromatography.chromatogram import Chromatogram
from flavorwatch.chromatography.integration import PEAK_ROW, PeakTable, delimit, measure
from flavorwatch.chromatography.noise import background_noise, local_noise, roughness
from flavorwatch.jit import kernel

_NOISE_DEVIATIONS = 3.0
_POINTS_A_PEAK = 10
# Noise under the instrument's threshold is unseen, and shows as lone counts just above it.
_HIDDEN_NOISE_IN_THRESHOLDS = 0.6
_DYNAMIC_RANGE = 1e6


@dataclass(frozen=True)
class Detection:
    """A trace, its noise (a standard deviation at each point) and its peaks in order of time.

    Each point is the mean of `scans_a_point` scans. Peaks are measured from `floor`, which is the
    baseline, or the tail or hump that they were skimmed off.
    """

    chromatogram: Chromatogram
    noise: Floats
    peaks: PeakTable
    floor: Floats
    scans_a_point: int


def detect_trace(
    times_s: Floats, counts: Floats, widths: PeakWidths, threshold: float
) -> Detection:
    """Find one trace's peaks, after averaging scans that come faster than its peaks need."""
    block = block_size(widths.narrow_s / np.median(np.diff(times_s)) / _POINTS_A_PEAK, times_s.size)
    return detect(
        averaged(times_s, block), averaged(counts[None], block), widths, threshold, block
    )[0]


def detect(
    times_s: Floats, traces: Floats, widths: PeakWidths, threshold: float, scans_a_point: int
) -> list[Detection]:
    """Find the peaks of each row of `traces`. `threshold` is the least count that is recorded."""
    interval_s = float(np.median(np.diff(times_s)))
    rough = roughness(traces)
    noises = background_noise(rough)
    least = np.maximum(traces.max(axis=1), threshold) / _DYNAMIC_RANGE
    width_s = max(widths.wide_s, widths.widest_s / 3)
    levels = baselines(traces, noises, width_s / interval_s, least + threshold)
    hidden = threshold * _HIDDEN_NOISE_IN_THRESHOLDS / math.sqrt(scans_a_point)
    least = np.maximum(least, hidden * (traces.min(axis=1) < 0.999 * threshold))
    np.maximum(noises, least[:, None], out=noises)
    weights = _smoothing_kernel(widths.narrow_s / interval_s)
    return [
        Detection(
            Chromatogram(times_s, counts, baseline),
            noise,
            *_peaks(
                times_s, counts - baseline, baseline, noise, local_noise(bumps, noise), weights
            ),
            scans_a_point,
        )
        for counts, baseline, noise, bumps in zip(traces, levels, noises, rough, strict=True)
    ]


def _smoothing_kernel(width_points: float) -> Floats:
    """Return a Gaussian under half as wide as the narrow peaks, which keeps their valleys."""
    weights = np.exp(-0.5 * (np.arange(-4, 5) / np.clip(width_points / 5.5, 0.6, 1.8)) ** 2)
    return np.asarray(weights / weights.sum())


def _peaks(
    times_s: Floats, excess: Floats, baseline: Floats, noise: Floats, local: Floats, weights: Floats
) -> tuple[PeakTable, Floats]:
    smooth = _smoothed(excess, weights)
    turns = turning_points(smooth, _NOISE_DEVIATIONS * local)
    peaks = np.zeros(turns.size // 2, PEAK_ROW)
    pedestal = delimit(smooth, noise, turns, peaks)
    apexes = peaks["apex"]
    peaks["noise"], peaks["floor"] = noise[apexes], baseline[apexes] + pedestal[apexes]
    measure(times_s, excess - pedestal, smooth - pedestal, peaks)
    clear = np.minimum(peaks["height"], smooth[apexes]) > _NOISE_DEVIATIONS * peaks["noise"]
    return peaks.compress(clear & (peaks["area"] > 0)), baseline + pedestal


@kernel
def _smoothed(trace: Floats, weights: Floats) -> Floats:
    reach = weights.size // 2
    padded = np.empty(trace.size + 2 * reach)
    for i in range(padded.size):
        padded[i] = trace[min(max(i - reach, 0), trace.size - 1)]
    smooth = np.zeros(trace.size)
    for shift in range(weights.size):
        for i in range(trace.size):
            smooth[i] += weights[shift] * padded[i + shift]
    return smooth
