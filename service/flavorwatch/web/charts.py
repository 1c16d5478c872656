"""The control charts of the latest QCs, as data for `charts.js`."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from flavorwatch.ledger.outcomes import ControlLimit, ControlPoint
from flavorwatch.ledger.records import CheckRecord, LimitsRecord, MaintenanceRecord, RunRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.samples.sheet import Role
from flavorwatch.web.addresses import Links
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.recoveries import recovery_series

_QCS = 60
_MOST_CHARTS = 24
_MOST_RECOVERIES = 12
_MOST_EVENTS = 30

_Series = list[tuple[RunSummary, ControlPoint]]


def control_charts(state: LedgerState, local: LocalTime, links: Links) -> list[dict[str, Any]]:
    """Return a chart for each measure and recovery of each method: first those that fail now."""
    qcs = state.runs.latest(Role.QC, _QCS)
    if not qcs:
        return []
    series: defaultdict[tuple[str | None, str], _Series] = defaultdict(list)
    found = ((qc, state.find(CheckRecord, qc.run_id)) for qc in reversed(qcs))
    checks = [(qc, check) for qc, check in found if check and not check.excluded]
    for qc, check in checks:
        for point in check.points:
            series[qc.method_name, point.measure].append((qc, point))
    events = sorted(
        (each.body for each in state.records(MaintenanceRecord)), key=lambda e: e.done_at
    )
    frozen = sorted((each.body for each in state.records(LimitsRecord)), key=lambda e: e.until)[
        ::-1
    ]
    several_methods = len({method for method, _ in series}) > 1

    def title(measure: str, method: str | None) -> str:
        return f"{measure}, {method or 'no method'}" if several_methods else measure

    charts = [
        {
            "title": title(measure, method),
            "simulated": _is_simulated(state, *points[-1])
            or any(qc.source.simulated for qc, _ in points),
            "points": [_point(qc, point, local, links) for qc, point in points],
            "next": _next_limits(frozen, method, measure),
            "events": _events(events, [qc for qc, _ in points], local),
        }
        for (method, measure), points in sorted(series.items(), key=lambda s: _rank(s[1]))
        if len(points) > 1 or points[0][1].sd
    ]
    recoveries = [
        {
            "title": title(f"{compound} recovery (%)", method),
            "simulated": any(each.qc.source.simulated for each in points),
            "points": [
                _run(each.qc, local, links)
                | {"value": each.percent, "tolerance": each.tolerance, "failed": each.failed}
                for each in points
            ],
            "next": {},
            "events": _events(events, [each.qc for each in points], local),
        }
        for (method, compound), points in recovery_series(state, checks).items()
    ]
    return sorted((*charts[:_MOST_CHARTS], *recoveries[:_MOST_RECOVERIES]), key=_is_sound)


def _is_sound(chart: dict[str, Any]) -> bool:
    return not (chart["points"][-1].get("rule") or chart["points"][-1].get("failed"))


def _rank(points: _Series) -> tuple[bool, bool]:
    return points[-1][1].rule is None, points[-1][1].sd is None


def _is_simulated(state: LedgerState, qc: RunSummary, point: ControlPoint) -> bool:
    """Tell whether a chart is of a model that was trained on simulated data."""
    predictions = state.get(RunRecord, qc.run_id).predictions
    return any(each.simulated and each.model_version[:6] in point.measure for each in predictions)


def _point(qc: RunSummary, point: ControlPoint, local: LocalTime, links: Links) -> dict[str, Any]:
    limits = {"value": point.value, "mean": point.mean, "sd": point.sd, "rule": point.rule}
    return _run(qc, local, links) | limits


def _run(qc: RunSummary, local: LocalTime, links: Links) -> dict[str, Any]:
    at = local.of(qc.at)
    return {
        "name": qc.source.file_name,
        "address": links.run(qc.run_id),
        "day": f"{at.day} {at:%b}",
        "time": f"{at:%H:%M}",
    }


def _next_limits(
    frozen: Sequence[LimitsRecord], method: str | None, measure: str
) -> dict[str, float]:
    """Return the limits that await the next QC, so that they show as soon as they are frozen."""
    limits: Sequence[ControlLimit] = next((f.limits for f in frozen if f.method_name == method), ())
    return next(({"mean": x.mean, "sd": x.sd} for x in limits if x.measure == measure), {})


def _events(
    events: Sequence[MaintenanceRecord], qcs: Sequence[RunSummary], local: LocalTime
) -> list[dict[str, Any]]:
    """Place each piece of work before the first QC that followed it."""
    times = [qc.at for qc in qcs]
    return [
        {
            "before": bisect_left(times, event.done_at),
            "work": event.work,
            "when": f"{local.of(event.done_at):%Y-%m-%d %H:%M}",
        }
        for event in events[-_MOST_EVENTS:]
        if event.done_at >= times[0]
    ]
