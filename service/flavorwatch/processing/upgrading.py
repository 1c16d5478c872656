"""Bringing a ledger of an earlier format under today's rules. Each step may be interrupted."""

from dataclasses import replace

from flavorwatch.ledger.creation import migrate, remove_old_log
from flavorwatch.ledger.layout import FORMAT, Layout
from flavorwatch.ledger.outcomes import Release
from flavorwatch.ledger.records import DecisionRecord, RunRecord, SampleRecord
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
