"""Numbering the n-alkanes of a ladder run, from their molecular ions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.spectra import peak_spectrum
from flavorwatch.chromatography.survey import Survey
from flavorwatch.chromatography.traces import mz_window
from flavorwatch.method.results import Alkane

# Hexane is too short for the heavier alkyl ions, so its molecular ion, 86, stands in for them.
_ALKYL_MZ = (43, 57, 71, 85, 86, 99)
_ALKYL_SHARE = 0.35
_CARBONS = np.arange(5, 61)
_FEWEST_RUNGS = 3
# A rung is at least this share of its neighbour's height, and its step is like the one before.
_ALIKE = 0.1
_EVEN_STEPS = (0.62, 1.5)
# From C7 on, a fragment marks a branch if it is this many times the one with a carbon less, and
# further above that than noise and this share of the base peak.
_FIRST_FALLING_CARBONS, _BRANCH_RISE, _BRANCH_SHARE = 7, 1.5, 0.01


@dataclass(frozen=True, slots=True)
class _Peak:
    rt_s: float
    height: float
    carbons: int | None


def number_alkanes(survey: Survey, first_carbons: int | None = None) -> tuple[Alkane, ...]:
    """Return the rungs that can be numbered for certain, or nothing if the run is no ladder.

    Molecular ions fix the numbers. Rungs without one are counted from those with one, for as long
    as they come at even steps. Branched alkanes are never rungs.
    `first_carbons` numbers the first rung if no molecular ions show.
    """
    peaks = _last_isomers(_alkane_peaks(survey))
    rungs = _anchors(peaks)
    if len(rungs) < 2 and first_carbons and len(peaks) >= _FEWEST_RUNGS:
        least = _ALIKE * max(peak.height for peak in peaks)
        rungs = list(enumerate([peak for peak in peaks if peak.height >= least][:2], first_carbons))
    if len(rungs) < 2:
        return ()
    rungs += [rung for pair in pairwise(rungs) for rung in _between(*pair, peaks)]
    rungs.sort(key=lambda rung: rung[0])
    rungs = _extended(_extended(rungs, peaks)[::-1], peaks[::-1])[::-1]
    paces = [(b.rt_s - a.rt_s) / (m - n) for (n, a), (m, b) in pairwise(rungs)]
    if len(rungs) < _FEWEST_RUNGS or any(not 1 / 3 < b / a < 3 for a, b in pairwise(paces)):
        return ()
    return tuple(Alkane(carbons, peak.rt_s) for carbons, peak in rungs)


def _alkane_peaks(survey: Survey) -> list[_Peak]:
    """Return the peaks that are mostly alkyl ions and show no branch. Most runs stop early."""
    scans, peaks = survey.run.scans, survey.total.peaks
    peaks = peaks[peaks["height"] > 20 * peaks["noise"]]
    if len(peaks) < _FEWEST_RUNGS:
        return []
    alkyl = survey.ion_traces([mz_window(mz) for mz in _ALKYL_MZ])[:, peaks["apex"]]
    # Alcohols and esters have one or two of these ions; an alkane has the whole series.
    series = (alkyl[1] > 0.15 * alkyl.max(axis=0)) & (alkyl[2:].sum(axis=0) > 0.05 * alkyl[1])
    peaks = peaks[series & (alkyl.sum(axis=0) > _ALKYL_SHARE * peaks["height"])]
    if len(peaks) < _FEWEST_RUNGS:
        return []
    size = 14 * _CARBONS[-1] + 4
    straight = []
    for rt_s, height, width_s, noise in peaks[["rt_s", "height", "width_s", "noise"]].tolist():
        spectrum = peak_spectrum(scans, rt_s, width_s, size)
        carbons = _carbons(spectrum, noise)
        if not _is_branched(spectrum, carbons, noise + survey.threshold):
            straight.append(_Peak(rt_s, height, carbons))
    return straight


def _is_branched(spectrum: Floats, carbons: int | None, noise: float) -> bool:
    """An n-alkane's fragments, 14n and 14n + 1, fall steadily. A branch makes one stand out."""
    lengths = np.arange(_FIRST_FALLING_CARBONS - 1, carbons or _CARBONS[-1])
    fragments = spectrum[14 * lengths] + spectrum[14 * lengths + 1]
    rises = fragments[1:] - _BRANCH_RISE * fragments[:-1]
    return bool((rises > max(noise, _BRANCH_SHARE * spectrum.max())).any())


