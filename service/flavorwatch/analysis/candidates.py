"""The peaks that could be a compound, and what its qualifier ions say of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from flavorwatch.analysis.channels import Channel
from flavorwatch.analysis.shares import Share
from flavorwatch.chromatography.ratios import ion_ratios
from flavorwatch.method.definition import Compound

_SHOWS_ERRORS = 3.0
# Ratios that a qualifier of unknown ratio is taken to exceed: every one, and the strongest.
_LEAST_RATIO = 0.05
_LEAST_STRONGEST_RATIO = 0.2
# Under this signal-to-noise, a peak that its qualifiers do not bear out counts as noise.
WEAK_SIGNAL_TO_NOISE = 10.0


class Evidence(IntEnum):
    """What the qualifier ions say, from the worst to the best."""

    REFUTED = 0
    DOUBTFUL = 1
    UNCHECKED = 2
    SUPPORTED = 3
    CONFIRMED = 4


class Ratio(NamedTuple):
    """A qualifier's measured ratio to the quantifier, and the method's, if it gives one."""

    mz: float
    value: float
    error: float
    expected: float | None

    @property
    def shows(self) -> bool:
        return self.value > _SHOWS_ERRORS * self.error

    @property
    def most(self) -> float:
        return abs(self.value) + _SHOWS_ERRORS * self.error


@dataclass(frozen=True, slots=True)
class Candidate:
    """A peak on a compound's quantifier, and its `row` among that trace's peaks.

    Once that peak has been resolved, the candidate is one `share` of it.
    """

    row: int
    rt_s: float
    width_s: float
    height: float
    noise: float
    evidence: Evidence
    ratios: tuple[Ratio, ...] = ()
    share: Share | None = field(default=None, compare=False)

    @property
    def ratios_off(self) -> float:
        """How far the worst ratio is from the method's, beyond its error, as a share of it."""
        given = [(r, r.expected) for r in self.ratios if r.expected]
        return max([0.0, *((abs(r.value - own) - r.error) / own for r, own in given)])


def find_candidates(
    compound: Compound, channel: Channel, span_s: tuple[float, float], threshold: float
) -> list[Candidate]:
    """Return the peaks within a span of time, but for those that the qualifiers refute."""
    detection = channel.quantifier
    first, last = detection.peaks["rt_s"].searchsorted(span_s).tolist()
    peaks = detection.peaks[first:last]
    expected = dict(zip(compound.qualifier_mz, compound.qualifier_ratios, strict=False))
    measured = [
        (mz, *ion_ratios(detection, peaks, trace, threshold))
        for mz, trace in channel.qualifiers.items()
    ]
    candidates = []
    for i, (_, _, _, rt_s, height, _, width_s, _, noise) in enumerate(peaks.tolist()):
        ratios = tuple(
            Ratio(mz, values[i], errors[i], expected.get(mz)) for mz, values, errors in measured
        )
        evidence = weigh_ratios(ratios, compound.ratio_tolerance_percent / 100)
        weak = evidence is Evidence.DOUBTFUL and height < WEAK_SIGNAL_TO_NOISE * noise
        if evidence is not Evidence.REFUTED and not (weak and not any(r.shows for r in ratios)):
            candidates.append(Candidate(first + i, rt_s, width_s, height, noise, evidence, ratios))
    return candidates


def weigh_ratios(ratios: Sequence[Ratio], tolerance: float) -> Evidence:
    """Judge a peak by its qualifiers, allowing each ratio its tolerance and its own error."""
    if not ratios:
        return Evidence.UNCHECKED
    if ratios[0].expected is None:
        if not any(ratio.shows for ratio in ratios):
            quiet = min(ratio.most for ratio in ratios) < _LEAST_STRONGEST_RATIO
            return Evidence.REFUTED if quiet else Evidence.DOUBTFUL
        lacking = any(not ratio.shows and ratio.most < _LEAST_RATIO for ratio in ratios)
        return Evidence.DOUBTFUL if lacking else Evidence.SUPPORTED
    agree, shown = True, 0
    for ratio in ratios:
        expected, shows = ratio.expected or 0.0, ratio.shows
        # A ratio that is only low could be the compound's, under another on the same quantifier.
        if ratio.most < expected * (0.05 if shows else 0.5):
            return Evidence.REFUTED
        agree &= abs(ratio.value - expected) <= tolerance * expected + 2 * ratio.error
        shown += shows
    if not (agree and shown):
        return Evidence.DOUBTFUL
    return Evidence.CONFIRMED if shown == len(ratios) else Evidence.SUPPORTED
