"""All that flavorlab takes from a ledger. No other module imports its records or its sheets."""

from collections.abc import Sequence
from pathlib import Path

from flavorwatch import Ledger
from flavorwatch.flags import faults
from flavorwatch.processing.training import LedgerRun as LedgerRun
from flavorwatch.samples.keys import file_key
from flavorwatch.samples.sheet import Role, SheetRow


def read_ledger(folder: Path) -> tuple[list[LedgerRun], list[SheetRow]]:
    """Return the runs in order of acquisition, and the rows of every sample sheet."""
    with Ledger(folder, create=False) as ledger, ledger.current() as state:
        return ledger.training_runs(), state.sheets.all_rows()


def why_unfit(run: LedgerRun) -> str | None:
    """Return why a run teaches a model nothing, whatever its labels."""
    if run.refusal:
        return f"refused: {run.refusal}"
    if run.role is not Role.SAMPLE:
        return f"its role is {run.role}"
    if run.excluded:
        return "excluded by an amendment"
    flags = dict.fromkeys(finding.flag for finding in faults(run.findings))
    return f"flagged {', '.join(flags)}" if flags else None


def unmatched_labels(rows: Sequence[SheetRow], runs: Sequence[LedgerRun]) -> list[str]:
    """Return the files or samples that these sheet rows name and the ledger lacks."""
    files = {file_key(run.file_name) for run in runs}
    samples = {run.sample_id.casefold() for run in runs}
    names = [
        row.file or str(row.sample_id)
        for row in rows
        if (
            file_key(row.file) not in files
            if row.file
            else str(row.sample_id).casefold() not in samples
        )
    ]
    return list(dict.fromkeys(names))
