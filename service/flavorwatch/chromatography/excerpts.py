"""Stretches of traces and single spectra, cut from a run's scans for people to look at.

This needs no Numba, so the daemon can draw them. Nothing is smoothed, and no scan is left out.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.masses import BIN_BELOW, mz_window
from flavorwatch.chromatography.run import Run, Scans

Span = tuple[float, float]
WHOLE_RUN = (-math.inf, math.inf)


@dataclass(frozen=True)
class IonTrace:
    """One ion's counts, or with no `mz` the total of all."""

    mz: float | None
    times_s: Floats
    counts: Floats


@dataclass(frozen=True)
class Spectrum:
    """Counts at the nominal masses that have any."""

    mz: Ints
    counts: Floats


def ion_trace(
    run: Run, mz: float | None, span_s: Span = WHOLE_RUN, tolerance: float | None = None
) -> IonTrace:
    """Return an ion's trace within a span, from selected ion monitoring if that covers its middle.

    It is empty if the ion was not acquired.
    """
    low, high = mz_window(mz, tolerance) if mz else (0.0, math.inf)
    scanned = run.scan_range_mz and run.scan_range_mz[0] < high and low <= run.scan_range_mz[1]
    monitored = [ion for ion in run.selected_ions if mz and low <= ion.mz < high]
    if monitored or (mz and not scanned):
        times_s = np.concatenate([np.empty(0), *(ion.times_s for ion in monitored)])
        counts = np.concatenate([np.empty(0), *(ion.counts for ion in monitored)])
        order = times_s.argsort()
        within = order[(span_s[0] <= times_s[order]) & (times_s[order] <= span_s[1])]
        times_s, counts = times_s[within], counts[within]
        if not scanned or (times_s.size and times_s[0] <= sum(span_s) / 2 <= times_s[-1]):
            return IonTrace(mz, times_s, counts)
    first, last = run.scans.times_s.searchsorted(span_s)
    offsets = run.scans.offsets[first : last + 1]
    masses, heights = (each[offsets[0] : offsets[-1]] for each in (run.scans.mz, run.scans.counts))
    hits = np.flatnonzero((low <= masses) & (masses < high))
    owners = (offsets - offsets[0]).searchsorted(hits, "right") - 1
    counts = np.bincount(owners, heights[hits], last - first).astype(np.float64)
    return IonTrace(mz, run.scans.times_s[first:last], counts)


def spectrum_at(scans: Scans, at_s: float, background_s: tuple[float, ...] = ()) -> Spectrum:
    """Return the scan nearest to a time, less the mean of those nearest to some others."""
    weighted = [(at_s, 1.0), *((each, -1 / len(background_s)) for each in background_s)]
    masses, counts = [], []
    for time_s, weight in weighted:
        scan = int(abs(scans.times_s - time_s).argmin())
        own = slice(*scans.offsets[scan : scan + 2])
        masses.append((scans.mz[own] + BIN_BELOW).astype(np.int64))
        counts.append(weight * scans.counts[own])
    mz, place = np.unique(np.concatenate(masses), return_inverse=True)
    summed = np.bincount(place, np.concatenate(counts), mz.size).astype(np.float64)
    return Spectrum(mz[summed > 0], summed[summed > 0])


def spectrum_of(abundances: Mapping[int, float]) -> Spectrum:
    """Return a spectrum that is given mass by mass."""
    masses = sorted(abundances)
    return Spectrum(np.array(masses), np.array([abundances[mass] for mass in masses], float))


def peak_shape(times_s: Floats, rt_s: float, sigma_s: float, tailing: float, foot: float) -> Floats:
    """Return a fitted peak with a height of about 1, as the kernel in `profiles` does."""
    x = np.clip((times_s - rt_s) / sigma_s, -30.0, 300.0)
    body = np.exp(-x * x / np.maximum(2 + tailing * x, 1e-9))
    return np.asarray(body + foot / (np.exp(2 * (1 - x)) + np.exp((x - 1) / 5)))
