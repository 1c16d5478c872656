"""A lot beside the gold standard: one score, and every difference."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from flavorwatch.screening.composition import Composition
from flavorwatch.screening.findings import Difference, Finding, PlacedLot
from flavorwatch.screening.gold_standard import GoldStandard
from flavorwatch.screening.substances import likeness

# One more good lot often falls just outside the others' range.
_MARGIN = 1.25


@dataclass(frozen=True, slots=True)
class Comparison:
    """`similarity` runs from 0 to 1, and `similarity_range` spans that of the good lots.

    `differences` are in order of time. They include those too slight for the screen to report.
    """

    similarity: float
    similarity_range: tuple[float, float]
    differences: tuple[Finding, ...]


def compare(lot: Composition, standard: GoldStandard) -> Comparison:
    """Compare any lot with the good lots, leaving out background and the internal standard."""
    placed, lots, limit = PlacedLot(lot, standard), standard.lots, standard.limit_percent
    found = [*placed.unexpected(limit, ()), *placed.missing(limit)]
    told = {finding.usual_percent for finding in found}
    found += [each for each in _outside(lot, placed, standard) if each.usual_percent not in told]
    sizes = placed.sizes * lots.counted
    score = likeness(sizes, lots.sizes * lots.counted)
    differences = sorted(found, key=lambda each: each.aligned_rt_s)
    return Comparison(score, standard.similarity_range, tuple(differences))


def _outside(lot: Composition, placed: PlacedLot, standard: GoldStandard) -> Iterator[Finding]:
    """Yield the components that most good lots hold, and that are outside their range."""
    for row in np.flatnonzero((placed.sizes * standard.lots.counted)[:-1]).tolist():
        usual, size = standard.usual[row], placed.sizes.item(row)
        if 2 * usual.lots < standard.references:
            continue
        if size > max(_MARGIN * usual.high_percent, usual.high_percent + standard.limit_percent):
            difference = Difference.HIGHER
        elif size < min(usual.low_percent / _MARGIN, usual.low_percent - standard.limit_percent):
            difference = Difference.LOWER
        else:
            continue
        index = max(
            np.flatnonzero(placed.which == row).tolist(), key=lambda i: lot.components[i].area
        )
        own = lot.components[index]
        yield Finding(difference, own, index, usual.component.rt_s, size, usual.range_percent)
