"""A person's hold or release of a sample, checked before it is recorded."""

from collections.abc import Iterable
from dataclasses import replace

from flavorwatch.errors import UserError
from flavorwatch.ledger.outcomes import Release
from flavorwatch.ledger.records import DecisionRecord, SampleRecord
from flavorwatch.processing.change import Change
from flavorwatch.processing.lookup import sample_named
from flavorwatch.processing.signing import add_review, withdraw_reviews
from flavorwatch.release.decisions import holds_on, injections_of
from flavorwatch.wording import sentence


def decide(change: Change, name: str, release: Release | None, account: str | None) -> None:
    """Release or hold a sample, or with no `release` leave it to its gates again."""
    state, author = change.state, change.author
    change.settle()
    sample_id = sample_named(state, name)
    sample, run_ids = state.get(SampleRecord, sample_id), tuple(injections_of(state, sample_id))
    if release is Release.RELEASED and not sample.run_ids:
        raise UserError(
            f"{sample_id} has no sound run, and so no result to release. Inject it again."
        )
    earlier, others = state.find(DecisionRecord, sample_id), holds_on(state, sample_id)
    holds = [sentence(each.hold) for each in (earlier, *others.values()) if each and each.hold]
    # A hold goes on following the injections that have left this sample for another.
    left = set(earlier.run_ids if earlier and earlier.hold else ()) - set(run_ids)
    for run in filter(
        None, map(state.runs.find, sorted(left) if release is not Release.HELD else ())
    ):
        if earlier and run.sample_id != sample_id:
            theirs = state.find(DecisionRecord, run.sample_id)
            if not (theirs and theirs.hold):
                change.put(run.sample_id, replace(earlier, run_ids=(run.run_id,)))
    for other, hold in others.items() if release is not Release.HELD else ():
        rest = tuple(run_id for run_id in hold.run_ids if run_id not in run_ids)
        still = rest or injections_of(state, other)
        change.put(
            other,
            replace(hold, run_ids=rest)
            if still
            else DecisionRecord(None, author.why, author.who, ""),
        )
    overrides = " ".join(dict.fromkeys(holds)) if release is Release.RELEASED and holds else None
    covered = tuple(sorted({*run_ids, *left})) if release is Release.HELD else run_ids
    decision = DecisionRecord(release, author.why, author.who, sample.basis, covered, overrides)
    change.put(sample_id, decision)
    if release is Release.RELEASED:
        add_review(change, sample_id, account)
    else:
        withdraw_reviews(change, sample_id)


def still_stopped(change: Change, names: Iterable[str]) -> dict[str, str]:
    """Return the unmet gates of each of the named samples that may not ship after a change."""
    change.settle()
    keys = [sample_named(change.state, name) for name in names]
    samples = {key: change.state.get(SampleRecord, key) for key in keys}
    return {
        key: " ".join(f"Gate {g.name}: {sentence(g.reason)}" for g in sample.gates if not g.met)
        for key, sample in samples.items()
        if not sample.may_ship
    }
