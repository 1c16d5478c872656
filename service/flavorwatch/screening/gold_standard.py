"""What belongs in a product, as learnt from its good lots."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from flavorwatch.screening.background import is_background
from flavorwatch.screening.composition import Composition, PureComponent
from flavorwatch.screening.matching import is_same_substance

FEWEST_REFERENCES = 5


@dataclass(frozen=True, slots=True)
class UsualComponent:
    """A component of `lots` of the good lots, with its range of sizes in those that hold it.

    Sizes are in percent, as in a `Finding`. `background` marks bleed and the blanks' peaks.
    """

    component: PureComponent
    lots: int
    low_percent: float
    typical_percent: float
    high_percent: float
    background: bool


@dataclass(frozen=True)
class GoldStandard:
    """The good lots' components in order of time. Learn it again instead of storing it.

    `references` counts the good lots that were used. `limit_percent` is the default size from which
    an unexpected component matters. `similarity_range` spans the good lots' own similarities.
    """

    usual: tuple[UsualComponent, ...]
    references: int
    limit_percent: float
    similarity_range: tuple[float, float]

    @property
    def too_few(self) -> bool:
        """Whether the good lots are too few to show how much a good lot may differ."""
        return self.references < FEWEST_REFERENCES


def learn(references: Sequence[Composition], blanks: Sequence[Composition] = ()) -> GoldStandard:
    """Learn from one good lot or more. Their order does not matter."""
    groups: list[list[tuple[PureComponent, float]]] = []
    sized = [(each, each.area / unit(lot)) for lot in references for each in lot.components]
    for each, size in sorted(sized, key=lambda pair: (-pair[1], astuple(pair[0]))):
        group = next((group for group in groups if is_same_substance(group[0][0], each)), None)
        if group is None:
            groups.append([(each, size)])
        else:
            group.append((each, size))
    usual = [
        UsualComponent(
            group[0][0],
            min(len(group), len(references)),
            group[-1][1],
            float(np.median([size for _, size in group])),
            group[0][1],
            is_background(group[0][0], blanks),
        )
        for group in groups
    ]
    usual.sort(key=lambda each: each.component.rt_s)
    return GoldStandard(tuple(usual), len(references), 0.1, (0.9, 1.0))


def unit(lot: Composition) -> float:
    """Return the area that is 1%."""
    if lot.internal_standard is None:
        return sum(each.area for each in lot.components) / 100
    return lot.components[lot.internal_standard].area / 100
