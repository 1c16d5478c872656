"""A person's corrections and decisions, checked before they are recorded."""

from collections.abc import Sequence

from flavorwatch.bookkeeping.change import Change
from flavorwatch.bookkeeping.labels import overlay
from flavorwatch.bookkeeping.lookup import one_run, runs_named
from flavorwatch.errors import UserError
from flavorwatch.ledger.records import AmendmentRecord, DecisionRecord, SampleRecord
from flavorwatch.release.outcomes import Release
from flavorwatch.samples.sheet import Role, checked_value, role_named


def correct(
    change: Change,
    name: str,
    sample_id: str | None,
    role: str | None,
    assignments: Sequence[str],
    excluded: bool | None,
) -> None:
    """Amend one run. Values alone may be set on all the runs of a sample at once."""
    index, values = change.state.index, dict(map(_assignment, assignments))
    only_values = not sample_id and not role and excluded is None
    entries = runs_named(index, name)
    if not only_values or len({entry.label.sample_id for entry in entries}) > 1:
        entries = [one_run(index, name)]
    for entry in entries:
        old = index.amendments.get(entry.place.run_id, AmendmentRecord())
        amendment = AmendmentRecord(
            (sample_id or "").strip() or old.sample_id,
            role_named(role) if role else old.role,
            overlay([old.values, values]),
            old.excluded if excluded is None else excluded,
        )
        change.amend(entry.place.run_id, amendment)


def decide(change: Change, name: str, release: Release | None, reason: str, who: str) -> None:
    """Release or hold a sample, or with no `release` leave it to its QCs again."""
    index = change.state.index
    entries = index.runs_of(name) or runs_named(index, name)
    sample_ids = {e.label.sample_id for e in entries if e.label.role is Role.SAMPLE} & index.samples
    if len(sample_ids) != 1:
        raise UserError(f"{name!r} is not one sample. Give a sample_id from the view `samples`.")
    (sample_id,) = sample_ids
    sample = change.state.journal.get(SampleRecord, sample_id)
    if release is Release.RELEASED and not sample.run_ids:
        raise UserError(
            f"{sample_id} has no sound run, and so no result to release. Inject it again."
        )
    change.decide(sample_id, DecisionRecord(release, reason, who, sample.basis))


def _assignment(text: str) -> tuple[str, str]:
    column, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not column:
        raise UserError(f"--set {text!r} names no column. Write it as --set brix=11.5.")
    return column, checked_value(column, value)