def _last_isomers(peaks: Sequence[_Peak]) -> list[_Peak]:
    """Leave out each peak whose molecular ion comes again. Of isomers, the n-alkane elutes last."""
    return [
        peak
        for place, peak in enumerate(peaks, 1)
        if not peak.carbons
        or not any(
            later.carbons == peak.carbons and later.height >= _ALIKE * peak.height
            for later in peaks[place:]
        )
    ]


def _carbons(spectrum: Floats, noise: float) -> int | None:
    """Find the molecular ion, 14n + 2. In a fragment's cluster, 14n and 14n + 1 outweigh it."""
    # The next mass holds its isotope, or the ion itself once the hydrogens' excess nears a mass.
    molecular = spectrum[14 * _CARBONS + 2] + spectrum[14 * _CARBONS + 3]
    fragments = spectrum[14 * _CARBONS] + spectrum[14 * _CARBONS + 1]
    shows = molecular > np.maximum(3 * fragments, max(noise / 4, spectrum.max() / 1000))
    if not shows.any():
        return None
    carbons = int(_CARBONS[(molecular * shows).argmax()])
    heavier = spectrum[14 * carbons + 6 :].max(initial=0)
    return carbons if heavier < molecular[carbons - _CARBONS[0]] else None


def _anchors(peaks: Sequence[_Peak]) -> list[tuple[int, _Peak]]:
    """Return the tallest set of peaks whose molecular ions rise with time."""
    chains: list[list[tuple[int, _Peak]]] = [[]]

    def weight(chain: list[tuple[int, _Peak]]) -> float:
        return sum(peak.height for _, peak in chain)

    for peak in peaks:
        if peak.carbons:
            lighter = (chain for chain in chains if not chain or chain[-1][0] < peak.carbons)
            chains.append([*max(lighter, key=weight), (peak.carbons, peak)])
    best = max(chains, key=weight)
    # A trace of a branched isomer must not stand in for a rung whose molecular ion is unseen.
    least = _ALIKE / 2 * np.median([peak.height for _, peak in best] or 0)
    return [rung for rung in best if rung[1].height >= least]


def _between(
    early: tuple[int, _Peak], late: tuple[int, _Peak], peaks: Sequence[_Peak]
) -> list[tuple[int, _Peak]]:
    """Number the peaks between two anchors, if there are just enough and they are evenly spaced."""
    (low, first), (high, last) = early, late
    least = _ALIKE * min(first.height, last.height)
    inner = [p for p in peaks if first.rt_s < p.rt_s < last.rt_s and p.height >= least]
    step, odd = divmod(high - low, len(inner) + 1)
    gaps = [b.rt_s - a.rt_s for a, b in pairwise([first, *inner, last])]
    if odd or step > 2 or not all(_is_even(a, b) for a, b in pairwise(gaps)):
        return []
    return list(zip(range(low + step, high, step), inner, strict=True))


def _extended(rungs: list[tuple[int, _Peak]], peaks: Sequence[_Peak]) -> list[tuple[int, _Peak]]:
    """Count on from the last rung, in the direction in which the rungs and the peaks are listed."""
    rungs = list(rungs)
    for peak in peaks[peaks.index(rungs[-1][1]) + 1 :]:
        (earlier, before), (carbons, last) = rungs[-2:]
        if peak.height < _ALIKE * last.height:
            continue
        step = carbons - earlier
        even = _is_even(last.rt_s - before.rt_s, peak.rt_s - last.rt_s)
        if abs(step) > 2 or not even or peak.carbons not in (None, carbons + step):
            break
        rungs.append((carbons + step, peak))
    return rungs


def _is_even(gap_s: float, next_gap_s: float) -> bool:
    return _EVEN_STEPS[0] < next_gap_s / gap_s < _EVEN_STEPS[1]
