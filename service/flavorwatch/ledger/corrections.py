"""A run's analysis, with a person's corrections to its injection laid over it."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from flavorwatch.analysis.result import Analysis
from flavorwatch.flags import Flag
from flavorwatch.ledger.records import CorrectionRecord, SignalRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.corrections import missing_standards, with_integrations


def corrections_of(state: LedgerState, exports: Sequence[RunSummary]) -> CorrectionRecord:
    """Return the latest corrections to an injection, whichever export they were made on."""
    found = filter(None, (state.record(CorrectionRecord, run.run_id) for run in exports))
    # One that awaits its commit has no number yet, and is the latest.
    latest = max(found, key=lambda each: each.seq or inf, default=None)
    return latest.body if latest else CorrectionRecord()


def analysis_of(state: LedgerState, run: RunSummary, automatic: Analysis | None = None) -> Analysis:
    """Return a run's recorded analysis, or another, with any person's integrations in place."""
    analysis = automatic or state.get(SignalRecord, run.run_id).analysis
    if not (run.corrections and run.method):
        return analysis
    method, corrections = state.method(run.method), corrections_of(state, state.runs.exports(run))
    signals = with_integrations(method, analysis.signals, corrections.integrations)
    others = (f for f in analysis.findings if f.flag is not Flag.INTERNAL_STANDARD_MISSING)
    findings = *others, *missing_standards(method, signals)
    return replace(analysis, signals=signals, findings=findings)
