"""A lot on the good lots' scales of time and size, and the ways in which it differs from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.screening.background import HARDLY_LARGER, is_bleed, share_in_blanks
from flavorwatch.screening.composition import CLEAR, Composition, PureComponent, masses_of
from flavorwatch.screening.excess import Excess, excess, without_host
from flavorwatch.screening.gold_standard import GoldStandard
from flavorwatch.screening.limits import SEEN
from flavorwatch.screening.lining_up import line_up, unit_of
from flavorwatch.screening.peak_table import PeakTable
from flavorwatch.screening.substances import identified, sizes_of

_LEAST_SIGNAL_TO_NOISE = 12.0
# What is left from an earlier injection comes as a low hump. So a peak that is over this many times
# as wide as the landmarks nearest to it must be taller in proportion.
_HUMP_WIDTHS, _NEAREST_LANDMARKS = 1.5, 5
# A new component is parted from usual ones that make up this share of its peak.
_HOST_SHARE, _CLEARLY_MORE = 0.25, 1.3
# A component is missed if this share of the good lots hold it, at this many times a clear height,
# and the lot has under this share of their least.
_USUAL_SHARE, _MISSED_FROM, _MISSING_SHARE = 0.97, 2.0, 0.1
# The fit of a larger peak can take in a neighbour with this share of its ions, this far from it.
_TAKEN_SHARE, _TAKEN_WIDTHS = 0.1, 1.8
# A blank may hold what a tainted lot left behind, so it excuses only a trace, in times the limit,
# or a small share of the product's signal that is hardly larger than in the blank.
_TRACE, _SMALL_SHARE = 10.0, 0.01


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
    It is `excused` if it is small, and a blank holds nearly as much.
    """

    difference: Difference
    component: PureComponent
    index: int | None
    aligned_rt_s: float
    size_percent: float
    usual_percent: tuple[float, float, float] = (0.0, 0.0, 0.0)
    excused: bool = False


