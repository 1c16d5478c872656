"""Resolving the peaks near a compound's time, so that each candidate is one substance."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from flavorwatch.analysis.assignment import OUTSKIRTS, Claim
from flavorwatch.analysis.candidates import (
    WEAK_SIGNAL_TO_NOISE,
    Candidate,
    Evidence,
    Ratio,
    weigh_ratios,
)
from flavorwatch.analysis.shares import Share, is_mixed, match_of, parts_under, share_of
from flavorwatch.arrays import Floats
from flavorwatch.chromatography.deconvolution import Part, Resolution
from flavorwatch.chromatography.traces import nominal_mass
from flavorwatch.chromatography.windows import Windows

# In peak widths: how far a window reaches before and after an apex, and takes in other apexes.
_BEFORE, _AFTER, _COMPANY = 2.0, 2.3, 2.6
_MOST_COMPANY = 2
# As shares of a peak: another apex that belongs in its window, and a part that could be a compound.
_LEAST_COMPANY, _LEAST_PART = 0.05, 0.02
_MERGED_WIDTHS = 1.5
_ALIKE_MISFIT = 0.02
_CLEAR_SIGNAL_TO_NOISE = 30.0
_STEADY_WIDTH_PERCENT = 25.0
_MINOR = 0.4
_FAR_BETTER, _EXACT = 3.0, 0.0007


def resolved(claim: Claim, windows: Windows) -> Claim:
    """Replace each clear peak that could hold the compound by its parts that could be it."""
    detection = claim.channel.quantifier
    peaks, due = detection.peaks, detection.chromatogram.times_s.searchsorted(claim.rt_s)
    after = int(peaks["rt_s"].searchsorted(claim.rt_s))
    rows = {peak.row for peak in claim.candidates if claim.distance(peak) <= OUTSKIRTS}
    for row in range(max(after - 1, 0), min(after + 1, len(peaks))):
        start, _, end, rt_s, _, _, width_s, _, _ = peaks[row].item()
        if start <= due <= end and abs(rt_s - claim.rt_s) < _COMPANY * width_s:
            rows.add(row)
    candidates = list(claim.candidates)
    for row in sorted(rows):
        clear = peaks["height"][row] >= WEAK_SIGNAL_TO_NOISE * peaks["noise"][row]
        if clear and (resolution := _resolve(claim, row, windows)):
            whole = next((peak for peak in candidates if peak.row == row), None)
            candidates = [peak for peak in candidates if peak is not whole]
            candidates += _candidates(claim, row, resolution, whole)
    return replace(claim, candidates=sorted(candidates, key=lambda peak: peak.rt_s))


def _resolve(claim: Claim, row: int, windows: Windows) -> Resolution | None:
    compound, detection = claim.compound, claim.channel.quantifier
    near = detection.peaks[max(row - 2, 0) : row + 3][["rt_s", "height", "width_s"]].tolist()
    apex_s, height, width_s = near.pop(min(row, 2))
    if compound.width_s:
        width_s = max(min(compound.width_s, width_s), width_s / _MERGED_WIDTHS)
    company = sorted(
        (abs(rt_s - apex_s), rt_s) for rt_s, own, _ in near if own > _LEAST_COMPANY * height
    )
    others_s = [rt_s for apart_s, rt_s in company[:_MOST_COMPANY] if apart_s < _COMPANY * width_s]
    due_s = min(max(claim.rt_s, apex_s - _COMPANY * width_s), apex_s + _COMPANY * width_s)
    span_s = (
        min(apex_s - _BEFORE * width_s, min((due_s, *others_s)) - 1.2 * width_s),
        max(apex_s + _AFTER * width_s, max((due_s, *others_s)) + 1.2 * width_s),
    )
    traces = [(nominal_mass(compound.quantifier_mz or 0), detection.chromatogram.counts)]
    traces += [(nominal_mass(mz), trace) for mz, trace in claim.channel.qualifiers.items()]
    wanted = [mass for mass, _ in compound.spectrum]
    window = windows.of_traces(detection, traces, span_s, width_s, wanted)
    return Resolution(window, [apex_s, *others_s], width_s) if window else None


def _candidates(
    claim: Claim, row: int, resolution: Resolution, whole: Candidate | None
) -> list[Candidate]:
    """Return a peak's parts that could be the compound. `whole` is the peak, if its ions allow."""
    detection, known = claim.channel.quantifier, _known_spectrum(claim, resolution)
    under = _settled(resolution, partial(parts_under, resolution, detection, row), known, claim)
    least = _LEAST_PART * sum(part.spectrum.item(0) for part in under)
    shares = [
        share_of(resolution, part, detection, row, known)
        for part in under
        if part.spectrum.item(0) > least
    ]
    found = [_candidate(claim, row, share, whole) for share in shares]
    found = [peak for peak in found if peak.evidence is not Evidence.REFUTED]
    if whole and not found:
        # The whole has the compound's ions and no part has, so it cannot be called absent.
        clear = whole.ratios and whole.height > _CLEAR_SIGNAL_TO_NOISE * whole.noise
        return [replace(whole, evidence=Evidence.DOUBTFUL) if clear else whole]
    # Of the parts of one peak, one that matches far better than the rest is the compound.
    worst = 2 * min(map(_misfit, found), default=0) + _ALIKE_MISFIT
    found = [peak for peak in found if _misfit(peak) <= worst]
    # Of those that match alike, a minor one is an impurity, unless it alone is on time.
    main = max(
        found, key=lambda peak: (peak.evidence > Evidence.DOUBTFUL, peak.height), default=None
    )
    return [
        peak
        for peak in found
        if main
        and (
            peak.height >= _MINOR * main.height or claim.distance(peak) < claim.distance(main) - 0.5
        )
    ]


