"""What a peak's shape says against giving it a number."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from flavorwatch.analysis.assignment import Choice, Claim
from flavorwatch.analysis.candidates import Candidate
from flavorwatch.analysis.shares import Share
from flavorwatch.chromatography.apexes import crossing
from flavorwatch.chromatography.doubling import doubled_at_s
from flavorwatch.chromatography.survey import Survey

# The width at 80% of the height over that at half. A Gaussian has 0.57.
# It is raised by the second number over the signal-to-noise, as is a width's limit by the third.
_FLATTEST = 0.66, 5.0
_WIDTH_NOISE = 2.0
_FEWEST_TOP_POINTS = 3.5
# How far the quantifier may leave the other ions: a share of its height, and its own deviations.
_WORST_DEPARTURE = 0.25, 6.0
_FEWEST_WIDTHS = 4
_NEAREST_PEAKS = 6
_FOOT_IN_WIDTHS = 1.65
_WIDER_THAN_USUAL = 1.12


class ShapeChecks:
    """Judges the peaks that a run's compounds were given."""

    def __init__(self, survey: Survey, claims: Sequence[Claim], peaks: Sequence[Choice]):
        self._survey, self._given = survey, list(zip(claims, peaks, strict=True))

    def doubt(self, claim: Claim, peak: Candidate) -> str | None:
        """Say why a peak's area may not be the compound's. A faint peak has no shape to judge."""
        if not (share := peak.share):
            return None
        return _distorted(share, peak.noise / peak.height) or self._too_wide(claim, peak, share)

    def _too_wide(self, claim: Claim, peak: Candidate, share: Share) -> str | None:
        compound, part = claim.compound, share.part
        width_s = min(peak.width_s, part.width_s)
        if not compound.width_s or peak.height > (compound.overload_height or np.inf):
            return self._doubled(share, width_s)
        most = 1 + compound.width_tolerance_percent / 100 + _WIDTH_NOISE * peak.noise / peak.height
        for where, own_s, usual_s in (
            ("half its height", part.width_s, compound.width_s),
            ("its foot", part.foot_width_s, compound.foot_width_s),
        ):
            if usual_s and own_s > most * usual_s * self._broadening:
                return (
                    f"its peak is {own_s:.2f} s wide at {where}, against {usual_s:g} s in the "
                    "method, and may hold an isomer"
                )
        return None if compound.foot_width_s else self._doubled(share, width_s)

    def _doubled(self, share: Share, width_s: float) -> str | None:
        """With no width to go by, look at the shape of a peak that is wider than those near it."""
        resolution, part = share.resolution, share.part
        after = bisect_left(self._clear_peaks, (part.rt_s, 0))
        near = self._clear_peaks[max(after - _NEAREST_PEAKS, 0) : after + _NEAREST_PEAKS + 1]
        others_s = [own_s for rt_s, own_s in near if abs(rt_s - part.rt_s) > width_s]
        # A shoulder widens only the foot.
        widest_s = max(width_s, part.foot_width_s / _FOOT_IN_WIDTHS)
        if others_s and widest_s < _WIDER_THAN_USUAL * sorted(others_s)[len(others_s) // 4]:
            return None
        trace, noise = resolution.own_trace(part, slice(None))
        if apexes_s := doubled_at_s(resolution.window.times_s, trace, noise, width_s):
            early_s, late_s = apexes_s
            return f"its peak has the shape of two, at {early_s:.1f} and {late_s:.1f} s"
        return None

    @cached_property
    def _broadening(self) -> float:
        """How much wider than in the method most peaks are, as on a column that has aged."""
        ratios = sorted(
            peak.share.part.width_s / claim.compound.width_s
            for claim, peak in self._given
            if peak and peak.share and not peak.share.parted and claim.compound.width_s
        )
        return max(ratios[len(ratios) // 4], 1.0) if len(ratios) >= _FEWEST_WIDTHS else 1.0

    @cached_property
    def _clear_peaks(self) -> list[tuple[float, float]]:
        peaks = self._survey.total.peaks
        return list(peaks[peaks["height"] > 20 * peaks["noise"]][["rt_s", "width_s"]].tolist())


def _distorted(share: Share, faintness: float) -> str | None:
    """Look at the quantifier itself, for a detector near its ceiling or a spike."""
    own, noise = share.resolution.own_trace(share.part, slice(1))
    apex, last = int(own.argmax()), own.size - 1
    half, top = (
        crossing(own, apex, last, level * own[apex]) - crossing(own, apex, 0, level * own[apex])
        for level in (0.5, 0.8)
    )
    if half > _FEWEST_TOP_POINTS and top / half > _FLATTEST[0] + _FLATTEST[1] * faintness:
        return "its peak has a flat top, from an isomer or a detector near saturation"
    most = _WORST_DEPARTURE[0] + _WORST_DEPARTURE[1] * noise
    if (misfits := abs(share.resolution.misfit(share.part, 0)) > most).any():
        common, _ = share.resolution.own_trace(share.part, slice(None))
        if (misfits & (common > 0.3) & (abs(own - common) > most)).any():
            return "its quantifier does not follow its other ions across the peak"
    return None
