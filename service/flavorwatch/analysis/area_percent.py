"""Each compound's share of the area of all the total ion trace's peaks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flavorwatch.chromatography.integration import PeakTable
from flavorwatch.method.results import CompoundSignal


def with_area_percent(
    signals: Sequence[CompoundSignal], total_peaks: PeakTable
) -> tuple[CompoundSignal, ...]:
    """Give each found compound its total ion peak's share, split by area if two have one peak."""
    sharers: defaultdict[int, dict[int, float]] = defaultdict(dict)
    times_s, widths_s, areas = total_peaks["rt_s"], total_peaks["width_s"], total_peaks["area"]
    for i, signal in enumerate(signals):
        if signal.rt_s and signal.area and times_s.size:
            row = int(np.argmin(abs(times_s - signal.rt_s)))
            if abs(times_s[row] - signal.rt_s) <= widths_s[row] / 2:
                sharers[row][i] = signal.area
    shared, whole = list(signals), areas.sum()
    for row, own_areas in sharers.items():
        for i, area in own_areas.items():
            share = areas[row] / whole * area / sum(own_areas.values())
            shared[i] = replace(signals[i], area_percent=float(100 * share))
    return tuple(shared)
