"""Which recurring peak each row of a chemist's list is."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from flavorwatch.chromatography.alignment import Matches, find_drift
from flavorwatch.chromatography.drift import MANY_LANDMARKS, ROUNDING_S, Drift, search_range_s
from flavorwatch.chromatography.traces import nominal_mass
from flavorwatch.errors import UserError
from flavorwatch.propose.compound_list import Listed
from flavorwatch.propose.recurrence import RecurringPeak

_LEAST_ABUNDANCE = 0.02
_WIDER = 4.0
_NEARLY_ALL = 0.9
_NEAREST_LANDMARKS = 6
# The standard deviation of a list's times, at least: in seconds, and as a share of the time.
_LEAST_SCATTER_S, _LEAST_SCATTER_SHARE = 0.8, 0.0007
_REACH_DEVIATIONS = 3.0
# A peak this many times likelier than the next, by its time and its height, is a row's own.
_DECISIVE_ODDS = 3.0
# The share of a list's rows that may get a peak by chance, and the most for any one absent row.
_WRONG_SHARE, _MOST_CHANCE = 0.015, 0.2
# Fewer rows than this say little about the share that is absent.
_SHORT_LIST = 15
_STALE = (
    "The list's times do not line up with the references' peaks, as they stand or shifted, so "
    "names would go to the wrong ones. Update the times from one of these runs, or add each "
    "compound's quantifier."
)


class Placed(NamedTuple):
    """A row at the references' time, and the peaks that it could be, the likeliest first.

    `by_chance` says that a compound which the references lack would too often fit as well.
    """

    row: Listed
    peaks: list[int]
    by_chance: bool


def match_list(
    listed: Sequence[Listed], peaks: Sequence[RecurringPeak], warn: Callable[[str], None]
) -> list[Placed]:
    """Place each row among the peaks.

    A list whose times have moved is aligned as a whole, and one that fits nowhere is refused.
    """
    distinct = {p: one for p, one in enumerate(peaks) if not any(map(one.is_variant_of, peaks))}
    drift = _drift(listed, list(distinct.values()), warn)
    rounding_s = _rounding_s(listed)
    shifts_s = np.sort(abs(drift.shifts_s))
    # A list that is right as it stands is not moved by the scatter of its own rounding.
    moved = drift.corrects and shifts_s[3 * shifts_s.size // 4] > 1.5 * max(rounding_s, 1.0)
    if moved:
        warn(
            f"The list's times are {shifts_s[shifts_s.size // 2]:.0f} s or so from the "
            "references'. They were aligned as a whole: confirm the names with standards."
        )
    rows, scatters_s = [], []
    for i, row in enumerate(listed):
        shift_s, scatter_s = _shift_s(drift, i, row.rt_s) if moved and row.rt_s else (0.0, 0.0)
        rows.append(replace(row, rt_s=row.rt_s and row.rt_s + shift_s))
        scatters_s.append(max(scatter_s, rounding_s))
    nearby = [_likely_peaks(row, distinct, s) for row, s in zip(rows, scatters_s, strict=True)]
    taken = {own[0] for own in nearby if own}
    free = [peak for p, peak in distinct.items() if p not in taken]
    chances = [
        _chance(row, peaks[own[0]], free, scatter_s) if own else 1.0
        for row, own, scatter_s in zip(rows, nearby, scatters_s, strict=True)
    ]
    most = _most_chance([chance for row, chance in zip(rows, chances, strict=True) if row.rt_s])
    return [
        Placed(row, own, bool(own) and chance > most)
        for row, own, chance in zip(rows, nearby, chances, strict=True)
    ]


def _chance(
    row: Listed, own: RecurringPeak, free: Sequence[RecurringPeak], scatter_s: float
) -> float:
    """Return the share of the times around a row at which a free peak would fit it as well."""
    score, range_s = _score(row, own, scatter_s), _WIDER * search_range_s(own.rt_s)
    covered_s = 0.0
    for peak in free:
        if abs(peak.rt_s - own.rt_s) < range_s and _has_ions(row, peak):
            deviations = math.sqrt(2 * max(math.log(peak.height) - score, 0))
            covered_s += 2 * min(deviations, _REACH_DEVIATIONS) * _deviation_s(peak, scatter_s)
    return -math.expm1(-covered_s / (2 * range_s))


def _most_chance(chances: Sequence[float]) -> float:
    """Ask more of each match, the more of the list seems to be absent."""
    absent = sum(chance > _MOST_CHANCE for chance in chances) / (1 - _MOST_CHANCE)
    return min(_WRONG_SHARE * max(len(chances), _SHORT_LIST) / max(absent, 1), _MOST_CHANCE)


def _likely_peaks(row: Listed, peaks: dict[int, RecurringPeak], scatter_s: float) -> list[int]:
    """Return a row's peaks, the likeliest first.

    Lists are made from what stands out on a chromatogram. So of two peaks at one time, a row is the
    far taller one, in however few runs that is.
    """
    scores = {
        p: score for p, peak in peaks.items() if (score := _score(row, peak, scatter_s)) > -math.inf
    }
    least = max(scores.values(), default=0) - math.log(_DECISIVE_ODDS)
    return sorted((p for p in scores if scores[p] >= least), key=lambda p: -scores[p])


def _score(row: Listed, peak: RecurringPeak, scatter_s: float) -> float:
    deviations = abs(peak.rt_s - (row.rt_s or math.inf)) / _deviation_s(peak, scatter_s)
    fits = deviations <= _REACH_DEVIATIONS and _has_ions(row, peak)
    return math.log(peak.height) - deviations**2 / 2 if fits else -math.inf


def _deviation_s(peak: RecurringPeak, scatter_s: float) -> float:
    return max(scatter_s, _LEAST_SCATTER_S, _LEAST_SCATTER_SHARE * peak.rt_s, peak.width_s / 3)


def _shift_s(drift: Drift, owner: int, rt_s: float) -> tuple[float, float]:
    """Return a row's shift and its scatter, from a robust line through the nearest other rows."""
    others = np.flatnonzero((drift.owners != owner) | (drift.owners.size < 3))
    near = others[np.argsort(abs(drift.times_s[others] - rt_s))[:_NEAREST_LANDMARKS]]
    times_s, shifts_s = drift.times_s[near] - rt_s, drift.shifts_s[near]
    early, late = np.nonzero(times_s[:, None] < times_s)
    slopes = (shifts_s[late] - shifts_s[early]) / (times_s[late] - times_s[early])
    shifts_s = shifts_s - (np.median(slopes) if slopes.size > 1 else 0) * times_s
    shift_s = float(np.median(shifts_s))
    return shift_s, 2 * float(np.median(abs(shifts_s - shift_s)))


