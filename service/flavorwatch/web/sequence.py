"""A day's runs, as the lines of a table."""

from dataclasses import dataclass
from datetime import datetime

from flavorwatch.ledger.records import CheckRecord, RunRecord, SampleRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.samples.sheet import Role
from flavorwatch.web.badges import Badge, Tone, run_badge, sample_badge

_REPLACED = Badge("Not used", Tone.PLAIN, "Another injection of this sample stands in its place.")


@dataclass(frozen=True)
class Line:
    """`certified` says that the badge is the sample's, and leads to its certificate."""

    run_id: str
    run: RunRecord
    check: CheckRecord | None
    badge: Badge | None
    certified: bool = False


def sequence(state: LedgerState, span: tuple[datetime, datetime], most: int = -1) -> list[Line]:
    """Return the runs of a period, newest first."""
    return [line_of(state, run.run_id) for run in state.runs.between(*span, most)]


def line_of(state: LedgerState, run_id: str) -> Line:
    """Return a run with its own state or, if it is sound and counts, with its sample's."""
    run = state.get(RunRecord, run_id)
    check = state.find(CheckRecord, run_id) if run.role is Role.QC else None
    badge = run_badge(run, check)
    if badge or run.role is not Role.SAMPLE:
        return Line(run_id, run, check, badge)
    sample = state.find(SampleRecord, run.sample_id)
    if sample and run_id in sample.run_ids:
        return Line(run_id, run, None, sample_badge(sample), certified=True)
    return Line(run_id, run, None, _REPLACED)
