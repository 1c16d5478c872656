"""A run's signal, interpreted: its amounts, its flags and its predictions."""

from collections.abc import Sequence
from dataclasses import replace

from flavorwatch.analysis.result import Analysis
from flavorwatch.bookkeeping.labels import Label
from flavorwatch.flags import Finding, Flag, faults
from flavorwatch.ledger.records import RunRecord
from flavorwatch.method.amounts import quantify
from flavorwatch.method.calibration import Calibration
from flavorwatch.method.definition import Method
from flavorwatch.method.results import CompoundResult, CompoundSignal, CompoundStatus
from flavorwatch.pipeline import Ladder, needs_ladder
from flavorwatch.samples.sheet import Role
from flavorwatch.scoring.bundle import Bundle

# A blank or a ladder is not meant to hold the method's compounds.
_ONLY_OF_SAMPLES = {
    Flag.METHOD_MISMATCH,
    Flag.RETENTION_DRIFT,
    Flag.INTERNAL_STANDARD_MISSING,
    Flag.INTERNAL_STANDARD_WEAK,
    Flag.OUTSIDE_CALIBRATION,
}
_NOT_SCORED = {Role.BLANK: "a blank", Role.CALIBRATION: "a calibrant", Role.LADDER: "a ladder"}

_STALE = Finding(
    Flag.NO_LADDER,
    "Its compounds have not been identified by the ladder now in force. Process its file again.",
)
_UNNUMBERED = Finding(
    Flag.NOT_A_LADDER,
    "Its alkanes could not be numbered, so the runs after it have no retention indices. "
    "Inject the ladder again, or exclude this run with `flavorwatch amend`.",
)
_AMBIGUOUS = Finding(
    Flag.AMBIGUOUS_NAME,
    "Another injection or sequence has the same file name, so its sheet row may not be its own. "
    "Give the folder in the sheet's file column, as in monday/001, or name its sample with "
    "`flavorwatch amend`.",
)


def assess(
    run: RunRecord,
    analysis: Analysis,
    label: Label,
    method: Method | None,
    calibration: Calibration | None,
    ladder: Ladder | None,
) -> RunRecord:
    """Return a run with its compounds and findings."""
    findings = list(analysis.findings)
    compounds: tuple[CompoundResult, ...] = ()
    if method:
        signals = analysis.signals
        if needs_ladder(method) and run.identified_by != run.ladder:
            findings = [_STALE]
            signals = tuple(
                CompoundSignal(signal.compound, CompoundStatus.NOT_MEASURED, _STALE.detail)
                for signal in signals
            )
        alkanes = ladder.alkanes if ladder else ()
        compounds, of_amounts = quantify(method, signals, calibration, label.values, alkanes)
        findings += of_amounts
    if label.role in (Role.BLANK, Role.LADDER):
        findings = [finding for finding in findings if finding.flag not in _ONLY_OF_SAMPLES]
    if label.role is Role.LADDER and not analysis.alkanes:
        findings.append(_UNNUMBERED)
    if label.ambiguous:
        findings.append(_AMBIGUOUS)
    return replace(
        run,
        background=analysis.background,
        retention_shift_s=analysis.retention_shift_s,
        findings=tuple(findings),
        compounds=compounds,
    )


def awaits_paperwork(run: RunRecord) -> bool:
    """Return whether all that is wrong with a run can be put right with no new injection."""
    found = faults(run.findings)
    return bool(found) and all(finding in (_STALE, _AMBIGUOUS) for finding in found)


def score(run: RunRecord, analysis: Analysis, bundles: Sequence[Bundle]) -> RunRecord:
    """Return an assessed run with its predictions, or the reason why it has none."""
    reason, features = _why_withheld(run), run.features(analysis.fingerprint)
    answers = (each.withhold(reason) if reason else each.predict(features) for each in bundles)
    return replace(run, predictions=tuple(each for answer in answers for each in answer))


def _why_withheld(run: RunRecord) -> str | None:
    if run.role in _NOT_SCORED:
        return f"The run is {_NOT_SCORED[run.role]}."
    if run.excluded:
        return "The run was excluded by an amendment."
    return " ".join(finding.detail for finding in faults(run.findings)) or None
