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

_QCS = 60
_MOST_CHARTS = 24
_MOST_EVENTS = 30

_Series = list[tuple[RunSummary, ControlPoint]]


def control_charts(state: LedgerState, local: LocalTime, links: Links) -> list[dict[str, Any]]:
    """Return a chart for each measure of each method: first those that broke a rule most lately."""
    qcs = state.runs.latest(Role.QC, _QCS)
    if not qcs:
        return []
    series: defaultdict[tuple[str | None, str], _Series] = defaultdict(list)
    for qc in qcs:
        check = state.find(CheckRecord, qc.run_id)
        for point in check.points if check and not check.excluded else ():
            series[qc.method_name, point.measure].insert(0, (qc, point))
    events = sorted(
        (each.body for each in state.records(MaintenanceRecord)), key=lambda e: e.done_at
    )
    frozen = sorted((each.body for each in state.records(LimitsRecord)), key=lambda e: e.until)[
        ::-1
    ]
    several_methods = len({method for method, _ in series}) > 1
    charts = [
        {
            "title": f"{measure}, {method or 'no method'}" if several_methods else measure,
            "simulated": _is_simulated(state, *points[-1])
            or any(qc.source.simulated for qc, _ in points),
            "points": [_point(qc, point, local, links) for qc, point in points],
            "next": _next_limits(frozen, method, measure),
            "events": _events(events, points, local),
        }
        for (method, measure), points in sorted(series.items(), key=lambda s: _rank(s[1]))
        if len(points) > 1 or points[0][1].sd
    ]
    return charts[:_MOST_CHARTS]


def _rank(points: _Series) -> tuple[bool, bool]:
    return points[-1][1].rule is None, points[-1][1].sd is None


def _is_simulated(state: LedgerState, qc: RunSummary, point: ControlPoint) -> bool:
    """Tell whether a chart is of a model that was trained on simulated data."""
    predictions = state.get(RunRecord, qc.run_id).predictions
    return any(each.simulated and each.model_version[:6] in point.measure for each in predictions)


def _point(qc: RunSummary, point: ControlPoint, local: LocalTime, links: Links) -> dict[str, Any]:
    at = local.of(qc.at)
    return {
        "name": qc.source.file_name,
        "address": links.run(qc.run_id),
        "day": f"{at.day} {at:%b}",
        "time": f"{at:%H:%M}",
        "value": point.value,
        "mean": point.mean,
        "sd": point.sd,
        "rule": point.rule,
    }


def _next_limits(
    frozen: Sequence[LimitsRecord], method: str | None, measure: str
) -> dict[str, float]:
    """Return the limits that await the next QC, so that they show as soon as they are frozen."""
    limits: Sequence[ControlLimit] = next((f.limits for f in frozen if f.method_name == method), ())
    return next(({"mean": x.mean, "sd": x.sd} for x in limits if x.measure == measure), {})


def _events(
    events: Sequence[MaintenanceRecord], points: _Series, local: LocalTime
) -> list[dict[str, Any]]:
    """Place each piece of work before the first QC that followed it."""
    times = [qc.at for qc, _ in points]
    return [
        {
            "before": bisect_left(times, event.done_at),
            "work": event.work,
            "when": f"{local.of(event.done_at):%Y-%m-%d %H:%M}",
        }
        for event in events[-_MOST_EVENTS:]
        if event.done_at >= times[0]
    ]
