"""Taking a run's retention drift and its strength out, by the peaks that it shares with others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flavorwatch.chromatography.alignment import Matches, find_drift
from flavorwatch.chromatography.drift import search_range_s
from flavorwatch.screening.composition import Composition
from flavorwatch.screening.matching import SAME_MATCH
from flavorwatch.screening.pairs import matches
from flavorwatch.screening.peak_table import PeakTable
from flavorwatch.screening.substances import identified, substances_of

# A run's strength is the median over these, so that one large adulterant does not shrink the rest.
_MOST_LANDMARKS = 40
# Among lookalikes, the landmark is told by these powers of its match and its size.
_MATCH_POWER, _SIZE_POWER = 20, 0.5


@dataclass(frozen=True)
class LinedUp:
    """A run's peaks at the landmarks' times. `strength` is their median size over the landmarks'.

    `shared` counts the landmarks that the run holds.
    """

    peaks: PeakTable
    strength: float
    shared: int


def as_landmarks(peaks: PeakTable) -> PeakTable:
    """Return the tallest peaks, in order of time."""
    tallest = np.argsort(-peaks.spectra.sum(axis=1), kind="stable")[:_MOST_LANDMARKS]
    return peaks.take(tallest[np.argsort(peaks.times_s[tallest], kind="stable")])


def shared_landmarks(
    lots: Sequence[Composition], tables: Sequence[PeakTable], by_internal_standard: bool
) -> PeakTable:
    """Return the tallest peaks that half the lots share, at typical times and in percent."""
    sums = np.sqrt([table.spectra.sum(axis=0) for table in tables])
    sums /= np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-30)
    pivot = as_landmarks(tables[int((sums @ sums.sum(axis=0)).argmax())])
    lined = [line_up(table, pivot) for table in tables]
    peaks, owners = PeakTable.joined(
        [as_landmarks(each.peaks).over(each.strength) for each in lined]
    )
    substances = substances_of(peaks, owners)
    which = identified(peaks, substances)
    holders = np.array([np.unique(owners[which == k]).size for k in range(len(substances))])
    shared = substances.take(2 * holders >= holders.max(initial=0))
    wholes = [
        whole / each.strength
        for lot, table, each in zip(lots, tables, lined, strict=True)
        if (whole := lot.standard_area if by_internal_standard else table.areas.sum())
    ]
    return as_landmarks(shared).over(float(np.median(wholes or 1.0)) / 100)


def unit_of(lot: Composition, lined: LinedUp, by_internal_standard: bool) -> float:
    """Return the area that is 1% in a run, which was lined up with landmarks in percent."""
    return lot.standard_area / 100 if by_internal_standard and lot.standard_area else lined.strength


def line_up(peaks: PeakTable, landmarks: PeakTable) -> LinedUp:
    """Line a run up. With no landmark, it keeps its times, and its total area is its strength."""
    ranges_s = np.array([search_range_s(time_s) for time_s in landmarks.times_s.tolist()])
    near = abs(landmarks.times_s[:, None] - peaks.times_s) <= ranges_s[:, None]
    owners, rows = np.array(near.nonzero())
    scores = matches(landmarks.spectra, owners, peaks.spectra, rows)
    alike = scores >= SAME_MATCH
    owners, rows, scores = owners[alike], rows[alike], scores[alike]
    strength = float(peaks.areas.sum() / (landmarks.areas.sum() or 100)) or 1.0
    ratios = peaks.areas[rows] / landmarks.areas[owners]
    fitness = scores**_MATCH_POWER * np.exp(-_SIZE_POWER * abs(np.log(ratios / strength)))
    # A whole spectrum seldom matches by chance, unless isomers stand near.
    chance = 0.1 * np.bincount(owners, fitness)[owners] / fitness / (2 * ranges_s[owners])
    expected_s, found_s = landmarks.times_s[owners], peaks.times_s[rows]
    drift = find_drift(
        Matches(owners, expected_s, found_s, peaks.widths_s[rows], chance), owners.tolist()
    )
    if not drift.owners.size:
        return LinedUp(peaks, strength, 0)
    chosen = (owners[:, None] == drift.owners) & ((found_s - expected_s)[:, None] == drift.shifts_s)
    drift = replace(drift, times_s=drift.times_s + drift.shifts_s, corrects=True)
    shifts_s, _ = drift.predict(np.full(len(peaks), -1), peaks.times_s)
    strength = float(np.exp(np.median(np.log(ratios[chosen.any(axis=1)]))))
    return LinedUp(replace(peaks, times_s=peaks.times_s - shifts_s), strength, drift.owners.size)
