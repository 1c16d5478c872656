"""Each compound's share of the area of all the total ion trace's peaks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from flavorwatch.analysis.candidates import Candidate
from flavorwatch.chromatography.deconvolution import Part, Resolution
from flavorwatch.chromatography.detection import Detection
from flavorwatch.method.results import CompoundSignal

_WHOLE = 0.95
# A fit misses the ions under the detector's threshold, and a quantifier may be a weak ion.
_TIMES_THE_FIT, _TIMES_THE_QUANTIFIER = 6.0, 100.0


def with_area_percent(
    signals: Sequence[CompoundSignal], peaks: Mapping[str, Candidate], total: Detection
) -> tuple[CompoundSignal, ...]:
    """Give each found compound its part of a total ion peak.

    Compounds in one peak that could not be resolved split it by their own areas. One whose
    ions account for little of the peak gets none: the peak is something else's.
    """
    sharers: defaultdict[int, dict[int, float]] = defaultdict(dict)
    times_s, widths_s, areas = (total.peaks[key] for key in ("rt_s", "width_s", "area"))
    limits_s = total.chromatogram.times_s[[total.peaks["start"], total.peaks["end"]]].T.tolist()
    fractions, shared, whole = {}, list(signals), areas.sum()
    for i, signal in enumerate(signals):
        if signal.rt_s and signal.area and times_s.size:
            row = int(np.argmin(abs(times_s - signal.rt_s)))
            fractions[i] = _fraction(peaks[signal.compound], *limits_s[row])
            if fractions[i] < 1 or abs(times_s[row] - signal.rt_s) <= widths_s[row] / 2:
                sharers[row][i] = signal.area
    for row, own_areas in sharers.items():
        resolved = sum(fractions[i] for i in own_areas) < 1 / _WHOLE
        for i, area in own_areas.items():
            fraction = fractions[i] if resolved else area / sum(own_areas.values())
            if (own := areas[row] * fraction) <= _most_area(peaks[signals[i].compound], area):
                shared[i] = replace(signals[i], area_percent=float(100 * own / whole))
    return tuple(shared)


def _fraction(peak: Candidate, start_s: float, end_s: float) -> float:
    """Return a compound's share of all the ions between two times, or 1 if that is not known."""
    share = peak.share
    if not (share and share.resolution.window.full_scan and start_s <= share.part.rt_s <= end_s):
        return 1.0
    under = [part for part in share.resolution.parts if start_s <= part.rt_s <= end_s]
    if len(under) == 1:
        return 1.0
    together = sum(_ion_area(part, share.resolution) for part in under)
    fraction = _ion_area(share.part, share.resolution) / max(together, 1e-300)
    return fraction if fraction < _WHOLE else 1.0


def _most_area(peak: Candidate, quantifier_area: float) -> float:
    """Return the largest total ion area that a compound's own ions could account for."""
    most = _TIMES_THE_QUANTIFIER * quantifier_area
    if peak.share and peak.share.resolution.window.full_scan:
        fitted = _ion_area(peak.share.part, peak.share.resolution)
        return min(most, _TIMES_THE_FIT * max(fitted, quantifier_area))
    return most


def _ion_area(part: Part, resolution: Resolution) -> float:
    return float(part.spectrum @ (resolution.window.masses > 0)) * part.area_per_height_s
