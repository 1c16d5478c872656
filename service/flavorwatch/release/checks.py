"""The verdict on a QC run: its own flags, its known amounts and its place on the control charts."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from flavorwatch.clock import micros
from flavorwatch.errors import UserError
from flavorwatch.flags import Flag, faults
from flavorwatch.ledger.outcomes import Verdict, worst
from flavorwatch.ledger.records import CheckRecord, LimitsRecord, RunRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.definition import Method
from flavorwatch.release.control import MIN_REFERENCE_QCS, breach_in_words, chart, freeze
from flavorwatch.release.recovery import recoveries
from flavorwatch.samples.sheet import Role

# The run rules look back over this many QCs, among which several materials may take turns.
LOOK_BACK = 12

_NOTHING_TO_COMPARE = (
    "It has nothing to be compared with. Give it a known amount, in a sheet column named after a "
    "compound of the method, or freeze control limits with `flavorwatch limits`."
)


def awaits_paperwork(run: RunRecord) -> bool:
    """Return whether all that is wrong with a run can be put right with no new injection."""
    flags = {finding.flag for finding in faults(run.findings)}
    stale = {Flag.NO_LADDER} if run.identified_by != run.ladder else set()
    return bool(flags) and flags <= {Flag.AMBIGUOUS_NAME, Flag.NO_METHOD, *stale}


def qcs_beside(state: LedgerState, run: RunSummary, step: int) -> list[RunSummary]:
    """Return the QCs that share control rules with one: the next, or with `step` -1 the last."""
    sign, order = (">", "") if step > 0 else ("<", " DESC")
    return state.runs.where(
        f"role = 'qc' AND (at, file_name, run_id) {sign} (?, ?, ?) AND counts AND method_name IS ?"
        f" ORDER BY at{order}, file_name{order}, run_id{order} LIMIT {LOOK_BACK}",
        *(*run.place, run.method_name),
    )[::step]


def check(state: LedgerState, run: RunSummary) -> CheckRecord:
    """Return the verdict on a run. It has none unless it is a QC, and no second export."""
    if run.role is not Role.QC or run.export_of or not run.was_read:
        return CheckRecord(None)
    frozen = [each.body for each in state.records(LimitsRecord)]
    usable = (
        each for each in frozen if each.method_name == run.method_name and each.until < run.at
    )
    limits = max(usable, key=lambda each: each.until, default=None)
    charted = [qc for qc in qcs_beside(state, run, -1) if qc.at > limits.until] if limits else []
    earlier = [state.get(CheckRecord, qc.run_id) for qc in charted]
    method = state.method(run.method) if run.method else None
    verdict = _verdict(state.get(RunRecord, run.run_id), method, limits, earlier)
    return replace(verdict, excluded=run.excluded)


def _verdict(
    run: RunRecord,
    method: Method | None,
    limits: LimitsRecord | None,
    earlier: Sequence[CheckRecord],
) -> CheckRecord:
    """Judge a QC, given the limits in force and the QCs since they were frozen."""
    if found := faults(run.findings):
        verdict = Verdict.UNDECIDED if awaits_paperwork(run) else Verdict.FAIL
        return CheckRecord(verdict, " ".join(finding.detail for finding in found))
    judged, complaint = (
        recoveries(method, run.values, run.compounds, calibrated=bool(run.calibration))
        if method
        else ((), "")
    )
    frozen = {limit.measure: limit for limit in limits.limits} if limits else {}
    history = [point for each in earlier for point in each.points]
    points = [
        chart(name, value, [p.value for p in history if p.measure == name], frozen.get(name))
        for name, value in _measures(run, method).items()
    ]
    broken = [breach_in_words(each) for each in points if each.rule]
    if not judged and all(point.sd is None for point in points):
        return CheckRecord(Verdict.UNDECIDED, _NOTHING_TO_COMPARE, points=tuple(points))
    return CheckRecord(
        Verdict.FAIL if broken else worst(recovery.verdict for recovery in judged),
        " ".join([complaint, *broken]).strip() or None,
        judged,
        tuple(points),
    )


def reference_limits(
    state: LedgerState, since: datetime, until: datetime, wanted: Sequence[str]
) -> list[LimitsRecord]:
    """Return each method's limits from a period's QCs that did not fail, on the charts wanted."""
    records, most = [], 0
    span = "role = 'qc' AND counts AND at BETWEEN ? AND ? ORDER BY at"
    qcs = state.runs.where(span, micros(since), micros(until))
    for method_name in dict.fromkeys(qc.method_name for qc in qcs):
        period = [qc for qc in qcs if qc.method_name == method_name]
        checks = (state.get(CheckRecord, qc.run_id) for qc in period)
        values = defaultdict(list)
        for point in (
            p for each in checks if each.verdict is not Verdict.FAIL for p in each.points
        ):
            if any(word.casefold() in point.measure.casefold() for word in wanted):
                values[point.measure].append(point.value)
        most = max([most, *map(len, values.values())])
        if limits := freeze(values):
            records.append(LimitsRecord(method_name, period[0].at, period[-1].at, limits))
    if not records:
        raise UserError(
            f"Limits need {MIN_REFERENCE_QCS} sound QCs that differ on a chart, and the fullest "
            f"chart has {most}. Run more QCs, or widen the period."
        )
    return records


def _measures(run: RunRecord, method: Method | None) -> dict[str, float]:
    """Return what is charted. Responses are logged, because their errors are proportional."""
    standards = method.standards if method else frozenset()
    measures = {
        f"{result.compound} response (log10 area)": math.log10(result.area)
        for result in run.compounds
        if result.compound in standards and result.area
    }
    if run.retention_shift_s is not None:
        measures["retention shift (s)"] = run.retention_shift_s
    if run.background:
        measures["background (log10 counts)"] = math.log10(run.background)
    # Each QC material, and each version of a model, has a level of its own.
    return measures | {
        f"{each.target} of {run.sample_id} ({each.model} {each.model_version[:6]})": each.value
        for each in run.predictions
        if each.value is not None
    }
