"""A lot's components against those of the good lots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.screening.background import is_background
from flavorwatch.screening.composition import Composition, PureComponent
from flavorwatch.screening.excess import excess, overshadowed
from flavorwatch.screening.gold_standard import (
    CLEAR,
    FEWEST_REFERENCES,
    GoldStandard,
    UsualComponent,
    masses_of,
    unit_of,
)
from flavorwatch.screening.lining_up import line_up
from flavorwatch.screening.peak_table import PeakTable
from flavorwatch.screening.substances import identified, sizes_of

# A component is usual if this share of the good lots hold it, and missing under this share of the
# least that they hold. Their least must be this many times the limit.
_USUAL_SHARE, _MISSING_SHARE, _MISSED_FROM = 0.97, 0.1, 2.0
_OWN_SHARE = 0.75
# What is left from an earlier injection comes as a low hump. So a peak that is over this many times
# as wide as those around it must be taller in proportion.
_HUMP_WIDTHS = 1.75


class Difference(StrEnum):
    """How a component differs from the good lots."""

    NEW = "new"
    HIGHER = "higher"
    LOWER = "lower"
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Finding:
    """One difference from the good lots.

    `index` is the place of `component` in the lot's composition. It is None if the component is
    missing, and then the spectrum is the good lots'. It is also None if only the good lots'
    spectra could part it from a larger peak: it is then one more component of the run.
    `aligned_rt_s` is its time in the typical good lot. `size_percent` is its area against the
    internal standard's or, with none, against a good lot's whole signal at this run's strength.
    `usual_percent` is the good lots' least, typical and greatest size, and zeros if it is new.
    """

    difference: Difference
    component: PureComponent
    index: int | None
    aligned_rt_s: float
    size_percent: float
    usual_percent: tuple[float, float, float] = (0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Screen:
    """What matters in a lot, largest first: `unexpected` is new or far higher, and over the limit.

    `doubt` says why finding nothing would prove little, if that is so.
    """

    unexpected: tuple[Finding, ...]
    missing: tuple[Finding, ...]
    limit_percent: float
    against_internal_standard: bool
    doubt: str | None = None


def screen(
    lot: Composition,
    standard: GoldStandard,
    *,
    blanks: Sequence[Composition] = (),
    limit_percent: float | None = None,
) -> Screen:
    """Screen a lot. `blanks` are those of its own sequence, and the limit replaces the default."""
    placed = PlacedLot(lot, standard)
    limit = standard.limit_percent if limit_percent is None else limit_percent
    unexpected = sorted(placed.unexpected(limit, blanks), key=lambda each: -each.size_percent)
    missing = sorted(placed.missing(limit), key=lambda each: -each.usual_percent[1])
    by_standard = standard.lots.by_internal_standard and lot.internal_standard is not None
    return Screen(tuple(unexpected), tuple(missing), limit, by_standard, placed.doubt())


class PlacedLot:
    """A lot on the good lots' scales of time and size. `sizes` has the area of each substance."""

    def __init__(self, lot: Composition, standard: GoldStandard):
        self._lot, self._standard, lots = lot, standard, standard.lots
        own = masses_of([lot])
        self._masses = range(max(own.start, lots.masses.start), max(own.stop, lots.masses.stop))
        lined = line_up(PeakTable.of(lot.components, self._masses), lots.landmarks.at(self._masses))
        self._unit = unit_of(lot, lined.strength, lots.by_internal_standard)
        self._peaks, self._shared = lined.peaks.over(self._unit), lined.shared
        self._substances = lots.substances.at(self._masses)
        self.which = identified(self._peaks, self._substances)
        self.sizes = sizes_of(self._peaks, self.which, len(self._substances))
        self._faintest = lot.faintest / self._unit

    def unexpected(self, limit_percent: float, blanks: Sequence[Composition]) -> Iterator[Finding]:
        """Yield the components that have an ion well beyond what the good lots account for."""
        lots, peaks = self._standard.lots, self._peaks
        found = excess(peaks, lots.peaks.at(self._masses), lots.most, self._faintest)
        least = min(limit_percent, self._standard.limit_percent) / lots.narrow_s
        humps = np.maximum(peaks.widths_s / _HUMP_WIDTHS / self._usual_widths_s(), 1)
        clear = found.beyond.max(axis=1) >= np.maximum(least, CLEAR * self._faintest * humps)
        for index in np.flatnonzero(clear).tolist():
            own, which = self._lot.components[index], self.which[index]
            time_s, spectrum = peaks.times_s.item(index), peaks.spectra[index]
            finding = Finding(Difference.NEW, own, index, time_s, own.area / self._unit)
            rest = np.maximum(spectrum - found.usual[index], 0)
            if which >= 0 and found.beyond[index, self._substances.spectra[which].argmax()] > 0:
                usual = range_of(self._standard.usual[which])
                finding = replace(finding, difference=Difference.HIGHER, usual_percent=usual)
            elif rest.sum() < _OWN_SHARE * spectrum.sum():
                rest *= rest > 0.3 * found.usual[index]
                own = own.with_spectrum(self._unit * np.maximum(rest, found.beyond[index]))
                finding = Finding(Difference.NEW, own, None, time_s, own.area / self._unit)
            if finding.size_percent >= limit_percent and not (
                is_background(own, blanks) or is_background(replace(own, rt_s=time_s), lots.blanks)
            ):
                yield finding

    def missing(self, limit_percent: float) -> Iterator[Finding]:
        """Yield the usual components whose ions are not there, though they would have shown."""
        standard, substances = self._standard, self._substances
        least = max(standard.limit_percent / standard.lots.narrow_s, CLEAR * self._faintest)
        around = (substances.widths_apart(self._peaks) <= 1) @ self._peaks.spectra
        around += overshadowed(substances, self._peaks)
        rows = np.arange(len(substances))
        left = np.maximum(
            substances.amounts_in(rows, around, rows, 0) * substances.areas, self.sizes[:-1]
        )
        tallest = substances.spectra.max(axis=1) / substances.areas
        first_s, last_s = self._lot.span_s
        for row, usual in enumerate(standard.usual):
            own, low = usual.component, usual.low_percent
            if (
                left[row] < _MISSING_SHARE * low
                and usual.lots >= _USUAL_SHARE * standard.references
                and low * tallest[row] >= _MISSED_FROM * least
                and low >= limit_percent
                and not usual.background
                and first_s + 3 * own.width_s < own.rt_s < last_s - 3 * own.width_s
            ):
                size = self.sizes.item(row)
                yield Finding(Difference.MISSING, own, None, own.rt_s, size, range_of(usual))

    def doubt(self) -> str | None:
        """Say why finding nothing would prove little, if that is so."""
        count = self._standard.references
        if self._lot.mz_range is None:
            return "the run has selected ions only, and a taint need have none of them"
        if self._standard.too_few:
            return f"too few good lots to judge by: {count}, where it takes {FEWEST_REFERENCES}"
        if 4 * self._shared < len(self._standard.lots.landmarks):
            return "the run shares few peaks with the good lots"
        return None

    def _usual_widths_s(self) -> Floats:
        landmarks = self._standard.lots.landmarks
        if not len(landmarks):
            return self._peaks.widths_s
        apart_s = abs(self._peaks.times_s[:, None] - landmarks.times_s)
        return np.asarray(np.median(landmarks.widths_s[apart_s.argsort(axis=1)[:, :5]], axis=1))


def range_of(usual: UsualComponent) -> tuple[float, float, float]:
    """Return the good lots' least, typical and greatest size."""
    return usual.low_percent, usual.typical_percent, usual.high_percent
