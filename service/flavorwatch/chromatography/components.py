"""A whole run as components, each with a time, a size and a pure spectrum.

Windows are opened at the peaks of the total ion trace, the tallest first, and then wherever a few
ions rise together, as they do for a small compound on a large background. Each window is resolved,
and answers for the parts near its middle.
"""

import math
from bisect import bisect_left, insort
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.blocks import averaged, block_size
from flavorwatch.chromatography.deconvolution import OUTSIDE, Part, Resolution
from flavorwatch.chromatography.survey import Survey
from flavorwatch.chromatography.window import Noise, Window
from flavorwatch.chromatography.windows import Windows
from flavorwatch.jit import kernel

# In peak widths from a window's middle: its ends, and the stretch that it answers for.
_BEFORE, _AFTER, _CORE = 2.2, 2.6, 1.4
# A neighbour is fitted from the start if it is this near an end, and this many times the noise.
_END_WIDTHS, _TALL_NEIGHBOUR = 1.2, 50.0
_POINTS_AT_ONCE = 1024
_SEED_DEVIATIONS = 2.5
_LEAST_SEED_SCORE = 25.0
_LEAST_SIGNAL_TO_NOISE = 8.0
_NEAREST_PEAKS = 9
_SAME_LIKENESS = 0.7


@dataclass(frozen=True, slots=True)
class Component:
    """One substance's peak. `height` and `area` are summed over its ions, as on the total trace.

    `counts` holds the height at each nominal mass in `mz`. `signal_to_noise` is that of all its
    ions together. `width_s` is taken at half the height, and `foot_width_s` at a fifth.
    """

    rt_s: float
    height: float
    area: float
    width_s: float
    foot_width_s: float
    signal_to_noise: float
    mz: Ints
    counts: Floats

    def spectrum(self, size: int) -> Floats:
        """Return the counts by nominal mass, below `size`."""
        return np.bincount(self.mz, self.counts, size)[:size].astype(np.float64)


def resolve_run(survey: Survey, *, fit_flanks: bool = False) -> list[Component]:
    """Return a run's components in order of time.

    `fit_flanks` fits taller neighbours from the start, which gives small peaks fuller spectra.
    Methods that were proposed that way gave slightly more wrong amounts on real peaks.
    """
    windows, middles_s = Windows(survey), [-math.inf, math.inf]
    found: list[Component] = []
    for apex_s, width_s in _seeds(survey, windows.noise):
        after = bisect_left(middles_s, apex_s)
        if min(apex_s - middles_s[after - 1], middles_s[after] - apex_s) < 0.75 * _CORE * width_s:
            continue
        insort(middles_s, apex_s)
        window = windows.of_scans((apex_s - _BEFORE * width_s, apex_s + _AFTER * width_s), width_s)
        if window is None:
            continue
        neighbours_s = _taller_at_ends(survey, window, apex_s, width_s) if fit_flanks else []
        resolution = Resolution(window, [apex_s, *neighbours_s], width_s)
        first, last = (
            bisect_left(found, apex_s + side * 2 * _CORE * width_s, key=_time) for side in (-1, 1)
        )
        earlier = found[first:last]
        for part in resolution.parts:
            if abs(part.rt_s - apex_s) <= _CORE * width_s:
                new = component_of(resolution, part)
                clear = new.signal_to_noise >= _LEAST_SIGNAL_TO_NOISE
                if clear and not any(_is_repeat(new, old) for old in earlier):
                    insort(found, new, key=_time)
    return found


def component_of(resolution: Resolution, part: Part) -> Component:
    """Return a part with its spectrum by mass."""
    masses = resolution.window.masses
    own = np.flatnonzero((part.spectrum > 0) & (masses > 0))
    own = own[masses[own].argsort()]
    counts = part.spectrum[own]
    height, scores = float(counts.sum()), counts / resolution.noises[own]
    return Component(
        rt_s=part.rt_s,
        height=height,
        area=height * part.area_per_height_s,
        width_s=part.width_s,
        foot_width_s=part.foot_width_s,
        signal_to_noise=math.sqrt(scores @ scores),
        mz=masses[own],
        counts=counts,
    )


