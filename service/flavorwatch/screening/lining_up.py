"""Taking a run's retention drift and its strength out, by the peaks that it shares with others."""

from dataclasses import dataclass, replace

import numpy as np

from flavorwatch.chromatography.alignment import Matches, find_drift
from flavorwatch.chromatography.drift import search_range_s
from flavorwatch.screening.matching import SAME_MATCH, matches
from flavorwatch.screening.peak_table import PeakTable

_MOST_LANDMARKS = 40
# A peak of the wrong size is less likely to be the landmark, by this power of the ratio.
_SIZE_POWER = 0.5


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


def line_up(peaks: PeakTable, landmarks: PeakTable) -> LinedUp:
    """Line a run up. With no landmark, it keeps its times, and its total area is its strength."""
    ranges_s = np.array([search_range_s(time_s) for time_s in landmarks.times_s.tolist()])
    near = abs(landmarks.times_s[:, None] - peaks.times_s) <= ranges_s[:, None]
    owners, rows = np.array(near.nonzero())
    scores = matches(landmarks.spectra, owners, peaks.spectra, rows)
    alike = scores >= SAME_MATCH
    owners, rows, scores = owners[alike], rows[alike], scores[alike]
    strength = float(peaks.areas.sum() / max(landmarks.areas.sum(), 1e-300)) or 1.0
    ratios = peaks.areas[rows] / landmarks.areas[owners]
    fitness = scores**20 * np.exp(-_SIZE_POWER * abs(np.log(ratios / strength)))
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