class PlacedLot:
    """A lot beside a gold standard, with whose landmarks it has `shared` in common.

    `which` says which usual component each of its own is, or -1. `sizes` has each usual one's size,
    and `faintest` is the least height that the run shows, both in percent.
    """

    def __init__(self, lot: Composition, standard: GoldStandard):
        self._lot, self._standard, lots = lot, standard, standard.lots
        own = masses_of([lot])
        self._masses = range(max(own.start, lots.masses.start), max(own.stop, lots.masses.stop))
        lined = line_up(PeakTable.of(lot.components, self._masses), lots.landmarks.at(self._masses))
        self._unit = unit_of(lot, lined, lots.by_internal_standard)
        self._peaks, self.shared = lined.peaks.over(self._unit), lined.shared
        self._substances = lots.substances.at(self._masses)
        self.faintest = lot.faintest / self._unit
        self.which = identified(self._peaks, self._substances)
        self.sizes = sizes_of(self._peaks, self.which, len(self._substances))

    def unexpected(self, limit_percent: float, blanks: Sequence[Composition]) -> Iterator[Finding]:
        """Yield the components that have an ion well beyond what the good lots account for."""
        lots, peaks = self._standard.lots, self._peaks
        found = excess(peaks, lots.peaks.at(self._masses), lots.most, self.faintest)
        least_percent = min(limit_percent, self._standard.limit_percent)
        # A limit under the default also lets fainter ions count, down to the least that is sure.
        times = max(lots.clear * least_percent / (self._standard.limit_percent or 1), SEEN)
        least = np.maximum(least_percent / lots.narrow_s, times * self.faintest * self._humps())
        clear = found.beyond.max(axis=1) >= least
        findings = {
            index: weighed
            for index in np.flatnonzero(clear).tolist()
            if self._lot.components[index].signal_to_noise >= _LEAST_SIGNAL_TO_NOISE
            and (finding := self._finding(index, found)).size_percent >= limit_percent
            and (weighed := self._beside_blanks(index, finding, limit_percent, blanks))
        }
        whole = [i for i, each in findings.items() if each.index is not None and not each.excused]
        pieces = peaks.are_pieces_of(peaks.take(np.array(whole, np.int64)))
        yield from (finding for index, finding in findings.items() if not pieces[index])

    def missing(self, limit_percent: float) -> Iterator[Finding]:
        """Yield the usual components whose ions are not there, though they would have shown."""
        standard, (first_s, last_s) = self._standard, self._lot.span_s
        least = max(standard.limit_percent / standard.lots.narrow_s, CLEAR * self.faintest)
        tallest = self._substances.spectra.max(axis=1) / self._substances.areas
        for row, (usual, most) in enumerate(zip(standard.usual, self._at_most(), strict=True)):
            own, low = usual.component, usual.low_percent
            if (
                most < _MISSING_SHARE * low
                and usual.lots >= _USUAL_SHARE * standard.references
                and low * tallest[row] >= _MISSED_FROM * least
                and low >= limit_percent
                and not usual.background
                and first_s + 3 * own.width_s < own.rt_s < last_s - 3 * own.width_s
            ):
                size = self.sizes.item(row)
                yield Finding(Difference.MISSING, own, None, own.rt_s, size, usual.range_percent)

    def _beside_blanks(
        self, index: int, finding: Finding, limit_percent: float, blanks: Sequence[Composition]
    ) -> Finding | None:
        """Drop bleed, and what the good lots share with their blanks. Excuse a small peak."""
        own, standard, size = finding.component, self._standard, finding.size_percent
        if is_bleed(own):
            return None
        aligned = replace(own, rt_s=finding.aligned_rt_s)
        share = max(share_in_blanks(own, blanks), share_in_blanks(aligned, standard.lots.blanks))
        if not share:
            return finding
        if finding.difference is Difference.HIGHER and standard.usual[self.which[index]].background:
            return None
        is_small = size <= _SMALL_SHARE * float(self.sizes @ standard.lots.counted)
        is_trace = size <= _TRACE * min(limit_percent, standard.limit_percent)
        return replace(finding, excused=is_trace or (is_small and HARDLY_LARGER * share >= 1))

    def _at_most(self) -> Floats:
        """Return the most of each usual component that the lot's ions leave room for."""
        substances, peaks = self._substances, self._peaks
        rows, bases = np.arange(len(substances)), substances.spectra.argmax(axis=1)
        around = (substances.widths_apart(peaks) <= 1) @ peaks.spectra
        taken = _TAKEN_SHARE * peaks.shadows_on(substances, _TAKEN_WIDTHS) @ peaks.spectra
        hidden = taken[rows, bases] / substances.spectra[rows, bases].clip(min=1e-30)
        amounts = np.maximum(substances.amounts_in(rows, around, rows, 0), hidden)
        return np.asarray(np.maximum(amounts * substances.areas, self.sizes[:-1]))

    def _finding(self, index: int, found: Excess) -> Finding:
        """Say whether a peak is far higher, is new, or is a usual one with something new in it."""
        own, which = self._lot.components[index], self.which[index]
        time_s, spectrum = self._peaks.times_s.item(index), self._peaks.spectra[index]
        usual, beyond = found.usual[index], found.beyond[index]
        if which >= 0 and beyond[self._substances.spectra[which].argmax()] > 0:
            sizes = self._standard.usual[which].range_percent
            return Finding(Difference.HIGHER, own, index, time_s, own.area / self._unit, sizes)
        if np.minimum(spectrum, usual).sum() < _HOST_SHARE * spectrum.sum():
            return Finding(Difference.NEW, own, index, time_s, own.area / self._unit)
        if which >= 0:
            rest = without_host(spectrum, self._substances.spectra[which], beyond)
        else:
            rest = np.maximum((spectrum - usual) * (spectrum > _CLEARLY_MORE * usual), beyond)
        own = own.with_spectrum(self._unit * rest)
        return Finding(Difference.NEW, own, None, time_s, own.area / self._unit)

    def _humps(self) -> Floats:
        lots = self._standard.lots
        if not len(lots.landmarks):
            return np.ones(len(self._peaks))
        apart_s = abs(self._peaks.times_s[:, None] - lots.landmarks.times_s)
        nearest_s = lots.landmarks.widths_s[apart_s.argsort(axis=1)[:, :_NEAREST_LANDMARKS]]
        humps = self._peaks.widths_s / _HUMP_WIDTHS / np.median(nearest_s, axis=1)
        return np.asarray(np.maximum(humps, 1))
