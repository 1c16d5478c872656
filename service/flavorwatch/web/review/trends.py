"""Any compound or prediction, month by month or by any column of the sheets."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from flask import Blueprint, request

from flavorwatch.digests import digest
from flavorwatch.web.review.service import page, rows, service

routes = Blueprint("trends", __name__)

_MOST_GROUPS, _MOST_POINTS = 120, 3000
Row = dict[str, Any]


@dataclass(frozen=True)
class Group:
    """Some lots' lowest value, quartiles and highest. `words` counts those with no number."""

    name: str
    lots: int
    quantiles: list[float]
    words: dict[str, int]
    by_hand: int
    simulated: bool

    @classmethod
    def of(cls, name: str, lots: Sequence[Row]) -> "Group":
        values = [lot["value"] for lot in lots if lot["value"] is not None]
        return cls(
            name,
            len(lots),
            np.percentile(values, [0, 25, 50, 75, 100]).tolist() if values else [],
            dict(Counter(lot["word"] for lot in lots if lot["value"] is None)),
            sum(lot["by_hand"] for lot in lots),
            any(lot["simulated"] for lot in lots),
        )


@routes.get("/trends")
def trends() -> str:
    """Show how one measure is spread in each month, or for each value of a sheet's column."""
    by, where, equal = (request.args.get(key, "").strip() for key in ("by", "where", "is"))
    with service().opened() as ledger:
        measures = {digest(each): each for each in rows(ledger, "measures")}
        columns = [row["name"] for row in rows(ledger, "columns")]
        chosen = request.args.get("of") or next(iter(measures), "")
        measure = measures.get(chosen)
        lots = rows(ledger, "trend", *measure.values(), by, where) if measure else []
    if where and equal:
        lots = [lot for lot in lots if (lot["filtered"] or "").casefold() == equal.casefold()]
    sound = [lot for lot in lots if not lot["doubted"]]
    grouped = _by_column(sound) if by else _by_month(sound)
    shown = dict(list(grouped.items())[-_MOST_GROUPS:])
    groups = [Group.of(name, members) for name, members in shown.items()]
    points = [
        (place, lot["value"], lot["sample_id"], lot["by_hand"])
        for place, members in enumerate(shown.values())
        for lot in members
        if lot["value"] is not None
    ]
    return page(
        "trends",
        measures=measures,
        chosen=chosen,
        columns=columns,
        by=by,
        where=where,
        equal=equal,
        groups=groups,
        chart=[asdict(each) for each in groups],
        unshown=len(grouped) - len(shown),
        doubted=len(lots) - len(sound),
        points=points if len(points) <= _MOST_POINTS else [],
    )


def _by_month(lots: Sequence[Row]) -> dict[str, list[Row]]:
    months, local = defaultdict(list), service().renderer.local
    for lot in lots:
        months[local.day(lot["acquired_at"]).isoformat()[:7]].append(lot)
    return months


def _by_column(lots: Sequence[Row]) -> dict[str, list[Row]]:
    """Group values that differ only in case under their latest spelling."""
    groups = defaultdict(list)
    for lot in lots:
        groups[(lot["grouped"] or "").casefold()].append(lot)
    ordered = (groups[key] for key in sorted(groups, key=_as_people_sort))
    return {each[-1]["grouped"] or "": each for each in ordered}


def _as_people_sort(text: str) -> str:
    """Put "tree 2" before "tree 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)
