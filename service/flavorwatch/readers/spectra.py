"""Spectra as a file has them, and their repair into scans that keep the promises of `Scans`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flavorwatch.arrays import Floats, Ints, Mask, ranges
from flavorwatch.chromatography.run import Scans
from flavorwatch.errors import RefusedError
from flavorwatch.readers.refusals import damaged

_LARGEST_MZ = 1e5
# Far above any detector, and below the value that netCDF puts where nothing was written.
_LARGEST_COUNTS = 1e30
_LONGEST_RUN_S = 1e6


@dataclass(frozen=True)
class Repaired:
    """Sound scans, and the times of those that had to be dropped."""

    scans: Scans
    damaged_s: tuple[float, ...]


def take(scans: Scans, chosen: Ints | Mask) -> Scans:
    """Return the chosen scans, in the order given."""
    every = np.arange(scans.times_s.size)
    indices = every[chosen]
    if np.array_equal(indices, every):
        return scans
    sizes = np.diff(scans.offsets)[indices]
    offsets = np.concatenate(([0], np.cumsum(sizes)))
    points = ranges(scans.offsets[indices], sizes)
    return Scans(scans.times_s[indices], offsets, scans.mz[points], scans.counts[points])


def join(parts: Sequence[Scans]) -> Scans:
    """Return one part's scans after another's."""
    if len(parts) == 1:
        return parts[0]
    return Scans(
        np.concatenate([part.times_s for part in parts]),
        np.cumsum(np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])),
        np.concatenate([part.mz for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )


def scan_of_each_point(scans: Scans) -> Ints:
    """Return the index of the scan that each m/z and count belongs to."""
    return np.repeat(np.arange(scans.times_s.size), np.diff(scans.offsets))


def repair(spectra: Scans) -> Repaired:
    """Put spectra in order, and drop those that have no time or whose values are not numbers."""
    has_points = np.diff(spectra.offsets) > 0
    timed = _is_timed(spectra.times_s)
    if 2 * np.count_nonzero(timed) <= timed.size:
        raise RefusedError("most scans have no retention time; export the run again")
    broken = _has_broken_values(spectra) | (has_points & ~timed)
    if 2 * np.count_nonzero(broken) >= broken.size:
        raise damaged("most of its scans hold values that are not numbers")
    # A scan with no time is reported at the time of its neighbours in the file.
    damaged_s = np.interp(np.flatnonzero(broken), np.flatnonzero(timed), spectra.times_s[timed])
    kept = np.flatnonzero(timed & ~broken)
    scans = take(spectra, kept[np.argsort(spectra.times_s[kept], kind="stable")])
    scans = _with_rising_mz(_with_rising_times(scans))
    if scans.counts.min(initial=0) < 0:
        scans = replace(scans, counts=np.maximum(scans.counts, 0))
    return Repaired(scans, tuple(sorted(damaged_s.tolist())))


def _is_timed(times_s: Floats) -> Mask:
    """Tell real times from missing ones, which exporters write as -1 or as 0."""
    timed = (times_s > 0) & (times_s < _LONGEST_RUN_S)
    zeros = np.flatnonzero(times_s == 0)
    if zeros.size and timed.any():
        later = times_s[timed]
        starts_at_zero = later.min() <= 2 * np.ptp(later) / max(later.size - 1, 1)
        timed[zeros[0]] = starts_at_zero and zeros[0] <= np.flatnonzero(timed)[later.argmin()]
    return timed


def _has_broken_values(spectra: Scans) -> Mask:
    # Comparisons with NaN are false, so NaN is not sound.
    sound = np.abs(spectra.counts) < _LARGEST_COUNTS
    sound &= spectra.mz >= 0
    sound &= spectra.mz < _LARGEST_MZ
    broken = np.zeros(spectra.times_s.size, bool)
    broken[np.searchsorted(spectra.offsets, np.flatnonzero(~sound), "right") - 1] = True
    return broken


def _with_rising_times(scans: Scans) -> Scans:
    """Drop scans that were written twice, and spread out those whose times were rounded."""
    tied = np.diff(scans.times_s) == 0
    if not tied.any():
        return scans
    # Weighted by mass, because in a long run some neighbours have one total by chance.
    weighted = scans.counts * np.sqrt(scans.mz + 1)
    totals = np.bincount(scan_of_each_point(scans), weighted, scans.times_s.size)
    scans = take(scans, np.concatenate(([True], ~tied | (np.diff(totals) != 0))))
    times_s, firsts = np.unique(scans.times_s, return_index=True)
    if times_s.size == 1:
        return take(scans, firsts)
    # The scans that share the last time go on at the usual pace.
    beyond = np.maximum(np.arange(scans.times_s.size) - firsts[-1], 0)
    spread_s = np.interp(np.arange(beyond.size), firsts, times_s)
    return replace(scans, times_s=spread_s + beyond * np.ptp(times_s) / firsts[-1])


def _with_rising_mz(scans: Scans) -> Scans:
    falls = np.flatnonzero(scans.mz[1:] < scans.mz[:-1]) + 1
    if np.array_equal(scans.offsets[np.searchsorted(scans.offsets, falls)], falls):
        return scans
    order = np.argsort(scan_of_each_point(scans) * _LARGEST_MZ + scans.mz, kind="stable")
    return replace(scans, mz=scans.mz[order], counts=scans.counts[order])
