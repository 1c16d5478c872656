"""The signal that the method does not name. It can be judged with no good lots to go by."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from flavorwatch.screening.background import is_background
from flavorwatch.screening.composition import Composition

# A share of the sample's signal that is worth a remark, in one peak and in all.
LARGE_PEAK_PERCENT, LARGE_SUM_PERCENT = 2.0, 10.0


@dataclass(frozen=True, slots=True)
class UnnamedSignal:
    """Areas as percentages of all the sample's components, without the internal standard.

    `largest` is an index of the composition's components.
    """

    sum_percent: float
    largest_percent: float
    largest: int | None

    @property
    def is_large(self) -> bool:
        """Whether it is worth a remark."""
        return self.largest_percent >= LARGE_PEAK_PERCENT or self.sum_percent >= LARGE_SUM_PERCENT


def unnamed_signal(
    composition: Composition, named: Collection[int | None], blanks: Sequence[Composition] = ()
) -> UnnamedSignal:
    """Measure what is left beside the `named` components, which `index_at` gives.

    Column bleed and the blanks' peaks are no part of the sample.
    """
    areas = {
        index: each.area
        for index, each in enumerate(composition.components)
        if index != composition.internal_standard
        and (index in named or not is_background(each, blanks))
    }
    unnamed = {index: area for index, area in areas.items() if index not in named}
    if not unnamed:
        return UnnamedSignal(0.0, 0.0, None)
    largest, total = max(unnamed, key=unnamed.__getitem__), sum(areas.values())
    return UnnamedSignal(100 * sum(unnamed.values()) / total, 100 * areas[largest] / total, largest)
