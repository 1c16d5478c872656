"""Where a method's compounds are in a run whose times have all moved, as on a new column."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from flavorwatch.analysis.assignment import is_same_peak
from flavorwatch.analysis.candidates import WEAK_SIGNAL_TO_NOISE, Candidate, Evidence
from flavorwatch.analysis.channels import Channels
from flavorwatch.analysis.identify import identify
from flavorwatch.analysis.landmarks import Sought, seek
from flavorwatch.chromatography.drift import Drift, drift_limit_s
from flavorwatch.errors import UserError
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.ions import ions_of
from flavorwatch.propose.compound_list import Listed
from flavorwatch.propose.learning import with_compounds, without_widths
from flavorwatch.propose.list_matching import match_list
from flavorwatch.propose.recurrence import align, recurring_peaks
from flavorwatch.propose.references import Reference

# Peaks are sought this many times further off than in an ordinary run.
_WIDER = 4.0
# A new tune may halve or double a ratio: this much of it, within this tolerance.
_RETUNED, _RETUNED_PERCENT = 1.25, 60.0
# A compound may move against the others by some widths, and a share of its time from the nearest.
_OWN_WIDTHS, _OWN_SHARE = 3.0, 0.05
# As shares of a peak's height: a rival beside it, and one anywhere.
_SMALL, _TRACE = 0.03, 0.01
_MOST = 0.7
_LEAST_MATCH = 0.8
# In the log of a ratio: a peak that fits this much worse than another is not the compound's.
_WORSE = 0.2
_NO_FIT = (
    "The run's peaks do not line up with the method's compounds in any one way, so names could go "
    "to the wrong ones. Give a run that holds most of them, such as a calibrant, or type in their "
    "rough new times first."
)


@dataclass(frozen=True)
class Relocated:
    """A compound's new time. With no `peak` that is its neighbours' shift, and `doubt` says why."""

    rt_s: float
    peak: Candidate | None = None
    doubt: str | None = None


def relocate(method: Method, reference: Reference) -> list[Relocated]:
    """Return where each compound is, by the shift that they share and then by its own ions.

    Every compound must have an `rt_s`, and none a retention index.
    """
    retuned = with_compounds(method, [_retuned(compound) for compound in method.compounds])
    if not (shift := _shift(method, reference) or _shift(retuned, reference)):
        raise UserError(_NO_FIT)
    (candidates, drift), old_s = shift, {each.name: each.rt_s or 0 for each in method.compounds}
    moved = [c.model_copy(update={"rt_s": _at(drift, old_s[c.name])}) for c in retuned.compounds]
    result = identify(reference.survey, without_widths(with_compounds(method, moved)))
    peaks = {each.compound: result.peaks[each.compound] for each in result.signals if each.rt_s}
    by_time_alone = _by_time_alone(method, reference)
    doubts = {}
    for compound, signal in zip(method.compounds, result.signals, strict=True):
        name, peak = compound.name, peaks.get(compound.name)
        if peak is None:
            doubts[name] = signal.reason or "it was not detected"
        elif not _is_clear(peak):
            doubts[name] = f"the peak at {peak.rt_s:.1f} s is too faint"
        elif (match := peak.share and peak.share.match) and match < _LEAST_MATCH:
            doubts[name] = f"the spectrum at {peak.rt_s:.1f} s matches at only {match:.2f}"
        elif abs(by_time_alone.get(name, peak.rt_s) - peak.rt_s) > peak.width_s:
            doubts[name] = f"its time alone does not prove the peak at {peak.rt_s:.1f} s"
        else:
            others = [(old_s[key], each) for key, each in peaks.items() if key != name]
            if doubt := _doubt(compound, peak, candidates.get(name, []), others):
                doubts[name] = doubt
    if not (sure := [(old_s[key], peak) for key, peak in peaks.items() if key not in doubts]):
        raise UserError(_NO_FIT)
    return [
        Relocated(_at(_drift_of(sure), rt_s), doubt=doubts[name])
        if name in doubts
        else Relocated(peaks[name].rt_s, peaks[name])
        for name, rt_s in old_s.items()
    ]


def _shift(method: Method, reference: Reference) -> tuple[dict[str, list[Candidate]], Drift] | None:
    """Return each compound's candidates and their common shift, if only one shift fits."""
    survey = reference.survey
    channels = Channels(survey, method.compounds, method.mz_tolerance)
    timed = sorted((each.rt_s or 0, i, each) for i, each in enumerate(method.compounds))
    sought = [Sought(c, rt_s, own) for rt_s, _, c in timed if (own := channels.of(c, rt_s))]
    limit_s = _WIDER * drift_limit_s(timed[-1][0])
    wide = method.model_copy(update={"drift_limit_s": limit_s})
    candidates, drift = seek(sought, wide, survey.threshold)
    clear = [[peak for peak in own if _is_clear(peak)] for own in candidates]
    is_sure = drift.decisive and drift.owners.size >= max(len(sought) / 2, 2)
    if not is_sure or _fits_elsewhere(sought, clear, drift):
        lone = [own if own and own[0].evidence >= Evidence.SUPPORTED else [] for own in clear]
        in_place = [
            [peak for peak in own if abs(peak.rt_s - entry.rt_s) <= _OWN_WIDTHS * peak.width_s]
            for entry, own in zip(sought, clear, strict=True)
        ]
        if not (plain := _of_lone_peaks(sought, lone) or _of_lone_peaks(sought, in_place)):
            return None
        drift = plain
    return {e.compound.name: own for e, own in zip(sought, candidates, strict=True)}, drift


