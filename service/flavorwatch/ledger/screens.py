"""Finding, in the current state, what a run's screen is worked out from."""

from flavorwatch.ledger.grounds import REACH
from flavorwatch.ledger.records import GoldStandardRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.samples.sheet import Role


def resolved_as(state: LedgerState, run_id: str) -> str | None:
    """Return the digest of a run's components, if it has been resolved into any."""
    rows = state.rows("SELECT digest FROM resolved WHERE run_id = ?", run_id)
    return str(rows[0][0]) if rows and rows[0][0] else None


def has_full_scans(state: LedgerState, run_id: str) -> bool:
    """Tell whether a run's components have whole spectra."""
    return bool(state.rows("SELECT 1 FROM resolved WHERE run_id = ? AND high_mz", run_id))


def unresolved(state: LedgerState, most: int) -> list[RunSummary]:
    """Return some of the runs that were read, and have yet to be resolved into components."""
    waiting = "SELECT run_id FROM resolved WHERE waits"
    return state.runs.where(f"run_id IN ({waiting}) AND +status = 'processed' LIMIT ?", most)


def blank_before(state: LedgerState, run: RunSummary) -> str | None:
    """Return the last blank before a run. One after it may hold what the run left behind."""
    blank = state.runs.nearest(run.place, [Role.BLANK], -REACH, [run.method_name])
    return blank.run_id if blank and resolved_as(state, blank.run_id) else None


def gold_standards(state: LedgerState) -> dict[str, GoldStandardRecord]:
    """Return the sets of references that are in force."""
    records = state.records(GoldStandardRecord)
    return {each.key: each.body for each in records if each.body.references.lots}
