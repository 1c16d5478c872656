"""Gathering the peaks of many runs into substances, and knowing those again in another run."""

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.screening.matching import SAME_MATCH
from flavorwatch.screening.pairs import matches
from flavorwatch.screening.peak_table import PeakTable

_SAME_WIDTHS, _STRAY_WIDTHS = 0.8, 1.5
# The match that a peak gives up for each width that it stands from a substance.
_MATCH_A_WIDTH = 0.2


def substances_of(peaks: PeakTable, owners: Ints) -> PeakTable:
    """Return the typical peak of each substance, in order of time. `owners` numbers the runs."""
    free, found = np.ones(len(peaks), bool), []
    for seed in np.argsort(-peaks.areas, kind="stable"):
        if not free[seed]:
            continue
        apart = abs(peaks.times_s - peaks.times_s[seed]) / peaks.widths_s[seed]
        (near,) = (free & (apart <= 2 * _STRAY_WIDTHS)).nonzero()
        scores = matches(peaks.spectra, np.full(near.size, seed), peaks.spectra, near)
        near = near[(scores >= SAME_MATCH) | (near == seed)]
        near = near[np.argsort(apart[near], kind="stable")]
        fellows = near[np.unique(owners[near], return_index=True)[1]]
        # The largest peak may be overloaded and late, so the substance centres on its fellows.
        fellows = fellows[apart[fellows] <= _STRAY_WIDTHS]
        own = peaks.take(fellows)
        time_s, width_s = np.median((own.times_s, own.widths_s), axis=1)
        free[near[abs(peaks.times_s[near] - time_s) <= _SAME_WIDTHS * width_s]] = False
        free[fellows] = False
        area = np.median(own.areas)
        spectrum = own.spectra.sum(axis=0) * area / own.areas.sum()
        # An ion of a few runs only belongs to a neighbour, or is too faint to be seen in most.
        spectrum *= 3 * np.count_nonzero(own.spectra, axis=0) >= len(own)
        found.append((time_s, width_s, area, spectrum if spectrum.any() else peaks.spectra[seed]))
    found.sort(key=lambda row: row[0])
    return PeakTable(*map(np.array, zip(*found, strict=True))) if found else peaks


def identified(peaks: PeakTable, substances: PeakTable) -> Ints:
    """Return which substance each peak is, or -1."""
    rows, columns, apart = peaks.near(substances, _STRAY_WIDTHS)
    scores = matches(peaks.spectra, rows, substances.spectra, columns)
    merits = scores - _MATCH_A_WIDTH * apart
    order = np.argsort(merits, kind="stable")
    order = order[scores[order] >= SAME_MATCH]
    found = np.full(len(peaks), -1)
    np.put(found, rows[order], columns[order])
    return found


def sizes_of(peaks: PeakTable, which: Ints, count: int) -> Floats:
    """Return the area of each of `count` substances, and last that of all the other peaks."""
    return np.bincount(which % (count + 1), peaks.areas, count + 1).astype(np.float64)


def likeness(sizes: Floats, good_sizes: Floats) -> float:
    """Return the cosine of a lot's areas with the good lots' mean make-up, on square roots.

    So small peaks count too. Peaks that are no usual substance have no part in that make-up.
    """
    shares = (good_sizes / good_sizes.sum(axis=1, keepdims=True).clip(min=1e-30)).mean(axis=0)[:-1]
    return float(np.sqrt(sizes[:-1] * shares).sum() / (np.sqrt(sizes.sum() * shares.sum()) or 1))
