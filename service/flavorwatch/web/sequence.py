"""A day's runs, as the lines of a table."""

from dataclasses import dataclass
from datetime import datetime

from flavorwatch.ledger.records import CheckRecord, RunRecord, SampleRecord
from flavorwatch.samples.sheet import Role
from flavorwatch.web.badges import Badge, Tone, run_badge, sample_badge
from flavorwatch.web.mirror import Entry, Mirror

_REPLACED = Badge("Not used", Tone.PLAIN, "Another injection of this sample stands in its place.")


@dataclass(frozen=True)
class Line:
    """`certified` says that the badge is the sample's, and leads to its certificate."""

    run_id: str
    run: RunRecord
    check: CheckRecord | None
    badge: Badge | None
    certified: bool = False


def sequence(mirror: Mirror, span: tuple[datetime, datetime], most: int = -1) -> list[Line]:
    """Return the runs of a period, newest first."""
    return [line_of(mirror, entry) for entry in mirror.between(RunRecord, *span, most)]


def line_of(mirror: Mirror, entry: Entry[RunRecord]) -> Line:
    """Return a run with its own state or, if it is sound and counts, with its sample's."""
    run = entry.body
    check = mirror.body(CheckRecord, entry.key) if run.role is Role.QC else None
    badge = run_badge(run, check)
    if badge or run.role is not Role.SAMPLE:
        return Line(entry.key, run, check, badge)
    sample = mirror.body(SampleRecord, run.sample_id)
    if sample and entry.key in sample.run_ids:
        return Line(entry.key, run, None, sample_badge(sample), certified=True)
    return Line(entry.key, run, None, _REPLACED)
