"""What the daemon is doing, and what the ledger holds."""

from dataclasses import dataclass, field

from flavorwatch.ledger.connection import Connection
from flavorwatch.ledger.heartbeat import Heartbeat
from flavorwatch.scoring.figures import Agreement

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
_AGREEMENT = """
SELECT subject, samples, bias, rmse, r, accuracy, coverage, alert
FROM agreement WHERE in_use ORDER BY subject
"""


@dataclass(frozen=True)
class Holdings:
    """The runs and samples of a ledger, in numbers. `samples` counts them by their release.

    `released_but_stopped` counts the released samples that may not ship.
    `agreement` says how each target of the models in use agrees with the latest true values.
    """

    processed: int
    flagged: int
    refused: int
    last_run: str | None
    last_refusals: list[str]
    samples: dict[str, int] = field(default_factory=dict)
    may_ship: int = 0
    agreement: dict[str, Agreement] = field(default_factory=dict)
    released_but_stopped: int = 0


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
    models = {row[0]: Agreement(*row[1:]) for row in views.execute(_AGREEMENT).fetchall()}
    stopped = sum(count - shipping for state, count, shipping in states if state == "released")
    return Holdings(processed, flagged, refused, last, refusals, samples, may_ship, models, stopped)
