"""Peaks that come in two with one spectrum: a compound and its isomer, or a bad injection."""

from collections.abc import Sequence
from typing import NamedTuple

from flavorwatch.analysis.assignment import Choice, Claim, is_same_peak
from flavorwatch.analysis.candidates import Candidate, Evidence

# In peak widths. Two peaks are resolved to the baseline, at a resolution of 1.5, from 2.55 apart.
_UNRESOLVED, _FURTHEST_ECHO = 2.55, 8.0
_LEAST_SHARE = 0.12
_CLEAR_SIGNAL_TO_NOISE = 20.0
_RATIO_TOLERANCE = 0.1
_FEWEST_ECHOES = 3


class _Twin(NamedTuple):
    owner: int
    rt_s: float
    delay_s: float
    share: float
    width_s: float
    unresolved: bool


def split_peaks(claims: Sequence[Claim], peaks: Sequence[Choice]) -> dict[int, str]:
    """Return, by claim, why a peak may be only a part of the compound.

    A second peak with the same ions, which is no other compound's, counts if the two are not
    resolved. From further off it counts if several compounds have one alike, as an injection gives.
    """
    twins = [
        twin
        for claim, peak in zip(claims, peaks, strict=True)
        if peak
        for twin in _twins(claim, peak, peaks)
    ]
    return {
        twin.owner: f"its peak may be split, as the one at {twin.rt_s:.1f} s has the same ions"
        for twin in twins
        if twin.unresolved
        or len({other.owner for other in twins if _are_echoes(twin, other)}) >= _FEWEST_ECHOES
    }


def _twins(claim: Claim, peak: Candidate, taken: Sequence[Choice]) -> list[_Twin]:
    return [
        _Twin(
            claim.owner,
            other.rt_s,
            other.rt_s - peak.rt_s,
            other.height / peak.height,
            peak.width_s,
            abs(other.rt_s - peak.rt_s) < _UNRESOLVED * peak.width_s and _one_spectrum(peak, other),
        )
        for other in claim.candidates
        if abs(other.rt_s - peak.rt_s) < _FURTHEST_ECHO * peak.width_s
        and other.row != peak.row
        and other.height > max(_LEAST_SHARE * peak.height, _CLEAR_SIGNAL_TO_NOISE * other.noise)
        and _same_ratios(peak, other)
        and not any(given and is_same_peak(other, given) for given in taken)
    ]


def _same_ratios(peak: Candidate, other: Candidate) -> bool:
    return other.evidence > Evidence.DOUBTFUL and all(
        abs(a.value - b.value) <= _RATIO_TOLERANCE * a.value + 2 * (a.error + b.error)
        for a, b in zip(peak.ratios, other.ratios, strict=True)
    )


def _one_spectrum(peak: Candidate, other: Candidate) -> bool:
    """Compare all the ions, where the peak's window holds the other too."""
    if not peak.share:
        return False
    resolution, own = peak.share.resolution, peak.share.part
    return any(
        part is not own
        and abs(part.rt_s - other.rt_s) < other.width_s / 2
        and resolution.could_be_isomer(own, part)
        for part in resolution.parts
    )


def _are_echoes(one: _Twin, other: _Twin) -> bool:
    in_time = abs(one.delay_s - other.delay_s) < one.width_s / 3
    return in_time and 1 / 1.5 < one.share / other.share < 1.5
