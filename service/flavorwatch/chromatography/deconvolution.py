"""Resolving a window of scans into parts, each with a profile and a pure spectrum.

Peaks are added one at a time, where they explain the most, for as long as the fit gains by it.
Peaks with one spectrum and no valley between them are then a single part, of an uneven shape.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.fitting import (
    area_error,
    best_addition,
    levelled,
    overshoots,
    refine,
)
from flavorwatch.chromatography.grouping import grouped, measured
from flavorwatch.chromatography.profiles import (
    LOG_SIGMA,
    TAILING,
    TIME,
    WIDTH_IN_SIGMAS,
    profiles,
)
from flavorwatch.chromatography.window import Window, weighting
from flavorwatch.jit import kernel

MOST_PEAKS = 6
# In widths: how far outside its window a peak may be.
OUTSIDE = 0.7
# The gain in chi-square that shows another peak, and that makes one worth trying.
_DECISIVE, _PROMISING = 40.0, 35.0
# In widths: another peak is tried at every point, unless they are closer than this.
_TRIAL_STEP = 0.2
_ONE_SPECTRUM = 0.985
_SETTLED = 3.0
_UNEVEN = 0.08
_USUAL_TAILING, _USUAL_FOOT = 0.2, 0.01
# The standard deviation of a width's logarithm, about a guess and about a method's width.
_GUESSED, _KNOWN = 0.3, 0.006
_SIGMA = -math.log(WIDTH_IN_SIGMAS)
# Each term's expected value, standard deviation, least and most.
_PRIORS = np.array(
    [
        [[0.0, _SIGMA, _USUAL_TAILING, _USUAL_FOOT]],
        [[1e3, _GUESSED, 0.5, 0.1]],
        [[-OUTSIDE, _SIGMA - 1, -4.0, 0.0]],
        [[OUTSIDE, _SIGMA + 1, 6.0, 1.0]],
    ]
)


class Fit(NamedTuple):
    """What `refine` returns. Times are in widths from the window's start, and counts in noises."""

    gain: float
    shapes: Floats
    spectra: Floats
    normal: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """One compound's share of a window. `peaks` are the rows of the fit that it is made of.

    `spectrum` holds each ion's height. `foot_width_s` is taken at a fifth of the height.
    """

    peaks: list[int]
    rt_s: float
    width_s: float
    foot_width_s: float
    area_per_height_s: float
    spectrum: Floats


