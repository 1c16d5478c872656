"""Which past runs are screened again when the references or the libraries change.

The ledger does not know what has left the warehouse, so it goes by age. To call back lots of years
ago would help nobody, and would keep the ledger busy for a quarter of an hour.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from flavorwatch.clock import micros
from flavorwatch.ledger.components import ScreenStatus
from flavorwatch.ledger.records import SampleRecord, ScreenRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.release.screen import is_of_another_product
from flavorwatch.samples.sheet import Role

RECENT, FEWEST_RECENT = timedelta(days=90), 500
_ALL = "SELECT run_id, at, role, method_name FROM runs WHERE status = 'processed' ORDER BY at DESC"


class PastRuns(NamedTuple):
    """The runs that are `due`, newest first, and how many older ones are `spared`."""

    due: list[str]
    spared: int


def past_runs(
    state: LedgerState, methods: Collection[str | None] | None = None, since: datetime | None = None
) -> PastRuns:
    """Choose among the lots of some methods, or else among all runs.

    Those since a time are due, or by default the recent ones. So is any that the screen has
    singled out, as a reference or as a lot to stop.
    """
    times = {
        run_id: at
        for run_id, at, role, method in state.rows(_ALL)
        if methods is None or (role == Role.SAMPLE and method in methods)
    }
    if not (latest := list(times.values())[:FEWEST_RECENT]):
        return PastRuns([], 0)
    recent = min(latest[0] - RECENT // timedelta(microseconds=1), latest[-1])
    start = micros(since) if since else recent
    due = [run_id for run_id, at in times.items() if at >= start or _stands_out(state, run_id)]
    return PastRuns(due, len(times) - len(due))


def _stands_out(state: LedgerState, run_id: str) -> bool:
    screen = state.find(ScreenRecord, run_id) or ScreenRecord()
    if is_of_another_product(screen):
        lot = state.find(SampleRecord, state.runs.get(run_id).sample_id)
        return not (lot and lot.may_ship)
    is_set_apart = screen.status in (ScreenStatus.REFERENCE, ScreenStatus.NOT_SCREENED)
    return is_set_apart or bool(screen.unexpected)