def _drift(
    listed: Sequence[Listed], peaks: Sequence[RecurringPeak], warn: Callable[[str], None]
) -> Drift:
    count, near = sum(bool(row.rt_s) for row in listed), _landmarks(listed, peaks, 1.0)
    if count < MANY_LANDMARKS or (near.decisive and not near.has_moved):
        return near
    far = _landmarks(listed, peaks, _WIDER)
    best = far if far.decisive and far.owners.size >= near.owners.size else near
    if best.decisive and 2 * best.owners.size >= count:
        return best
    every, scatter_s = dict(enumerate(peaks)), _rounding_s(listed)
    placed = sum(bool(_likely_peaks(row, every, scatter_s)) for row in listed)
    if placed < _NEARLY_ALL * count and (near.has_moved or 3 * near.owners.size < count):
        raise UserError(_STALE)
    warn("So many peaks could fit the list that its times cannot be checked. Confirm the names.")
    return Drift()


def _landmarks(listed: Sequence[Listed], peaks: Sequence[RecurringPeak], widening: float) -> Drift:
    timed = sorted((row.rt_s, i) for i, row in enumerate(listed) if row.rt_s)
    rows, least_s = [], max(2 * _rounding_s(listed), 2 * _LEAST_SCATTER_S)
    for rt_s, i in timed:
        range_s = search_range_s(rt_s)
        around = [peak for peak in peaks if abs(peak.rt_s - rt_s) < _WIDER * range_s]
        around = [peak for peak in around if _has_ions(listed[i], peak)]
        for peak in around:
            if abs(peak.rt_s - rt_s) < widening * range_s:
                chance = (
                    sum(each.height > peak.height / 3 for each in around) / range_s / 2 / _WIDER
                )
                rows.append((i, rt_s, peak.rt_s, max(peak.width_s, least_s), chance))
    return find_drift(Matches.from_rows(rows, len(timed)))


def _rounding_s(listed: Sequence[Listed]) -> float:
    """Return the scatter of times that are all whole tenths of a minute, or else 0."""
    rounded = all(abs(math.remainder(row.rt_s or 0, 6)) < 1e-6 for row in listed)
    return ROUNDING_S / 2 if rounded else 0.0


def _has_ions(row: Listed, peak: RecurringPeak) -> bool:
    least = _LEAST_ABUNDANCE * peak.spectrum.max()
    return not row.ions_mz or bool(peak.spectrum[nominal_mass(row.ions_mz[0])] > least)
