"""Where a trace turns: its apexes, the valleys between them, and how wide its peaks are."""

from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.noise import background_noise, local_noise, roughness
from flavorwatch.jit import kernel

_CLEAR_DEVIATIONS = 10.0
_TALLEST_PEAKS = 20
_RANKS = (0.125, 0.67, 0.99)
_USUAL_WIDTH_S = 3.0


@dataclass(frozen=True, slots=True)
class PeakWidths:
    """The widths at half height of a run's narrower, wider and widest clear peaks."""

    narrow_s: float
    wide_s: float
    widest_s: float


def peak_widths(times_s: Floats, counts: Floats) -> PeakWidths:
    """Measure the tallest peaks above their valleys, which needs neither baseline nor tuning."""
    rough = roughness(counts[None])
    swing = _CLEAR_DEVIATIONS * local_noise(rough[0], background_noise(rough)[0])
    # A narrow peak is rough by itself, so a swing of half the level always counts.
    turns = turning_points(counts, np.minimum(swing, np.maximum(counts / 2, np.median(swing))))
    lefts, apexes, rights = turns[:-1:2], turns[1::2], turns[2::2]
    rises = counts[apexes] - np.maximum(counts[lefts], counts[rights])
    widths_s = []
    for i in np.argsort(-rises)[:_TALLEST_PEAKS]:
        half = counts[apexes[i]] - rises[i] / 2
        ends = [crossing(counts, apexes[i], valley, half) for valley in (lefts[i], rights[i])]
        if ends[1] - ends[0] > 1.5 and rises[i] > rises.max() / 1000:
            widths_s.append((ends[1] - ends[0]) * (times_s[apexes[i] + 1] - times_s[apexes[i]]))
    widths_s = sorted(widths_s) or [_USUAL_WIDTH_S]
    return PeakWidths(*(float(widths_s[int(len(widths_s) * rank)]) for rank in _RANKS))


@kernel
def turning_points(trace: Floats, swing: Floats) -> Ints:
    """Return valley, apex, valley, ..., valley. A turn counts once the trace moves by `swing`."""
    turns = np.empty(trace.size + 1, np.int64)
    count = extreme = 0
    for i in range(trace.size):
        rising = count % 2 == 1
        onward = trace[i] - trace[extreme] if rising else trace[extreme] - trace[i]
        if onward > 0:
            extreme = i
        elif -onward > swing[extreme if rising else i]:
            turns[count] = extreme
            count += 1
            extreme = i
    if count % 2 == 0:
        turns[count] = extreme
        count += 1
    return turns[:count]


@kernel
def crossing(trace: Floats, apex: int, limit: int, level: float) -> float:
    """Return the fractional index at which a peak first falls to `level` on its way to `limit`."""
    step = 1 if limit > apex else -1
    for i in range(apex, limit, step):
        if trace[i + step] <= level:
            fall = trace[i] - trace[i + step]
            return i + step * (max(trace[i] - level, 0.0) / fall if fall > 0 else 0.0)
    return float(limit)
