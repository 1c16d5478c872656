"""A run's signal, interpreted: its amounts, its flags and its predictions."""

from dataclasses import replace

from flavorwatch.analysis.result import Analysis
from flavorwatch.flags import Finding, Flag, faults
from flavorwatch.ledger.corrections import analysis_of
from flavorwatch.ledger.records import RunRecord, SignalRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.amounts import quantify
from flavorwatch.method.calibration import Calibration
from flavorwatch.method.definition import Method
from flavorwatch.method.results import CompoundResult, CompoundSignal, CompoundStatus
from flavorwatch.processing.kept_bundles import KeptBundles
from flavorwatch.processing.measuring import Ladder, needs_ladder
from flavorwatch.processing.references import References
from flavorwatch.samples.sheet import Role

# A blank or a ladder is not meant to hold the method's compounds.
_ONLY_OF_SAMPLES = {
    Flag.METHOD_MISMATCH,
    Flag.RETENTION_DRIFT,
    Flag.INTERNAL_STANDARD_MISSING,
    Flag.INTERNAL_STANDARD_WEAK,
    Flag.OUTSIDE_CALIBRATION,
}
_NOT_SCORED = {
    Role.BLANK: "a blank",
    Role.CALIBRATION: "a calibrant",
    Role.LADDER: "a ladder",
    Role.OTHER: "no sample",
}

_STALE = Finding(
    Flag.NO_LADDER,
    "Its compounds have not been identified by the ladder now in force. Process its file again.",
)
_UNNUMBERED = Finding(
    Flag.NOT_A_LADDER,
    "Its alkanes could not be numbered, so the runs after it have no retention indices. "
    "Inject the ladder again, or exclude this run with `flavorwatch amend`.",
)


def reassess(
    state: LedgerState,
    references: References,
    bundles: KeptBundles,
    summary: RunSummary,
    signal: SignalRecord | None,
) -> RunRecord:
    """Return a run as its label, and the ladder and calibration in force now, make it."""
    run = replace(
        state.get(RunRecord, summary.run_id), basis=references.basis(summary), software=None
    )
    if signal is None:
        return run
    analysis = analysis_of(state, summary, signal.analysis)
    ladder, fitted = references.ladder(summary), references.calibration(summary)
    run = replace(
        run,
        calibration=references.calibration_id(summary),
        ladder=ladder.run_id if ladder else None,
        background=analysis.background,
        retention_shift_s=analysis.retention_shift_s,
    )
    method = state.method(run.method) if run.method else None
    run = _quantified(run, analysis, method, Calibration(fitted.curves) if fitted else None, ladder)
    reason, features = _why_withheld(run), run.features(analysis.fingerprint)
    models = map(bundles.get, run.models)
    answers = (each.withhold(reason) if reason else each.predict(features) for each in models)
    return replace(run, predictions=tuple(each for answer in answers for each in answer))


def _quantified(
    run: RunRecord,
    analysis: Analysis,
    method: Method | None,
    calibration: Calibration | None,
    ladder: Ladder | None,
) -> RunRecord:
    findings = list(analysis.findings)
    compounds: tuple[CompoundResult, ...] = ()
    if method and run.wait:
        # What it shows under a method that is not its own says nothing.
        findings = []
    elif method:
        signals = analysis.signals
        if needs_ladder(method) and run.identified_by != run.ladder:
            findings = [_STALE]
            signals = tuple(
                CompoundSignal(signal.compound, CompoundStatus.NOT_MEASURED, _STALE.detail)
                for signal in signals
            )
        alkanes = ladder.alkanes if ladder else ()
        compounds, of_amounts = quantify(method, signals, calibration, run.values, alkanes)
        findings += of_amounts
    if run.role is not Role.SAMPLE:
        # A standard need not look like a sample.
        findings = [finding for finding in findings if finding.flag is not Flag.ATYPICAL]
    if run.role in (Role.BLANK, Role.LADDER, Role.OTHER):
        findings = [finding for finding in findings if finding.flag not in _ONLY_OF_SAMPLES]
    if run.role is Role.LADDER and not analysis.alkanes:
        findings.append(_UNNUMBERED)
    if run.doubt:
        findings.append(Finding(Flag.NO_METHOD if run.wait else Flag.AMBIGUOUS_NAME, run.doubt))
    return replace(run, findings=tuple(findings), compounds=compounds)


def _why_withheld(run: RunRecord) -> str | None:
    if run.role in _NOT_SCORED:
        return f"The run is {_NOT_SCORED[run.role]}."
    if run.excluded:
        return "The run was excluded by an amendment."
    return " ".join(finding.detail for finding in faults(run.findings)) or None
