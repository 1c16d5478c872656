"""A day's runs, as the lines of a table."""

from dataclasses import dataclass
from datetime import datetime

from flavorwatch.ledger.records import CheckRecord, RunRecord, SampleRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.samples.sheet import Role
from flavorwatch.web.badges import Badge, Tone, run_badge, sample_badge

_REPLACED = Badge("Not used", Tone.PLAIN, "Another injection of this sample stands in its place.")


@dataclass(frozen=True)
class Line:
    """A run, with what is said of it in `badge`, and of its lot in `state`.

    A run that plays no part in its lot's results does not show the lot's release as its own.
    """

    run_id: str
    run: RunRecord
    check: CheckRecord | None
    badge: Badge | None
    sample: SampleRecord | None = None
    state: Badge | None = None


def sequence(state: LedgerState, span: tuple[datetime, datetime], most: int = -1) -> list[Line]:
    """Return the runs of a period, newest first."""
    return [line_of(state, run.run_id) for run in state.runs.between(*span, most)]


def line_of(state: LedgerState, run_id: str) -> Line:
    """Return a run with its own state and its lot's."""
    run = state.get(RunRecord, run_id)
    check = state.find(CheckRecord, run_id) if run.role is Role.QC else None
    badge = run_badge(run, check)
    if run.role is not Role.SAMPLE:
        return Line(run_id, run, check, badge)
    sample = state.find(SampleRecord, run.sample_id)
    if sample and run_id in sample.run_ids:
        return Line(run_id, run, None, badge, sample, sample_badge(sample))
    is_stopped = sample and not sample.may_ship and RunSummary.of(run_id, run).counts
    lot = sample_badge(sample) if sample and is_stopped else None
    return Line(run_id, run, None, badge or _REPLACED, sample, lot)
