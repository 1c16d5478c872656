"""A lot beside the gold standard: one score, and every difference."""

from dataclasses import dataclass

from flavorwatch.screening.composition import Composition
from flavorwatch.screening.gold_standard import GoldStandard, unit
from flavorwatch.screening.screen import Finding, screen


@dataclass(frozen=True, slots=True)
class Comparison:
    """`similarity` runs from 0 to 1, and `similarity_range` spans that of the good lots.

    `differences` are in order of time. They include those too slight for the screen to report.
    """

    similarity: float
    similarity_range: tuple[float, float]
    differences: tuple[Finding, ...]


def compare(lot: Composition, standard: GoldStandard) -> Comparison:
    """Compare any lot with the good lots."""
    found = screen(lot, standard)
    odd = sum(finding.size_percent for finding in found.unexpected) * unit(lot)
    similarity = 1 - odd / max(sum(each.area for each in lot.components), 1.0)
    differences = sorted(found.unexpected + found.missing, key=lambda each: each.aligned_rt_s)
    return Comparison(similarity, standard.similarity_range, tuple(differences))
