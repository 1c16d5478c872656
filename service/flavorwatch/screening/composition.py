"""A run as its components, in a form that is small enough to keep with its results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.masses import nominal_mass

# An ion is clear, and can be judged, from this many times the faintest that shows.
CLEAR = 3.5


@dataclass(frozen=True, slots=True)
class PureComponent:
    """One substance's peak. `counts` holds its height at each nominal mass in `mz`, which rises.

    `height` and `area` are summed over its ions, and `width_s` is taken at half the height.
    """

    rt_s: float
    height: float
    area: float
    width_s: float
    signal_to_noise: float
    mz: tuple[int, ...]
    counts: tuple[float, ...]

    def with_spectrum(self, spectrum: Floats) -> Self:
        """Return a peak of the same time and shape, with these counts by nominal mass."""
        (mz,) = spectrum.nonzero()
        share = float(spectrum.sum()) / self.height
        return replace(
            self,
            height=share * self.height,
            area=share * self.area,
            signal_to_noise=share**0.5 * self.signal_to_noise,
            mz=tuple(mz.tolist()),
            counts=tuple(spectrum[mz].tolist()),
        )


@dataclass(frozen=True, slots=True)
class Composition:
    """A run's components in order of time, and what the run could have shown.

    `faintest` is the least height at which an ion shows. `mz_range` is None if only selected ions
    were recorded. `internal_standard` is an index of `components`: see `with_internal_standard`.
    """

    components: tuple[PureComponent, ...]
    span_s: tuple[float, float]
    mz_range: tuple[float, float] | None
    faintest: float
    internal_standard: int | None = None

    @property
    def standard_area(self) -> float | None:
        """The internal standard's area, if the run has one."""
        index = self.internal_standard
        return None if index is None else self.components[index].area

    def index_at(self, rt_s: float, mz: float | None = None) -> int | None:
        """Return which component a method's compound is, from its found time and its quantifier."""
        heights = [
            (_height_at(each, mz) * 0.5 ** (2 * (each.rt_s - rt_s) / each.width_s) ** 2, index)
            for index, each in enumerate(self.components)
            if abs(each.rt_s - rt_s) <= each.width_s
        ]
        height, index = max(heights, default=(0.0, 0))
        return index if height else None

    def with_internal_standard(self, rt_s: float, mz: float | None = None) -> Self:
        """Return the composition, knowing where the method found its internal standard."""
        return replace(self, internal_standard=self.index_at(rt_s, mz))


def masses_of(lots: Sequence[Composition]) -> range:
    """Return the masses from the lowest that all the runs scanned, to the heaviest ion of any."""
    lowest = max(round(lot.mz_range[0]) if lot.mz_range else 0 for lot in lots)
    heaviest = max((each.mz[-1] for lot in lots for each in lot.components), default=0)
    return range(lowest, max(heaviest, lowest) + 1)


def spectra_of(components: Sequence[PureComponent], size: int = 0) -> Floats:
    """Return a row of counts by nominal mass for each: the first `size` masses, or all of them."""
    mz = np.fromiter(chain.from_iterable(each.mz for each in components), np.int64)
    counts = np.fromiter(chain.from_iterable(each.counts for each in components), np.float64)
    rows = np.repeat(np.arange(len(components)), [len(each.mz) for each in components])
    table = np.zeros((len(components), size or mz.max(initial=0) + 1))
    kept = mz < table.shape[1]
    table[rows[kept], mz[kept]] = counts[kept]
    return table


def _height_at(component: PureComponent, mz: float | None) -> float:
    if mz is None:
        return component.height
    return dict(zip(component.mz, component.counts, strict=True)).get(nominal_mass(mz), 0.0)
