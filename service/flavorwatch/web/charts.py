"""The control charts of the latest QCs, as data for `board.js`."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from flavorwatch.ledger.records import CheckRecord, LimitsRecord, MaintenanceRecord, RunRecord
from flavorwatch.release.outcomes import ControlLimit, ControlPoint
from flavorwatch.samples.sheet import Role
from flavorwatch.web.addresses import Page
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.mirror import Entry, Mirror

_QCS = 60
_MOST_CHARTS = 24
_MOST_EVENTS = 30

_Series = list[tuple[Entry[RunRecord], ControlPoint]]


def control_charts(mirror: Mirror, local: LocalTime) -> list[dict[str, Any]]:
    """Return a chart for each measure of each method: first those that broke a rule most lately."""
    qcs = mirror.in_state(RunRecord, Role.QC, _QCS)
    if not qcs:
        return []
    series: defaultdict[tuple[str | None, str], _Series] = defaultdict(list)
    for qc in qcs:
        check = mirror.body(CheckRecord, qc.key)
        for point in check.points if check else ():
            series[qc.body.method_name, point.measure].insert(0, (qc, point))
    events = mirror.between(MaintenanceRecord, _time(qcs[-1]), most=_MOST_EVENTS)
    frozen = [each.body for each in mirror.between(LimitsRecord, datetime.min, most=_MOST_EVENTS)]
    several_methods = len({method for method, _ in series}) > 1
    charts = [
        {
            "title": f"{measure}, {method or 'no method'}" if several_methods else measure,
            "simulated": any(map(_is_simulated, points)),
            "points": [_point(qc, point, local) for qc, point in points],
            "next": _next_limits(frozen, method, measure),
            "events": _events(events, points, local),
        }
        for (method, measure), points in sorted(series.items(), key=lambda s: _rank(s[1]))
        if len(points) > 1 or points[0][1].sd
    ]
    return charts[:_MOST_CHARTS]


def _time(qc: Entry[RunRecord]) -> datetime:
    return qc.body.source.acquired_at


def _rank(points: _Series) -> tuple[bool, bool]:
    return points[-1][1].rule is None, points[-1][1].sd is None


def _is_simulated(placed: tuple[Entry[RunRecord], ControlPoint]) -> bool:
    run, measure = placed[0].body, placed[1].measure
    models = (p.model_version[:6] for p in run.predictions if p.simulated)
    return run.source.simulated or any(version in measure for version in models)


def _point(qc: Entry[RunRecord], point: ControlPoint, local: LocalTime) -> dict[str, Any]:
    at = local.of(_time(qc))
    return {
        "name": qc.body.source.file_name,
        "address": Page.RUN.address(qc.key),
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
    events: Sequence[Entry[MaintenanceRecord]], points: _Series, local: LocalTime
) -> list[dict[str, Any]]:
    """Place each piece of work before the first QC that followed it."""
    times = [_time(qc) for qc, _ in points]
    return [
        {
            "before": bisect_left(times, event.body.done_at),
            "work": event.body.work,
            "when": f"{local.of(event.body.done_at):%Y-%m-%d %H:%M}",
        }
        for event in reversed(events)
        if event.body.done_at >= times[0]
    ]
