"""Bringing a ledger of an earlier format under today's rules. Each step may be interrupted."""

from dataclasses import replace

from flavorwatch.ledger.connection import open_views
from flavorwatch.ledger.creation import migrate, remove_old_log
from flavorwatch.ledger.layout import FORMAT, Layout
from flavorwatch.ledger.outcomes import Release
from flavorwatch.ledger.records import DecisionRecord, RunRecord, SampleRecord
from flavorwatch.ledger.state import Author
from flavorwatch.method.preparation import is_preparation
from flavorwatch.processing.change import Change
from flavorwatch.processing.importing import withdraw_replaced
from flavorwatch.processing.writer import LedgerWriter
from flavorwatch.release.gates import judge

WHO, WHY = "flavorwatch", f"the ledger was upgraded to format {FORMAT}"

# What `Layout.upgrading` says once only the old runs' scans are left to take in.
_SCANS_ARE_LEFT = "scans\n"


def upgrade(writer: LedgerWriter) -> None:
    """Migrate the records, and give every sample its gates."""
    layout = writer.layout
    if awaits_scans(layout):
        return
    with writer.store.locked():
        if layout.version() < FORMAT:
            migrate(layout)
        if not layout.upgrading.exists() or awaits_scans(layout):
            return
        remove_old_log(layout)
        with writer.change(WHO, WHY) as change:
            _relabel(change)
            change.settle_runs()
            _carry_releases_over(change)
            _follow_old_holds(change, layout)
            _grant_nothing(change)
        layout.upgrading.write_text(_SCANS_ARE_LEFT)


def awaits_scans(layout: Layout) -> bool:
    """Tell whether an upgrade has only the old runs' scans left to take in."""
    try:
        return layout.upgrading.read_text() == _SCANS_ARE_LEFT
    except FileNotFoundError:
        return False


def _relabel(change: Change) -> None:
    state = change.state
    for (name,) in state.rows("SELECT name FROM sheets GROUP BY name HAVING count(*) > 1"):
        for sheet, _ in sorted(state.sheets.saves(name)):
            withdraw_replaced(change, sheet)
    runs = state.runs.since()
    change.relabel(run.run_id for run in runs)
    # An excluded QC had no verdict, and a header such as DF was not known for a dilution.
    change.reconsider(run for run in runs if run.excluded)
    for run in (run for run in runs if any(map(is_preparation, run.values))):
        change.put_run(run.run_id, replace(state.get(RunRecord, run.run_id), basis=""))


def _carry_releases_over(change: Change) -> None:
    """Keep each person's release that was in force, if its sample's numbers are as they were."""
    state = change.state
    for record in list(state.records(DecisionRecord)):
        decision, before = record.body, state.find(SampleRecord, record.key)
        if before and decision.release is Release.RELEASED and decision.basis == before.basis:
            now = judge(state, record.key, None)
            if (now.results, now.contents) == (before.results, before.contents):
                change.put(record.key, replace(decision, basis=now.basis))


def _follow_old_holds(change: Change, layout: Layout) -> None:
    """Put each hold on the injections that its sample had then, whatever they are called now."""
    since_then = """
        SELECT list_distinct(flatten(list(sample.run_ids))) FROM history
        WHERE kind = 'sample' AND key = ? AND seq >= ?"""
    holds = [each for each in change.state.records(DecisionRecord) if each.body.hold]
    with open_views(layout, threads=1) as views:
        for hold in holds:
            ((run_ids,),) = views.execute(since_then, [hold.key, hold.seq]).fetchall()
            author = Author(hold.recorded_at, hold.who, hold.why)
            change.state.stage(
                hold.key, replace(hold.body, run_ids=tuple(sorted(run_ids or ()))), author
            )


def _grant_nothing(change: Change) -> None:
    """Hold each sample that could not ship before, and that today's rules alone would let go."""
    state = change.state
    for sample_id in state.grounds.due():
        before = state.find(SampleRecord, sample_id)
        if not (before and before.may_ship) and judge(state, sample_id, None).may_ship:
            reason = (
                "it could not ship before the upgrade; check it, and lift this with --automatic"
            )
            change.put(sample_id, DecisionRecord(Release.HELD, reason, WHO, ""))