def _fits_elsewhere(
    sought: Sequence[Sought], candidates: Sequence[list[Candidate]], drift: Drift
) -> bool:
    """Tell whether another shift gives as many compounds a clear peak, however small."""
    due_s = [_at(drift, entry.rt_s) for entry in sought]
    rows = [
        (owner, due_s[owner], peak.rt_s - due_s[owner], peak.width_s)
        for owner, own in enumerate(candidates)
        for peak in own
        if abs(peak.rt_s - due_s[owner]) > _OWN_WIDTHS * peak.width_s
    ]
    owners, times_s, offsets_s, widths_s = np.reshape(rows, (-1, 4)).T
    for time_s, offset_s in zip(times_s, offsets_s, strict=True):
        reach_s = _OWN_WIDTHS * widths_s + _OWN_SHARE / 2 * abs(times_s - time_s)
        fitting = abs(offsets_s - offset_s) <= np.minimum(reach_s, abs(offset_s) / 2)
        if np.unique(owners[fitting]).size >= drift.owners.size:
            return True
    return False


def _of_lone_peaks(sought: Sequence[Sought], candidates: Sequence[list[Candidate]]) -> Drift | None:
    """Return the shift of the compounds, if most have only one peak, and those are in order."""
    rows = []
    for owner, (entry, own) in enumerate(zip(sought, candidates, strict=True)):
        least = _TRACE * max((peak.height for peak in own), default=0)
        if len(large := [peak for peak in own if peak.height >= least]) == 1:
            rows.append((owner, entry.rt_s, large[0].rt_s))
    owners, times_s, found_s = np.reshape(rows, (-1, 3)).T
    if len(rows) <= _MOST * len(sought) or (np.diff(found_s) < np.diff(times_s) / 2).any():
        return None
    return Drift(owners.astype(np.int64), times_s, found_s - times_s, corrects=True)


def _is_clear(peak: Candidate) -> bool:
    return peak.evidence > Evidence.DOUBTFUL and peak.height >= WEAK_SIGNAL_TO_NOISE * peak.noise


def _doubt(
    compound: Compound,
    peak: Candidate,
    candidates: Sequence[Candidate],
    others: Sequence[tuple[float, Candidate]],
) -> str | None:
    """Say why a peak may not be a compound's, given the old times and new peaks of the others.

    It must lie where they put it. No free peak there may fit as well, and no other fit better.
    """
    if not others:
        return None
    old_s, taken = compound.rt_s or 0, [each for _, each in others]
    due_s, nearest_s = _at(_drift_of(others), old_s), min(abs(rt_s - old_s) for rt_s, _ in others)
    reach_s = _OWN_WIDTHS * peak.width_s + _OWN_SHARE * nearest_s
    if abs(peak.rt_s - due_s) > reach_s:
        return f"the peak at {peak.rt_s:.1f} s is too far from where the others put it"
    for other in candidates:
        away_s = min(abs(other.rt_s - due_s), abs(other.rt_s - peak.rt_s))
        if away_s > reach_s or is_same_peak(peak, other):
            continue
        margin = -_WORSE if any(is_same_peak(other, each) for each in taken) else _WORSE
        fits = _misfit(compound, other) < _misfit(compound, peak) + margin
        is_large = _is_clear(other) and other.height > _SMALL * peak.height
        if fits and is_large and other.row != peak.row:
            return f"the peaks at {peak.rt_s:.1f} and {other.rt_s:.1f} s could both be it"
    return None


def _misfit(compound: Compound, peak: Candidate) -> float:
    expected = dict(zip(compound.qualifier_mz, compound.qualifier_ratios, strict=False))
    ratios = (max(r.value, r.error) / expected[r.mz] for r in peak.ratios if r.mz in expected)
    return max((abs(math.log(max(ratio, 1e-9))) for ratio in ratios), default=0.0)


def _by_time_alone(method: Method, reference: Reference) -> dict[str, float]:
    """Return where the compounds that no ion confirms are, if chance would not explain that."""
    times_s = {c.name: math.inf for c in method.compounds if not (c.qualifier_mz or c.spectrum)}
    if times_s and len(reference.peaks):
        peaks = recurring_peaks(align([reference], lambda _: None))
        rows = [Listed(each.name, each.rt_s, None, ions_of(each), {}) for each in method.compounds]
        with suppress(UserError):
            for row, own, by_chance in match_list(rows, peaks, lambda _: None):
                if row.name in times_s and len(own) == 1 and not by_chance:
                    times_s[row.name] = peaks[own[0]].rt_s
    return times_s


def _drift_of(found: Sequence[tuple[float, Candidate]]) -> Drift:
    old_s, new_s = np.transpose(sorted((rt_s, peak.rt_s) for rt_s, peak in found))
    return Drift(np.arange(old_s.size), old_s, new_s - old_s, corrects=True)


def _at(drift: Drift, rt_s: float) -> float:
    """Return an old time as a drift has moved it."""
    return rt_s + float(drift.predict(np.array([-1]), np.array([rt_s]))[0][0])


def _retuned(compound: Compound) -> Compound:
    ratios = tuple(_RETUNED * ratio for ratio in compound.qualifier_ratios)
    loose = {"qualifier_ratios": ratios, "ratio_tolerance_percent": _RETUNED_PERCENT}
    return compound.model_copy(update=loose) if ratios else compound
