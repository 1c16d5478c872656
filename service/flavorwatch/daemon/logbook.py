"""What the daemon writes to its log."""

import logging
from collections.abc import Mapping, Sequence

from flavorwatch.ledger.heartbeat import BUSY
from flavorwatch.ledger.records import RunRecord, RunStatus
from flavorwatch.ledger.state import LedgerState
from flavorwatch.processing.change import Change

log = logging.getLogger(__name__)


def log_changes(state: LedgerState, changes: Sequence[Change]) -> None:
    """Log the files that some commits have read or refused, and the QCs that they have failed."""
    for change in changes:
        for run_id in change.entered:
            run = state.get(RunRecord, run_id)
            if run.source.status is RunStatus.REFUSED:
                log.warning("Refused %s: %s", run.source.path, run.source.reason)
            else:
                flags = ", ".join(finding.flag for finding in run.findings)
                log.info(
                    "Processed %s as run %s.%s",
                    run.source.path,
                    run_id,
                    flags and f" Flags: {flags}.",
                )
        for run_id, reason in change.failed_qcs.items():
            log.warning("QC run %s failed: %s", run_id, reason)


def log_problems(before: Mapping[str, str], now: Mapping[str, str]) -> None:
    """Log each problem once as it begins or changes, and once as it ends."""
    for name, text in now.items():
        if before.get(name) != text:
            log.log(logging.INFO if name == BUSY else logging.ERROR, "%s", text)
    for name in before.keys() - now.keys():
        log.info("No longer so: %s", before[name])
