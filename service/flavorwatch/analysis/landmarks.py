"""Seeking a method's compounds around their times, and taking the run's drift from them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.analysis.candidates import (
    WEAK_SIGNAL_TO_NOISE,
    Candidate,
    Evidence,
    find_candidates,
)
from flavorwatch.analysis.channels import Channel
from flavorwatch.chromatography.alignment import Matches, find_drift
from flavorwatch.chromatography.drift import MANY_LANDMARKS, ROUNDING_S, Drift, search_range_s
from flavorwatch.method.definition import Compound, Method

# How often a peak of some other compound passes each test.
_CHANCE = {Evidence.UNCHECKED: 1.0, Evidence.SUPPORTED: 0.4, Evidence.CONFIRMED: 0.15}
# An internal standard is in every vial, so the one peak that stands out on its ion is likely it.
_STANDARD_CHANCE = 0.1
_WIDER = 4.0


@dataclass(frozen=True)
class Sought:
    """A compound that the run measured, and its time before drift."""

    compound: Compound
    rt_s: float
    channel: Channel


def seek(
    sought: Sequence[Sought], method: Method, threshold: float
) -> tuple[list[list[Candidate]], Drift]:
    """Return each compound's candidates, and the drift. `sought` is in elution order."""
    near = _seek(sought, method, threshold, 1.0)
    drift = near[1]
    enough = 1 / 3 if drift.decisive and not drift.has_moved else 1 / 2
    if len(sought) < MANY_LANDMARKS or drift.owners.size >= enough * len(sought):
        return near
    # Most compounds are absent, or they have all moved out of range and left others in their place.
    far = _seek(sought, method, threshold, _WIDER)
    more = far[1].owners.size >= max(1.5 * drift.owners.size, len(sought) / 2, MANY_LANDMARKS)
    return far if more and far[1].decisive else near


def rounding_s(method: Method) -> float:
    """Return how far out a method's times may be, if they are all whole tenths of a minute."""
    times_s = [compound.rt_s for compound in method.compounds if compound.rt_s]
    return ROUNDING_S if len(times_s) >= 3 and all(rt_s % 6 == 0 for rt_s in times_s) else 0.0


def _seek(
    sought: Sequence[Sought], method: Method, threshold: float, widening: float
) -> tuple[list[list[Candidate]], Drift]:
    standards = {i for i, entry in enumerate(sought) if method.is_standard(entry.compound)}
    least_width_s = rounding_s(method)
    candidates, rows = [], []
    for owner, entry in enumerate(sought):
        reach_s = widening * search_range_s(entry.rt_s, method.drift_limit_s)
        reach_s = max(reach_s, entry.compound.window_s or 0)
        span_s = entry.rt_s - reach_s, entry.rt_s + reach_s
        candidates.append(find_candidates(entry.compound, entry.channel, span_s, threshold))
        rows += [
            (owner, entry.rt_s, peak.rt_s, max(peak.width_s, least_width_s), chance)
            for peak, chance in _chances(candidates[-1], entry.channel, reach_s, owner in standards)
        ]
    return candidates, find_drift(Matches.from_rows(rows, len(sought)), standards)


def _chances(
    candidates: Sequence[Candidate], channel: Channel, reach_s: float, is_standard: bool
) -> list[tuple[Candidate, float]]:
    """Return the clear candidates, and how many peaks a second are as tall and fit as well."""
    clear = [
        peak
        for peak in candidates
        if peak.evidence in _CHANCE and peak.height >= WEAK_SIGNAL_TO_NOISE * peak.noise
    ]
    times_s = channel.quantifier.chromatogram.times_s
    length_s = max(times_s[-1] - times_s[0], 2 * reach_s)
    heights = np.sort(channel.quantifier.peaks["height"]).tolist()
    chances = []
    for peak in clear:
        near = sum(other.height > peak.height / 3 for other in clear) - 1
        anywhere = len(heights) - bisect_left(heights, peak.height / 3)
        chance = _CHANCE[peak.evidence] * (near / (2 * reach_s) + anywhere / length_s)
        chances.append((peak, chance * (_STANDARD_CHANCE if is_standard and anywhere <= 2 else 1)))
    return chances