def _taller_at_ends(survey: Survey, window: Window, apex_s: float, width_s: float) -> list[float]:
    """Return the times of taller peaks at a window's ends. Their flanks are no background."""
    peaks, found_s = survey.total.peaks, []
    times_s, heights = peaks["rt_s"], peaks["height"]
    own = heights[abs(times_s - apex_s) < _CORE * width_s / 2].max(initial=0)
    taller = heights > np.maximum(own, _TALL_NEIGHBOUR * peaks["noise"])
    first_s, last_s = window.times_s[[0, -1]].tolist()
    for end_s in first_s, last_s:
        (near,) = (taller & (abs(times_s - end_s) < _END_WIDTHS * width_s)).nonzero()
        if near.size:
            time_s, beyond_s = times_s.item(near[heights[near].argmax()]), OUTSIDE * width_s
            found_s.append(min(max(time_s, first_s - beyond_s), last_s + beyond_s))
    return found_s


def _time(component: Component) -> float:
    return component.rt_s


def _is_repeat(new: Component, old: Component) -> bool:
    """Say whether a part is a component that another window gave, or a piece of its flank."""
    apart = abs(new.rt_s - old.rt_s) / max(new.width_s, old.width_s)
    if apart > 0.6:
        return False
    size = 1 + max(new.mz[-1], old.mz[-1])
    both = np.sqrt(new.spectrum(size) * old.spectrum(size)).sum()
    return bool(both > _SAME_LIKENESS * math.sqrt(new.height * old.height))


def _seeds(survey: Survey, noise: Noise) -> list[tuple[float, float]]:
    """Return the times at which to open windows, each with the width of a peak there."""
    peaks, times_s = survey.total.peaks, survey.total.chromatogram.times_s
    peaks = peaks[peaks["height"] > 10 * peaks["noise"]]
    step_s, usual_s = float(np.median(np.diff(times_s))), survey.widths.wide_s
    block = block_size(survey.widths.narrow_s / step_s / 2 + 0.5, times_s.size)
    reach, size = (
        max(round(survey.widths.narrow_s * 1.3 / step_s / block), 1),
        times_s.size // block,
    )
    scores = np.zeros(size)
    for first in range(0, size, _POINTS_AT_ONCE):
        last = min(first + _POINTS_AT_ONCE + 2 * reach, size)
        table = survey.mass_table(first * block, last * block, block)
        _score(table, reach, noise.per_count / block, noise.threshold, scores[first:last])
    tops = 1 + np.flatnonzero(
        (scores[1:-1] > np.maximum(scores[:-2], _LEAST_SEED_SCORE)) & (scores[1:-1] >= scores[2:])
    )
    tops_s = averaged(times_s, block)[tops[np.argsort(-scores[tops], kind="stable")]]
    nearest = np.argsort(abs(tops_s[:, None] - peaks["rt_s"]), axis=1)[:, :_NEAREST_PEAKS]
    widths_s = np.sort(peaks["width_s"][nearest], axis=1)
    local_s = widths_s[:, widths_s.shape[1] // 3] if len(peaks) else np.full(tops.size, usual_s)
    tallest = peaks[np.argsort(-peaks["height"], kind="stable")][["rt_s", "width_s"]].tolist()
    seeds = [*tallest, *zip(tops_s.tolist(), local_s.tolist(), strict=True)]
    return [(apex_s, max(width_s, 2 * step_s)) for apex_s, width_s in seeds]


@kernel
def _score(table: Floats, reach: int, per_count: float, threshold: float, scores: Floats) -> None:
    """Add up, for each point, by how much its ions stand above both their sides and their noise."""
    for i in range(reach, len(table) - reach):
        total = 0.0
        for mass in range(table.shape[1]):
            level = table[i, mass]
            rise = level - (table[i - reach, mass] + table[i + reach, mass]) / 2
            if rise > threshold:
                variance = 1.5 * (threshold * threshold / 4 + level * (per_count + 4e-4 * level))
                total += max(rise * rise / variance - _SEED_DEVIATIONS**2, 0.0)
        scores[i] = total
