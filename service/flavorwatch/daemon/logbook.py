"""What the daemon writes to its log."""

import logging
from collections.abc import Mapping

from flavorwatch.bookkeeping.journal import Name
from flavorwatch.ledger.records import Body, CheckRecord, RunRecord, RunStatus, SignalRecord
from flavorwatch.release.outcomes import Verdict

log = logging.getLogger(__name__)


def log_runs(records: Mapping[Name, Body]) -> None:
    """Log the files that a commit has read or refused, and the QCs that it has failed."""
    for (_, key), body in records.items():
        if isinstance(body, CheckRecord) and body.verdict is Verdict.FAIL:
            log.warning("QC run %s failed: %s", key, body.reason)
        if not isinstance(body, RunRecord):
            continue
        if body.source.status is RunStatus.REFUSED:
            log.warning("Refused %s: %s", body.source.path, body.source.reason)
        elif (SignalRecord, key) in records:
            flags = ", ".join(finding.flag for finding in body.findings)
            log.info(
                "Processed %s as run %s.%s", body.source.path, key, flags and f" Flags: {flags}."
            )


def log_problems(before: Mapping[str, str], now: Mapping[str, str]) -> None:
    """Log each problem once as it begins or changes, and once as it ends."""
    for name, text in now.items():
        if before.get(name) != text:
            log.error("%s", text)
    for name in before.keys() - now.keys():
        log.info("No longer so: %s", before[name])
