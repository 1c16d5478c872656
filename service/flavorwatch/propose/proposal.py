"""Proposing a method: recurring peaks, their ions and names, and a trial on the references."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from flavorwatch.analysis.identify import identify
from flavorwatch.arrays import Floats
from flavorwatch.chromatography.traces import nominal_mass, summed_spectrum
from flavorwatch.errors import UserError
from flavorwatch.libraries.entry import Entry, Phase
from flavorwatch.method.definition import EARLIEST_RT_S, Method
from flavorwatch.method.results import Alkane, CompoundStatus
from flavorwatch.propose.compound_list import Listed
from flavorwatch.propose.draft import Draft, draft_peak, placement, suggest_names, take_listed_names
from flavorwatch.propose.ions import choose_ions
from flavorwatch.propose.learning import learnt_keys, shares_found, spectrum_key
from flavorwatch.propose.method_file import Proposal, as_method
from flavorwatch.propose.recurrence import AlignedRun, align, recurring_peaks
from flavorwatch.propose.references import MASSES, Reference
from flavorwatch.propose.twins import warn_of_twins

_NEARLY_ALL = 0.9
_MOST_AMBIGUOUS = 0.2
# By whether it has qualifiers: without them, only its size tells a peak from its neighbours.
_CLEAR_SIGNAL_TO_NOISE = {True: 12.0, False: 50.0}
_LARGE_SHARE = 0.05
_FEWEST_IF_LARGE = 3
_BACKGROUND_ALLOWANCE = 20


@dataclass(frozen=True)
class Knowledge:
    """What the lab already knows, all of it optional."""

    listed: Sequence[Listed] = ()
    library: Sequence[Entry] = ()
    ladder: Sequence[Alkane] = ()
    phase: Phase = Phase.DB_5


def propose_method(
    name: str,
    references: Sequence[Reference],
    knowledge: Knowledge,
    warn: Callable[[str], None],
    min_share: float = 0.5,
) -> Proposal:
    """Propose the listed compounds, and the peaks that at least `min_share` of the runs show."""
    runs = align(references, warn)
    acquired = _acquired_masses(runs)
    fewest = max(math.ceil(min_share * len(runs)), min(2, len(runs)) if min_share else 1)
    drafts = [draft_peak(peak, knowledge.ladder) for peak in recurring_peaks(runs)]
    drafts += take_listed_names(drafts, knowledge.listed, knowledge.library, acquired, warn)
    drafts = _with_ions(_common(drafts, fewest, warn), runs)
    settings = {"name": name, **_run_settings(runs)}
    if knowledge.phase is not Phase.DB_5:
        settings["column_phase"] = knowledge.phase.value
    if any(draft.peak and draft.peak.rt_s < EARLIEST_RT_S + 1 for draft in drafts):
        settings["fast_gc"] = True
    if any(draft.fields.get("rt_s", 0) > settings["run_length_s"] for draft in drafts):
        del settings["run_length_s"]
    if drafts:
        _learn(drafts, as_method(settings, drafts), runs)
        drafts = _tried(drafts, as_method(settings, drafts), runs, knowledge.ladder, warn)
    if not drafts:
        raise UserError(
            f"No peak can be followed in {fewest} of the {len(runs)} runs. "
            "Give runs of like samples under one GC method, or lower --min-share."
        )
    if knowledge.library and any(draft.peak for draft in drafts):
        suggest_names(drafts, knowledge.library, acquired, knowledge.phase)
    drafts.sort(key=lambda draft: draft.fields.get("rt_s", math.inf))
    warn_of_twins(drafts, as_method(settings, drafts), warn)
    return Proposal(settings, drafts, runs)


def _acquired_masses(runs: Sequence[AlignedRun]) -> Floats:
    run, masses = runs[0].reference.survey.run, np.arange(MASSES)
    if run.scan_range_mz:
        low, high = map(nominal_mass, run.scan_range_mz)
        return ((low <= masses) & (masses <= high)).astype(float)
    return np.isin(masses, np.flatnonzero(summed_spectrum(run.scans))).astype(float)


def _common(drafts: Sequence[Draft], fewest: int, warn: Callable[[str], None]) -> list[Draft]:
    """Keep the listed and the common peaks. A large one may mark a variety, so needs fewer."""
    peaks = [draft.peak for draft in drafts if draft.peak]
    large = _LARGE_SHARE * max((peak.height for peak in peaks), default=0)
    kept, rare = [], []
    for draft in drafts:
        if not draft.listed and draft.peak and any(map(draft.peak.is_variant_of, peaks)):
            continue
        height, seen = (draft.peak.height, len(draft.peak.rows)) if draft.peak else (0, 0)
        draft.fewest_runs = min(fewest, _FEWEST_IF_LARGE) if height > large else fewest
        if draft.listed or seen >= draft.fewest_runs:
            kept.append(draft)
        elif height > large and seen > 1:
            rare.append(f"{draft.fields['rt_s']:.1f}")
    if rare:
        warn(
            f"Large peaks at {', '.join(rare)} s are in only two runs, and were left out. "
            "Add runs like them, or lower --min-share."
        )
    return kept


def _with_ions(drafts: Sequence[Draft], runs: Sequence[AlignedRun]) -> list[Draft]:
    """Give each peak its ions, and drop the unlisted peaks that no ion follows."""
    for draft in drafts:
        given_mz = draft.listed.ions_mz if draft.listed else ()
        ions = draft.peak and choose_ions(draft.peak, runs, given_mz)
        if ions:
            draft.fields["quantifier_mz"] = ions.quantifier_mz
        if ions and ions.ratios:
            draft.fields |= {
                "qualifier_mz": list(ions.ratios),
                "qualifier_ratios": list(ions.ratios.values()),
                "ratio_tolerance_percent": ions.tolerance_percent,
            }
        if ions and draft.peak and runs[0].reference.survey.run.scan_range_mz:
            draft.fields |= spectrum_key(draft.peak.spectrum)
    usable = [draft for draft in drafts if draft.listed or "quantifier_mz" in draft.fields]
    # Peaks within a tenth of a second of each other have one name, until it has their ions too.
    names = Counter(draft.name for draft in usable)
    for draft in usable:
        if names[draft.name] > 1 and not draft.listed:
            draft.fields["name"] += f" on {draft.fields['quantifier_mz']}"
    return list({draft.name: draft for draft in usable}.values())


def _run_settings(runs: Sequence[AlignedRun]) -> dict[str, Any]:
    surveys = [run.reference.survey for run in runs]
    ends_s = [float(survey.run.scans.times_s[-1]) for survey in surveys]
    levels = [max(np.median(s.total.chromatogram.baseline), 10 * s.threshold) for s in surveys]
    settings: dict[str, Any] = {
        "run_length_s": math.floor(statistics.median_low(ends_s)),
        "background_limit": _round(_BACKGROUND_ALLOWANCE * max(levels), 2),
    }
    # A gap that several references all have is planned, as for a solvent or for limonene.
    planned = [
        [math.floor(start_s), math.ceil(end_s)]
        for start_s, end_s in surveys[0].gaps_s
        if all(any(a < end_s and start_s < b for a, b in survey.gaps_s) for survey in surveys)
    ]
    return settings | ({"detector_off_s": planned} if planned and len(runs) > 1 else {})


def _round(counts: float, digits: int) -> float:
    rounded = float(f"{counts:.{digits}g}")
    return int(rounded) if rounded.is_integer() else rounded


def _learn(drafts: Sequence[Draft], method: Method, runs: Sequence[AlignedRun]) -> None:
    """Give each peak the spectrum and the widths that it has when the method measures it."""
    results = [identify(run.reference.survey, method) for run in runs]
    for number, draft in enumerate(drafts):
        if draft.peak:
            draft.fields |= learnt_keys(shares_found(results, number))


def _tried(
    drafts: Sequence[Draft],
    method: Method,
    runs: Sequence[AlignedRun],
    ladder: Sequence[Alkane],
    warn: Callable[[str], None],
) -> list[Draft]:
    """Run the method on the references, and keep the compounds that it follows."""
    results = [identify(run.reference.survey, method).signals for run in runs]
    kept, dropped = [], []
    for draft, signals in zip(drafts, zip(*results, strict=True), strict=True):
        heights = [signal.height for signal in signals if signal.height]
        least = _CLEAR_SIGNAL_TO_NOISE["qualifier_mz" in draft.fields]
        clear = sum((s.height or 0) > least * (s.noise or 0) for s in signals)
        found_s = [
            run.aligned(np.array(s.rt_s)) for run, s in zip(runs, signals, strict=True) if s.rt_s
        ]
        doubts = sum(signal.status is CompoundStatus.AMBIGUOUS for signal in signals)
        unsure = doubts > _MOST_AMBIGUOUS * len(runs)
        if draft.peak and found_s:
            # The quantifier's apex is the compound's own, where the total may be a blend.
            draft.fields |= placement(float(np.median(found_s)), ladder)
        if (unsure or clear < draft.fewest_runs) and not draft.listed:
            dropped += [f"{draft.fields['rt_s']:.1f}"] if unsure else []
            continue
        if unsure:
            warn(f"{draft.name} is ambiguous in {doubts} of {len(runs)} references.")
        draft.remarks.append(f"Found in {len(heights)} of {len(runs)} references.")
        if len(heights) >= max(_NEARLY_ALL * len(runs), 3):
            draft.fields["typical_height"] = _round(statistics.median(heights), 3)
        kept.append(draft)
    if dropped:
        warn(
            f"The peaks at {', '.join(dropped)} s were left out: "
            "too often they cannot be told apart from a neighbour."
        )
    return kept
