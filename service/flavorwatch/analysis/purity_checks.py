"""What the neighbours in a peak say against giving the compound a number."""

import math
from collections.abc import Sequence

from flavorwatch.analysis.candidates import Candidate
from flavorwatch.analysis.shares import Share
from flavorwatch.method.definition import Compound

# The worst standard error of a parted area, plus the second number over its signal-to-noise.
_WORST_ERROR, _FAINT_ERROR = 0.04, 3.0
# The error that is added by a spectrum that is off, as a share of how far it is.
_SPECTRUM_ERROR = 0.35
# In peak widths. Nearer than this, a fit that knows no width errs by more than it reckons.
_CLOSE = 0.65
# Only the column can part isomers, so one of this share of the compound's height leaves no number.
_LARGE_ISOMER = 0.25
_WITNESS_NOISES = 15.0
_FEWEST_WITNESSES = 3


def doubt_of_purity(compound: Compound, peak: Candidate) -> str | None:
    """Say why a peak's area may hold some of a neighbour's, or lack some of its own."""
    if not (share := peak.share):
        return None
    for other in share.neighbours:
        large = other.spectrum[0] > _LARGE_ISOMER * share.part.spectrum[0]
        if large and share.resolution.could_be_isomer(share.part, other):
            return f"its peak holds another with the same ions, at {other.rt_s:.1f} s"
    ions = _other_ions(compound, share)
    if share.parted and (doubt := _doubt_of_parting(compound, peak, share, ions)):
        return doubt
    # A neighbour that is too close to part adds to some of the ions, and not to most.
    usual = ions[(len(ions) - 1) // 2] if ions else 1
    if usual * (1 + compound.ratio_tolerance_percent / 100) < 1:
        return f"its other ions are at only {usual:.0%} of what its quantifier implies"
    return None


def _doubt_of_parting(
    compound: Compound, peak: Candidate, share: Share, ions: Sequence[float]
) -> str | None:
    # Typed ratios are seldom exact, so they count only as far as a neighbour could have moved them.
    off = peak.ratios_off * min(2 * (1 - share.purity), 1)
    if ions:
        off = 1 - min(ions[len(ions) // 4], 1)
    error = math.hypot(share.error, _SPECTRUM_ERROR * off, share.resolution.strain(share.part))
    excess = error - _FAINT_ERROR * peak.noise / peak.height
    if excess > _WORST_ERROR:
        return f"it cannot be parted from a neighbour to better than {error:.0%}"
    if share.neighbours and not compound.width_s:
        rt_s = share.neighbours[0].rt_s
        if excess > _WORST_ERROR * abs(rt_s - share.part.rt_s) / (_CLOSE * share.part.width_s):
            return f"a neighbour at {rt_s:.1f} s is too close to part, with no width in the method"
    return None


def _other_ions(compound: Compound, share: Share) -> list[float]:
    """Return the clear ions' heights over what the quantifier implies, from the lowest up.

    Only a spectrum that was learnt with the width, on the lab's own instrument, is exact enough.
    """
    if share.known is None or not (compound.width_s and share.known[0]):
        return []
    heights, noises = share.part.spectrum, share.resolution.noises
    implied = share.known * (heights[0] / share.known[0])
    clear = implied > _WITNESS_NOISES * noises
    ions = sorted((heights[clear] / implied[clear]).tolist())
    return ions if len(ions) >= _FEWEST_WITNESSES else []
