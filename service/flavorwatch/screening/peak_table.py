"""Many components as arrays, so that they can be compared at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from flavorwatch.arrays import Floats, Ints, Mask, ranges
from flavorwatch.chromatography.drift import USUAL_SHARE
from flavorwatch.screening.composition import PureComponent, spectra_of

_MAIN_IONS, _SHORT_SHARE = 8, 0.3
_PIECE_AREA, _PIECE_WIDTHS = 0.04, 1.0


@dataclass(frozen=True)
class PeakTable:
    """A row for each component. `spectra` has a column for each nominal mass."""

    times_s: Floats
    widths_s: Floats
    areas: Floats
    spectra: Floats

    @classmethod
    def of(cls, components: Sequence[PureComponent], masses: range) -> Self:
        """Gather components, with their ions at these masses only."""
        rows = [(each.rt_s, each.width_s, each.area) for each in components]
        times_s, widths_s, areas = np.reshape(rows, (-1, 3)).T
        spectra = spectra_of(components, masses.stop)
        spectra[:, : masses.start] = 0
        return cls(times_s, widths_s, areas, spectra)

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> tuple[Self, Ints]:
        """Return the rows of one table after another, and the number of the table of each."""
        columns = [[getattr(each, field.name) for each in tables] for field in fields(cls)]
        owners = np.repeat(np.arange(len(tables)), [len(each) for each in tables])
        return cls(*map(np.concatenate, columns)), owners

    def __len__(self) -> int:
        return self.times_s.size

    def take(self, rows: Ints | Mask) -> Self:
        """Return some of the rows."""
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def over(self, unit: float) -> Self:
        """Return the areas and the counts divided by a unit."""
        return replace(self, areas=self.areas / unit, spectra=self.spectra / unit)

    def at(self, masses: range) -> Self:
        """Return the table with a higher first mass, or with more columns."""
        more = masses.stop - self.spectra.shape[1]
        if not more and not self.spectra[:, : masses.start].any():
            return self
        spectra = np.pad(self.spectra[:, masses.start :], ((0, 0), (masses.start, more)))
        return replace(self, spectra=spectra)

    def amounts_in(self, rows: Ints, mixtures: Floats, mixture_rows: Ints, slack: float) -> Floats:
        """Return how many times each row's main ions fit under a mixture's, with `slack` added.

        One or two of them may be short, since a fit can give an ion to a neighbour.
        """
        ions = self._main_ions[rows]
        heights = self.spectra[rows[:, None], ions]
        ratios = (mixtures[mixture_rows[:, None], ions] + slack) / heights.clip(min=1e-30)
        # NumPy's weighted quantile would loop over the rows in Python.
        order, pairs = ratios.argsort(axis=1), np.arange(rows.size)
        running = np.take_along_axis(np.sqrt(heights), order, axis=1).cumsum(axis=1)
        places = (running >= _SHORT_SHARE * running[:, -1:]).argmax(axis=1)
        return np.asarray(ratios[pairs, order[pairs, places]])

    def near(self, other: "PeakTable", widths: float) -> tuple[Ints, Ints, Floats]:
        """Return the pairs of rows within some widths, or as near as usual drift allows.

        Each has its own row, the other's, and their distance in the wider one's width.
        """
        order, times_s = self.times_s.argsort(), np.sort(self.times_s)
        widest_s = np.maximum(other.widths_s, self.widths_s.max(initial=0))
        reach_s = np.maximum(widths * widest_s, USUAL_SHARE * other.times_s)
        firsts = times_s.searchsorted(other.times_s - reach_s)
        counts = times_s.searchsorted(other.times_s + reach_s, "right") - firsts
        own, others = order[ranges(firsts, counts)], np.repeat(np.arange(len(other)), counts)
        apart_s = abs(self.times_s[own] - other.times_s[others])
        apart = apart_s / np.maximum(self.widths_s[own], other.widths_s[others])
        kept = (apart <= widths) | (apart_s <= USUAL_SHARE * other.times_s[others])
        return own[kept], others[kept], apart[kept]

    def widths_apart(self, other: "PeakTable") -> Floats:
        """Return each row's distance from each of another table's, in the wider one's width."""
        apart_s = abs(self.times_s[:, None] - other.times_s)
        return np.asarray(apart_s / np.maximum(self.widths_s[:, None], other.widths_s))

    def shadows_on(self, other: "PeakTable", widths: float) -> Floats:
        """Weigh the larger peaks at each row of another table: 1 on top, and half `widths` away."""
        apart = abs(self.times_s - other.times_s[:, None]) / self.widths_s
        return np.asarray((self.areas > other.areas[:, None]) / (1 + (apart / widths) ** 6))

    def are_pieces_of(self, other: "PeakTable") -> Mask:
        """Say which rows are small, beside a row of another table, and mostly made of its ions."""
        small = self.areas[:, None] < _PIECE_AREA * other.areas
        hosts = (small * other.shadows_on(self, _PIECE_WIDTHS)) @ other.spectra
        return np.asarray(
            2 * np.minimum(self.spectra, hosts).sum(axis=1) > self.spectra.sum(axis=1)
        )

    @cached_property
    def _main_ions(self) -> Ints:
        return np.argsort(-self.spectra, axis=1, kind="stable")[:, :_MAIN_IONS].copy()