class Resolution:
    """A window's parts, in order of time. `width_s` is a guess at the width of its peaks."""

    def __init__(self, window: Window, apexes_s: Sequence[float], width_s: float):
        self.window, self._width_s = window, width_s
        self._times = (window.times_s - window.times_s[0]) / width_s
        self._frame, self.noises = weighting(self._times, window.noise.deviation(window.counts))
        self._scores = np.ascontiguousarray((window.counts / self.noises).T)
        self._by_ion = levelled(self._scores, self._frame)
        self._counts = np.ascontiguousarray(self._by_ion.T)
        self._priors = _PRIORS.copy()
        self._priors[3, 0, TIME] += self._times[-1]
        shapes = self._priors[0].repeat(len(apexes_s), axis=0)
        shapes[:, TIME] = (np.array(apexes_s) - window.times_s[0]) / width_s
        self._single: int | None = None
        self._held: dict[int, float] = {}
        self._take(self._grown(shapes))

    def level_widths(self, part: Part) -> None:
        """Try again with a part no wider than a peak that it overlaps, in case it is hiding one.

        A fit can settle with one broad peak on the ions that two compounds share.
        """
        shapes, peak = self._fit.shapes.copy(), part.peaks[0]
        time, log_sigma = shapes[peak, :TAILING].tolist()
        narrower = [
            (abs(other - time), other, own)
            for other, own in shapes[:, :TAILING].tolist()
            if own < log_sigma - _UNEVEN and abs(other - time) < 2 * math.exp(log_sigma)
        ]
        if narrower:
            _, other, own = min(narrower)
            shapes[peak, TIME] += math.copysign(0.6 * math.exp(own), time - other)
            shapes[peak, LOG_SIGMA] = own
            fit = self._refined(shapes)
            if fit.gain > self._fit.gain and not self._overshoots(fit):
                self._take(fit)

    def pieces(self, part: Part) -> list[Part]:
        """Return each of a part's peaks as a part."""
        return [self._part([peak], self._fit.spectra * self.noises) for peak in part.peaks]

    def single_out(self, piece: Part) -> None:
        """Make one of the `pieces` a part by itself, knowing that it is a whole compound."""
        (self._single,) = piece.peaks
        self._take(self._fit)

    def hold_width(self, part: Part, width_s: float) -> None:
        """Fit again, knowing how wide one of the parts is."""
        shapes = self._fit.shapes
        priors = self._priors.repeat(len(shapes), axis=1)
        for peak in part.peaks:
            known = shapes[peak, LOG_SIGMA] + math.log(width_s / part.width_s)
            priors[:2, peak, LOG_SIGMA], self._held[peak] = (known, _KNOWN), known
        self._take(self._refined(shapes, priors, _SETTLED / 6))

    def strain(self, part: Part) -> float:
        """Return by what share the counts have pulled a part from the width that it was held to."""
        held = self._held.keys() & part.peaks
        return max(
            (abs(self._fit.shapes.item(k, LOG_SIGMA) - self._held[k]) for k in held), default=0
        )

    def trace(self, column: int, times_s: Floats) -> Floats:
        """Return the fitted counts of one ion, without its background."""
        times = (times_s - self.window.times_s[0]) / self._width_s
        heights = self._fit.spectra[:, column] * self.noises.item(column)
        return np.asarray(heights @ profiles(self._fit.shapes, times))

    def own_trace(self, part: Part, columns: slice) -> tuple[Floats, float]:
        """Return a part's measured profile on some ions, about 1 high, and its noise."""
        scores = part.spectrum[columns] / self.noises[columns]
        sureness = max(float(scores @ scores), 1e-300)
        sizes = self._fit.spectra[:, columns] @ scores
        left = (self._counts[:, columns] @ scores - sizes @ self._rows) / self._frame[0]
        fitted = sizes.take(part.peaks) @ self._profiles.take(part.peaks, axis=0)
        return (fitted + left) / sureness, sureness**-0.5

    def misfit(self, part: Part, column: int) -> Floats:
        """Return what the fit leaves of one ion at each time, as a share of a part's height."""
        left = self._by_ion[column] - self._fit.spectra[:, column] @ self._rows
        scale = self.noises.item(column) / part.spectrum.item(column)
        return np.asarray(left / self._frame[0] * scale)

    def area_error(self, part: Part, column: int) -> float:
        """Return the standard error of a part's area on one ion, as a share of that area."""
        _, shapes, spectra, normal = self._fit
        own = np.zeros(len(shapes))
        own[part.peaks] = 1
        heights = spectra[:, column].copy()
        return area_error(
            self._by_ion[column], self._times, self._frame, shapes, heights, own, normal
        )

    def likeness(self, one: Floats, other: Floats) -> float:
        """Return the cosine of two spectra's square roots, on the ions that could show in both."""
        return _likeness(one, other, self.noises)

    def could_be_isomer(self, part: Part, other: Part) -> bool:
        """Say whether another part has all a part's ions in the same ratios, whatever it adds."""
        own = other.spectrum * (part.spectrum > 0)
        return bool(own[0]) and self.likeness(part.spectrum, own) >= _ONE_SPECTRUM

    def peaks_of(self, part: Part, column: int) -> list[tuple[float, ...]]:
        """Return the time, height, sigma, tailing and foot of each of a part's peaks on one ion."""
        shapes, heights = self._fit.shapes.tolist(), self._fit.spectra[:, column].tolist()
        start_s, noise = self.window.times_s.item(0), self.noises.item(column)
        return [
            (
                start_s + shapes[k][TIME] * self._width_s,
                heights[k] * noise,
                math.exp(shapes[k][LOG_SIGMA]) * self._width_s,
                *shapes[k][TAILING:],
            )
            for k in part.peaks
        ]

    def _refined(
        self, shapes: Floats, priors: Floats | None = None, settled: float = _SETTLED
    ) -> Fit:
        if priors is None:
            priors = self._priors.repeat(len(shapes), axis=1)
        return Fit(*refine(self._counts, self._times, self._frame, shapes, priors, settled))

    def _grown(self, shapes: Floats) -> Fit:
        fit = self._refined(shapes)
        places = self._times[:: 1 + int(_TRIAL_STEP / self._times[1])]
        trials = fit.shapes[:1].repeat(places.size, axis=0)
        trials[:, TIME] = places
        rows = levelled(profiles(trials, self._times), self._frame)
        squares = float(np.vdot(self._counts, self._counts))
        while len(fit.shapes) < min(MOST_PEAKS, self._times.size // 4):
            hope, best = best_addition(self._counts, self._times, self._frame, fit.shapes, rows)
            if hope < _PROMISING:
                break
            larger = self._refined(np.concatenate((fit.shapes, trials[best : best + 1])))
            if self._overshoots(larger):
                larger = self._refined(_with_tallest_halved(fit))
                if self._overshoots(larger):
                    break
            misfit = max((squares - larger.gain) / self._counts.size, 1.0)
            if not larger.gain > fit.gain + _DECISIVE * misfit:
                break
            fit = larger
        return fit

    def _overshoots(self, fit: Fit) -> bool:
        """Say whether peaks stand above the counts, as they can on a background below zero."""
        return overshoots(self._scores, profiles(fit.shapes, self._times), fit.spectra)

    def _take(self, fit: Fit) -> None:
        self._fit, self._profiles = fit, profiles(fit.shapes, self._times)
        self._rows, spectra = levelled(self._profiles, self._frame), fit.spectra * self.noises
        lag = self.window.lag_s / self._width_s
        groups = grouped(
            fit.shapes, self._profiles, self._rows, self._counts, fit.spectra, spectra, lag
        )
        members = defaultdict(list)
        for peak, group in enumerate(groups.tolist()):
            if group >= 0:
                members[-1 if peak == self._single else group].append(peak)
        parts = [self._part(peaks, spectra) for peaks in members.values()]
        self.parts = sorted(parts, key=lambda part: part.rt_s)

    def _part(self, peaks: list[int], spectra: Floats) -> Part:
        time, width, foot, area, heights = measured(
            self._fit.shapes.take(peaks, axis=0), spectra.take(peaks, axis=0)
        )
        unit_s = self._width_s
        rt_s = self.window.times_s.item(0) + time * unit_s
        return Part(peaks, rt_s, width * unit_s, foot * unit_s, area * unit_s, heights)


def _with_tallest_halved(fit: Fit) -> Floats:
    tallest = fit.spectra.sum(axis=1).argmax()
    shapes = np.concatenate((fit.shapes, fit.shapes[[tallest]]))
    shapes[[tallest, -1], TIME] += np.array([-0.65, 0.65]) * math.exp(shapes[-1, LOG_SIGMA])
    shapes[[tallest, -1], LOG_SIGMA] -= 0.4
    shapes[[tallest, -1], TAILING] = _USUAL_TAILING
    return shapes


@kernel
def _likeness(one: Floats, other: Floats, noises: Floats) -> float:
    top = other_top = 1e-300
    for ion in range(one.size):
        top, other_top = max(top, one[ion]), max(other_top, other[ion])
    scale = min(top, other_top)
    both = first = second = 1e-300
    for ion in range(one.size):
        a, b = one[ion] * scale / top, other[ion] * scale / other_top
        if max(a, b) > 4 * noises[ion] or max(a, b) > scale / 2:
            both, first, second = both + math.sqrt(a * b), first + a, second + b
    return both / math.sqrt(first) / math.sqrt(second)
