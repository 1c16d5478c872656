"""What the daemon is doing, and what the ledger holds."""

from dataclasses import dataclass, field

from flavorwatch.ledger.connection import Connection
from flavorwatch.ledger.heartbeat import Heartbeat

_RUNS = """
SELECT
  count(*) FILTER (status = 'processed'),
  count(*) FILTER (len(flags) > 0),
  count(*) FILTER (status = 'refused'),
  arg_max(file_name, acquired_at) FILTER (status = 'processed') || ', acquired '
    || strftime(max(acquired_at) FILTER (status = 'processed'), '%Y-%m-%d %H:%M UTC'),
  coalesce(arg_max(file_name || ': ' || reason, processed_at, 5) FILTER (status = 'refused'), [])
FROM runs
"""
_SAMPLES = "SELECT release, count(*), count(*) FILTER (may_ship) FROM samples GROUP BY 1 ORDER BY 1"


@dataclass(frozen=True)
class Holdings:
    """The runs and samples of a ledger, in numbers. `samples` counts them by their release."""

    processed: int
    flagged: int
    refused: int
    last_run: str | None
    last_refusals: list[str]
    samples: dict[str, int] = field(default_factory=dict)
    may_ship: int = 0


@dataclass(frozen=True)
class Status:
    """A ledger has either `holdings` or a `gap`. It has no heartbeat if no daemon has run on it."""

    heartbeat: Heartbeat | None
    holdings: Holdings | None
    gap: str | None


def holdings(views: Connection) -> Holdings:
    """Count what a ledger holds."""
    ((processed, flagged, refused, last, refusals),) = views.execute(_RUNS).fetchall()
    states = views.execute(_SAMPLES).fetchall()
    samples, may_ship = {state: count for state, count, _ in states}, sum(row[2] for row in states)
    return Holdings(processed, flagged, refused, last, refusals, samples, may_ship)
