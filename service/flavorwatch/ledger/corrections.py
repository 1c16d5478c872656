"""A run's analysis, with a person's corrections to its injection laid over it."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from flavorwatch.analysis.result import Analysis
from flavorwatch.flags import Flag
from flavorwatch.ledger.records import B, CorrectionRecord, SignalRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.area_percents import with_area_percents
from flavorwatch.method.corrections import missing_standards, with_integrations
from flavorwatch.method.overlaps import counted_once


def in_order(state: LedgerState, kind: type[B], exports: Sequence[RunSummary]) -> list[B]:
    """Return what is recorded of an injection under any of its exports, the latest last."""
    found = filter(None, (state.record(kind, run.run_id) for run in exports))
    # One that awaits its commit has no number yet, and is the latest.
    return [each.body for each in sorted(found, key=lambda each: each.seq or inf)]


def corrections_of(state: LedgerState, exports: Sequence[RunSummary]) -> CorrectionRecord:
    """Return the latest corrections to an injection, whichever export they were made on."""
    made = in_order(state, CorrectionRecord, exports)
    return made[-1] if made else CorrectionRecord()


def analysis_of(state: LedgerState, run: RunSummary, automatic: Analysis | None = None) -> Analysis:
    """Return a run's recorded analysis, or another, with any person's integrations in place."""
    analysis = automatic or state.get(SignalRecord, run.run_id).analysis
    if not (run.corrections and run.method):
        return analysis
    method, corrections = state.method(run.method), corrections_of(state, state.runs.exports(run))
    signals = with_integrations(method, analysis.signals, corrections.integrations)
    signals = counted_once(method, signals)
    if analysis.profile_area:
        areas = sum(peak.area for peak in analysis.peaks), analysis.profile_area
        until_s = analysis.solvent_until_s or 0.0
        signals = with_area_percents(method, analysis.signals, signals, areas, until_s)
    others = (f for f in analysis.findings if f.flag is not Flag.INTERNAL_STANDARD_MISSING)
    findings = *others, *missing_standards(method, signals)
    return replace(analysis, signals=signals, findings=findings)
