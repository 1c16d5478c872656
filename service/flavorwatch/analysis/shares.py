"""Dividing a peak of a quantifier among the parts that its window was resolved into."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.deconvolution import Part, Resolution
from flavorwatch.chromatography.detection import Detection

# A correction under this share of the area is within the error of a fitted shape.
_NEGLIGIBLE = 0.05
_NEGLIGIBLE_AT_A_VALLEY = 0.02
_LEAST_MATCH = 0.8
_SURE_ERROR = 0.04
_MOST_WIDTHS = 2.0
# In heights times widths: a Gaussian's area, and the least that a real peak has beyond that.
_GAUSSIAN_AREA, _LEAST_TAIL = 1.064, 0.05
# A real tail may go on for this many times what was fitted of it.
_LONGEST_TAIL = 3.0
# Whose the unfitted area is, is known to about this share of it.
_UNFITTED_ERROR = 0.2


@dataclass(frozen=True, slots=True)
class Share:
    """What one part has of a peak. The quantifier is the first column of the window.

    `purity` is its share of the peak, and `neighbours` have the rest. Unless it was `parted` from
    them or from the next peak, `area` is the peak's own. `error` is that of a parted area, as a
    share of it. `known` is the method's spectrum on the window's masses.
    """

    resolution: Resolution
    part: Part
    neighbours: list[Part]
    area: float
    purity: float
    parted: bool
    error: float
    known: Floats | None
    match: float | None

    @property
    def is_stranger(self) -> bool:
        """Whether it is plainly not the method's spectrum, even without the ions of others."""
        if self.known is None or (self.match or 0) >= _LEAST_MATCH:
            return False
        own = self.part.spectrum * (self.known > 0)
        return (
            self.resolution.likeness(own, self.known * own.max() / self.known.max()) < _LEAST_MATCH
        )


def parts_under(resolution: Resolution, detection: Detection, row: int) -> list[Part]:
    """Return the parts with an apex within a peak's limits and a share of it, the tallest first.

    What is far broader than the tallest is background, or its own tail, and is left out.
    """
    start, _, end = detection.peaks[row].item()[:3]
    times_s = detection.chromatogram.times_s
    start_s, end_s = times_s.item(start), times_s.item(end)
    under = [part for part in resolution.parts if start_s <= part.rt_s <= end_s and _area(part)]
    under.sort(key=lambda part: -part.spectrum.item(0))
    return [part for part in under if part.width_s < _MOST_WIDTHS * under[0].width_s]


def is_mixed(under: Sequence[Part]) -> bool:
    """Say whether the parts under a peak are more than its tallest and what is negligible."""
    return len(under) > 1 and _area(under[0]) < (1 - _NEGLIGIBLE) * sum(map(_area, under))


def share_of(
    resolution: Resolution, part: Part, detection: Detection, row: int, known: Floats | None
) -> Share:
    """Return a part's share of a peak.

    The fit only divides the integrated area, so that a parted area takes in as much of a long tail
    as a calibrant's does.
    """
    peaks, trace = detection.peaks, detection.chromatogram
    start, apex, end, _, height, area, _, floor, noise = peaks[row].item()
    under = parts_under(resolution, detection, row)
    whole = sum(map(_area, under))
    # What the fit leaves of the area is shared out as the far ends of the parts' tails.
    tails = [_tail(each) for each in under]
    left = min(max(area - whole, 0.0), _LONGEST_TAIL * sum(tails))
    own = _area(part) + left * _tail(part) / sum(tails)
    purity = own / (whole + left)
    if purity > 1 - _NEGLIGIBLE:
        own, fraction = whole, 1.0
    else:
        fraction = own / max(whole + left, area)
    error, least = 0.0, _NEGLIGIBLE_AT_A_VALLEY * height + 3 * noise
    if _is_merged(detection, row - 1, least) or _is_merged(detection, row, least):
        # The limits cut off some of this peak, and take in some of the next.
        times_s = trace.times_s[start : end + 1]
        fitted = float(np.trapezoid(resolution.trace(0, times_s), times_s))
        skimmed = floor - trace.baseline[apex] > least
        if fraction == 1 and not skimmed:
            own = whole + max(area - fitted, 0.0)
        beyond = own / (area if skimmed else max(area, fitted))
        if (change := abs(beyond / fraction - 1)) > _NEGLIGIBLE_AT_A_VALLEY:
            error = resolution.area_error(part, 0)
            fraction = beyond if error < max(_SURE_ERROR, change / 2) else fraction
    parted = fraction != 1
    error = (error or resolution.area_error(part, 0)) if parted else 0.0
    if purity <= 1 - _NEGLIGIBLE:
        doubtful = min(max(area - whole, 0.0) / own, (1 - purity) / purity)
        error = math.hypot(error, _UNFITTED_ERROR * doubtful)
    match = None if known is None else match_of(resolution, known, part)
    neighbours = [other for other in under if other is not part]
    return Share(resolution, part, neighbours, area * fraction, purity, parted, error, known, match)


def match_of(resolution: Resolution, known: Floats, part: Part) -> float:
    """Compare a part with a method's spectrum, which lists no ion below its weakest or lightest."""
    seen = part.spectrum * (resolution.window.masses > 0)
    expected = known * (seen.max() / known.max())
    masses, listed = resolution.window.masses, known > 0
    listed |= (seen > 2 * expected[listed].min()) & (masses > masses[listed].min())
    return resolution.likeness(seen * listed, expected)


def _tail(part: Part) -> float:
    """Return what a part has beyond a Gaussian's area, which is never quite nothing."""
    beyond_s = part.area_per_height_s - _GAUSSIAN_AREA * part.width_s
    return part.spectrum.item(0) * max(beyond_s, _LEAST_TAIL * part.width_s)


def _is_merged(detection: Detection, early: int, least: float) -> bool:
    """Say whether a peak and the next meet in a valley at least this far above the baseline."""
    peaks, trace = detection.peaks, detection.chromatogram
    if not 0 <= early < len(peaks) - 1:
        return False
    valley, start = peaks[early].item()[2], peaks[early + 1].item()[0]
    return bool(valley == start and trace.counts[valley] - trace.baseline[valley] > least)


def _area(part: Part) -> float:
    return part.spectrum.item(0) * part.area_per_height_s