def _settled(
    resolution: Resolution, under: Callable[[], list[Part]], known: Floats | None, claim: Claim
) -> list[Part]:
    """Return the parts under a peak, after the fit has been told what is known of the compound."""
    if parts := under():
        resolution.level_widths(parts[0])
    if known is None:
        return under()
    match = partial(match_of, resolution, known)
    if parts := under():
        _single_out(resolution, max(parts, key=match), known)
    steady = claim.compound.width_tolerance_percent <= _STEADY_WIDTH_PERCENT
    if claim.compound.width_s and steady and is_mixed(parts := under()):
        resolution.hold_width(max(parts, key=match), claim.compound.width_s)
    return under()


def _single_out(resolution: Resolution, part: Part, known: Floats) -> None:
    """Undo a grouping of peaks, if one of them alone is far more like the method's spectrum."""
    if len(part.peaks) > 1:
        match = partial(match_of, resolution, known)
        best = max(resolution.pieces(part), key=match)
        major = best.spectrum[0] > _MINOR * part.spectrum[0]
        if major and _FAR_BETTER * (1 - match(best)) + _EXACT < 1 - match(part):
            resolution.single_out(best)


def _misfit(peak: Candidate) -> float:
    """Return how far a part is from the method's spectrum, or else from its ratios."""
    if peak.share and peak.share.match is not None:
        return 1 - peak.share.match
    return peak.ratios_off**2


def _candidate(claim: Claim, row: int, share: Share, whole: Candidate | None) -> Candidate:
    part, tolerance = share.part, claim.compound.ratio_tolerance_percent / 100
    _, _, _, rt_s, height, _, width_s, _, noise = claim.channel.quantifier.peaks[row].item()
    ratios = _ratios(claim, share.resolution, part)
    evidence = weigh_ratios(ratios, tolerance)
    if share.parted:
        rt_s, height, width_s = part.rt_s, min(part.spectrum.item(0), 1.1 * height), part.width_s
    elif whole and whole.evidence > evidence:
        evidence, ratios = whole.evidence, whole.ratios
    if share.is_stranger:
        evidence = min(evidence, Evidence.DOUBTFUL)
    if share.purity < 0.5 and height < WEAK_SIGNAL_TO_NOISE * noise:
        evidence = evidence if evidence > Evidence.UNCHECKED else Evidence.REFUTED
    return Candidate(row, rt_s, width_s, height, noise, evidence, ratios, share)


def _ratios(claim: Claim, resolution: Resolution, part: Part) -> tuple[Ratio, ...]:
    compound, count = claim.compound, 1 + len(claim.channel.qualifiers)
    expected = dict(zip(compound.qualifier_mz, compound.qualifier_ratios, strict=False))
    height, *others = part.spectrum[:count].tolist()
    errors = resolution.noises[1:count].tolist()
    return tuple(
        Ratio(mz, other / height, error / height, expected.get(mz))
        for mz, other, error in zip(claim.channel.qualifiers, others, errors, strict=True)
    )


def _known_spectrum(claim: Claim, resolution: Resolution) -> Floats | None:
    """Return the method's spectrum on a window's masses, if enough of them were recorded."""
    abundances = dict(claim.compound.spectrum)
    if not abundances:
        return None
    known = np.array([abundances.get(mass, 0.0) for mass in resolution.window.masses.tolist()])
    return known if np.count_nonzero(known) > 1 else None
