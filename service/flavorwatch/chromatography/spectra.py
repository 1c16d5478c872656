"""The spectrum of a peak, cleared of its background."""

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.run import Scans
from flavorwatch.chromatography.traces import summed_spectrum


def peak_spectrum(scans: Scans, rt_s: float, width_s: float, size: int) -> Floats:
    """Return counts by nominal mass, below `size`, at a peak's top less the mean of its feet."""
    reach_s = max(width_s / 2, float(scans.times_s[-1] - scans.times_s[0]) / scans.times_s.size)
    spectrum = np.zeros(size)
    for widths, weight in ((0, 1.0), (-2, -0.5), (2, -0.5)):
        span_s = rt_s + widths * width_s - reach_s, rt_s + widths * width_s + reach_s
        first, last = np.searchsorted(scans.times_s, span_s)
        part = summed_spectrum(scans, *span_s)[:size]
        spectrum[: part.size] += weight / max(last - first, 1) * part
    return np.maximum(spectrum, 0)
