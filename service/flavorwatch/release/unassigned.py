"""The standards around a sample that have no method yet, and so cannot speak against it."""

from collections.abc import Iterator, Sequence

from flavorwatch.ledger.choices import NO_METHOD
from flavorwatch.ledger.grounds import HOUR
from flavorwatch.ledger.outcomes import GateName
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.release.objections import Objection
from flavorwatch.samples.sheet import Role

_DAY = 24 * HOUR


def unassigned_standards(
    state: LedgerState, run: RunSummary, qcs: Sequence[RunSummary]
) -> Iterator[Objection]:
    """Object to each that may be of a run's method, from a day before it to just past its QCs."""
    since, until = run.place.at - _DAY, [run, *qcs][-1].place.at + HOUR
    state.grounds.note(NO_METHOD, since, until)
    for other in state.runs.where("waits AND at BETWEEN ? AND ? ORDER BY at", since, until):
        may_be_its = other.wait and run.method_name in other.wait.may_be
        if may_be_its and other.role is not Role.SAMPLE and not (other.excluded or other.export_of):
            yield Objection(GateName.COMPLETE, f"{other.title} may bear on it. {other.doubt}")
