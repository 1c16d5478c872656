"""Each compound's recovery in the latest QCs, as points for `charts.js`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from flavorwatch.ledger.outcomes import Verdict
from flavorwatch.ledger.records import CheckRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState


class RecoveryPoint(NamedTuple):
    """A measured amount as a percentage of the known one. A QC with no amount has no `percent`."""

    qc: RunSummary
    percent: float | None
    tolerance: float
    failed: bool


def recovery_series(
    state: LedgerState, checks: Iterable[tuple[RunSummary, CheckRecord]]
) -> dict[tuple[str | None, str], list[RecoveryPoint]]:
    """Return the points by method and compound: first the series that ends furthest from 100%."""
    series = defaultdict(list)
    for qc, check in checks:
        for each in check.recoveries:
            compound = state.method(qc.method).find(each.compound) if qc.method else None
            if compound and each.known and each.verdict is not Verdict.UNDECIDED:
                percent = None if each.measured is None else 100 * each.measured / each.known
                failed, tolerance = each.verdict is Verdict.FAIL, compound.qc_tolerance_percent
                point = RecoveryPoint(qc, percent, tolerance, failed)
                series[qc.method_name, each.compound].append(point)
    return dict(sorted(series.items(), key=lambda pair: -_departure(pair[1][-1])))


def _departure(point: RecoveryPoint) -> float:
    return abs((point.percent or 0) - 100) / point.tolerance
