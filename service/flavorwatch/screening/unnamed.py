"""The signal that the method does not name. It can be judged with no good lots to go by."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.screening.background import HARDLY_LARGER, is_bleed, share_in_blanks
from flavorwatch.screening.composition import CLEAR, Composition, masses_of
from flavorwatch.screening.peak_table import PeakTable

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
    composition: Composition,
    named: Collection[int | None],
    blanks: Sequence[Composition] = (),
    solvent: Collection[int] = (),
) -> UnnamedSignal:
    """Measure what is left beside the `named` components, which `index_at` gives.

    The solvent, column bleed, the blanks' peaks and unnamed peaks too faint to judge are no part of
    the sample. Nor are the pieces that the fit of a named peak leaves beside it.
    """
    peaks = PeakTable.of(composition.components, masses_of([composition]))
    is_named = np.zeros(len(peaks), bool)
    is_named[[each for each in (*named, composition.internal_standard) if each is not None]] = True
    unnamed = ~is_named & ~peaks.are_pieces_of(peaks.take(is_named))
    unnamed &= peaks.spectra.max(axis=1) >= CLEAR * composition.faintest
    is_named[list(solvent)] = unnamed[list(solvent)] = False
    for index in np.flatnonzero(unnamed):
        each = composition.components[index]
        unnamed[index] = not is_bleed(each) and HARDLY_LARGER * share_in_blanks(each, blanks) < 1
    if not unnamed.any():
        return UnnamedSignal(0.0, 0.0, None)
    whole = peaks.areas[is_named | unnamed].sum() - (composition.standard_area or 0)
    percents = 100 * peaks.areas * unnamed / whole
    return UnnamedSignal(float(percents.sum()), float(percents.max()), int(percents.argmax()))
