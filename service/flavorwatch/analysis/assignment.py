"""Sharing out peaks among compounds jointly, by retention, ions and elution order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flavorwatch.analysis.candidates import Candidate, Evidence
from flavorwatch.analysis.channels import Channel
from flavorwatch.method.definition import Compound
from flavorwatch.method.ions import have_same_ions

Choice = Candidate | None

# A match scores this much at its expected time, and `_EDGE_COST` less at the edge of its window.
_MATCH_SCORE = 5.0
_EDGE_COST = 3.0
OUTSKIRTS = 1.3
_MOST_WIDTHS = 5.0
_SURE_WIDTHS = 1.5
_SURE_SHARE = 0.005
_MOST_SIZE_COST = 2.0
# Assignments that score within this of the best cannot be told from it.
_MARGIN = 1.5
_BEAM = 200
_UNLIKE = 0.7


@dataclass(frozen=True)
class Claim:
    """A compound, its place in elution order, its corrected time, and the peaks that could be it.

    A peak may lie its own width or `tolerance_s` from `rt_s`, plus `slack_s` for uncertain drift.
    """

    owner: int
    compound: Compound
    channel: Channel
    candidates: Sequence[Candidate]
    rt_s: float
    tolerance_s: float
    slack_s: float
    usual_width_s: float

    def distance(self, peak: Candidate) -> float:
        """Return a peak's distance from the expected time, as a share of the window."""
        return abs(peak.rt_s - self.rt_s) / self.window_s(peak.width_s)

    def window_s(self, width_s: float) -> float:
        """Return how far from the expected time a peak of some width may lie."""
        # An overloaded peak's apex moves as it broadens.
        broadening_s = min(max(width_s - self.usual_width_s, 0), width_s / 2)
        own_s = min(width_s + broadening_s, _MOST_WIDTHS * self.usual_width_s)
        return self.compound.window_s or max(own_s, self.tolerance_s) + self.slack_s

    def is_in_window(self, peak: Candidate) -> bool:
        """Say whether a peak is near enough to be sure of. Slack alone cannot bring it so near."""
        most_s = max(_SURE_WIDTHS * peak.width_s, self.tolerance_s, _SURE_SHARE * self.rt_s)
        return self.distance(peak) <= 1 and abs(peak.rt_s - self.rt_s) <= (
            self.compound.window_s or most_s
        )


def assign(claims: Sequence[Claim], mz_tolerance: float | None) -> list[list[Choice]]:
    """Return each claim's peak in every assignment nearly as good as the best, the best first.

    The claims are in elution order. One choice is certain; several are a doubt.
    """
    options = [_options(claim) for claim in claims]
    choices: list[list[Choice]] = []
    first = 0
    reach_s = -math.inf
    earliest_s = [math.inf] * (len(claims) + 1)
    for i in reversed(range(len(claims))):
        earliest_s[i] = min([earliest_s[i + 1], *(peak.rt_s for _, peak in options[i])])
    for i, own in enumerate(options):
        reach_s = max([reach_s, *(peak.rt_s + peak.width_s / 2 for _, peak in own)])
        if reach_s < earliest_s[i + 1]:
            choices += _solve(claims[first : i + 1], options[first : i + 1], mz_tolerance)
            first = i + 1
    return choices


def is_same_peak(one: Candidate, other: Candidate) -> bool:
    """Say whether two ions' peaks have one apex."""
    return abs(one.rt_s - other.rt_s) < min(one.width_s, other.width_s) / 3


def are_unlike(one: Compound, other: Compound) -> bool:
    """Say whether the method knows two compounds' spectra, and neither could pass for the other."""
    first, second = dict(one.spectrum), dict(other.spectrum)
    both = sum(math.sqrt(first[mass] * second[mass]) for mass in first.keys() & second.keys())
    return both < _UNLIKE * math.sqrt(sum(first.values()) * sum(second.values()))


def _options(claim: Claim) -> list[tuple[float, Candidate]]:
    near = [
        (distance, peak)
        for peak in claim.candidates
        if peak.evidence > Evidence.DOUBTFUL and (distance := claim.distance(peak)) <= OUTSKIRTS
    ]
    tallest = max((peak.height for _, peak in near), default=0)
    return [
        (
            _MATCH_SCORE
            - _EDGE_COST * distance**2
            - min(math.log10(tallest / peak.height), _MOST_SIZE_COST),
            peak,
        )
        for distance, peak in near
    ]


def _solve(
    claims: Sequence[Claim],
    options: Sequence[list[tuple[float, Candidate]]],
    mz_tolerance: float | None,
) -> list[list[Choice]]:
    """Search the assignments of a group of compounds that compete for peaks."""
    beam: list[tuple[float, tuple[Choice, ...]]] = [(0.0, ())]
    for claim, own in zip(claims, options, strict=True):
        grown: list[tuple[float, tuple[Choice, ...]]] = []
        for score, taken in beam:
            grown.append((score, (*taken, None)))
            grown += [
                (score + gain, (*taken, peak))
                for gain, peak in own
                if not any(
                    before and _conflict(earlier, before, claim, peak, mz_tolerance)
                    for earlier, before in zip(claims, taken, strict=False)
                )
            ]
        grown.sort(key=lambda entry: -entry[0])
        beam = [entry for entry in grown[:_BEAM] if entry[0] > grown[0][0] - 2 * _MATCH_SCORE]
    plausible = [taken for score, taken in beam if score >= beam[0][0] - _MARGIN]
    return [list(dict.fromkeys(column)) for column in zip(*plausible, strict=True)]


def _conflict(
    early: Claim, first: Candidate, late: Claim, second: Candidate, mz_tolerance: float | None
) -> bool:
    """Say whether two compounds cannot both have these peaks: out of order, or one and the same."""
    width_s = min(first.width_s, second.width_s)
    if second.rt_s - first.rt_s >= width_s / 3:
        return False
    matched = all(peak.share and peak.share.match is not None for peak in (first, second))
    if matched and are_unlike(early.compound, late.compound):
        return False
    if have_same_ions(early.compound, late.compound, mz_tolerance):
        return True
    # With ions of their own, compounds may share an apex if the method or their qualifiers say so.
    checked = min(first.evidence, second.evidence) >= Evidence.SUPPORTED
    reversal_s = late.rt_s - early.rt_s - (second.rt_s - first.rt_s)
    return reversal_s > width_s * (1.5 if checked else 0.5)
