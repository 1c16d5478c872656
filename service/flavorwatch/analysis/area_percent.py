"""Each compound's share of the area of all the total ion trace's peaks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from flavorwatch.analysis.candidates import Candidate
from flavorwatch.chromatography.deconvolution import Part
from flavorwatch.chromatography.detection import Detection
from flavorwatch.method.results import CompoundSignal

_WHOLE = 0.95


def with_area_percent(
    signals: Sequence[CompoundSignal], peaks: Mapping[str, Candidate], total: Detection
) -> tuple[CompoundSignal, ...]:
    """Give each found compound its part of a total ion peak.

    Compounds in one peak that could not be resolved split it by their own areas.
    """
    sharers: defaultdict[int, dict[int, float]] = defaultdict(dict)
    times_s, widths_s, areas = (total.peaks[key] for key in ("rt_s", "width_s", "area"))
    limits_s = total.chromatogram.times_s[[total.peaks["start"], total.peaks["end"]]].T.tolist()
    fractions = {}
    for i, signal in enumerate(signals):
        if signal.rt_s and signal.area and times_s.size:
            row = int(np.argmin(abs(times_s - signal.rt_s)))
            fractions[i] = _fraction(peaks[signal.compound], *limits_s[row])
            if fractions[i] < 1 or abs(times_s[row] - signal.rt_s) <= widths_s[row] / 2:
                sharers[row][i] = signal.area
    shared, whole = list(signals), areas.sum()
    for row, own_areas in sharers.items():
        resolved = sum(fractions[i] for i in own_areas) < 1 / _WHOLE
        for i, area in own_areas.items():
            fraction = fractions[i] if resolved else area / sum(own_areas.values())
            shared[i] = replace(signals[i], area_percent=float(100 * areas[row] / whole * fraction))
    return tuple(shared)


def _fraction(peak: Candidate, start_s: float, end_s: float) -> float:
    """Return a compound's share of all the ions between two times, or 1 if that is not known."""
    share = peak.share
    if not (share and share.resolution.window.full_scan and start_s <= share.part.rt_s <= end_s):
        return 1.0
    under = [part for part in share.resolution.parts if start_s <= part.rt_s <= end_s]
    if len(under) == 1:
        return 1.0
    ions = share.resolution.window.masses > 0

    def area(part: Part) -> float:
        return float(part.spectrum @ ions) * part.area_per_height_s

    fraction = area(share.part) / max(sum(map(area, under)), 1e-300)
    return fraction if fraction < _WHOLE else 1.0
