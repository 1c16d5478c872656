"""A ledger's runs as a trainer takes them: with the very features that the daemon scores."""

from dataclasses import dataclass
from datetime import datetime

from flavorwatch.flags import Finding
from flavorwatch.ledger.records import RunRecord, RunStatus, SignalRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.definition import Method
from flavorwatch.samples.sheet import Role
from flavorwatch.scoring.prediction import Features


@dataclass(frozen=True)
class LedgerRun:
    """A run's current state. `refusal` is why its file could not be read, if it could not."""

    run_id: str
    file_name: str
    sample_id: str
    role: Role
    acquired_at: datetime
    refusal: str | None
    excluded: bool
    simulated: bool
    findings: tuple[Finding, ...]
    method: Method | None
    features: Features


def ledger_runs(state: LedgerState) -> list[LedgerRun]:
    """Return a ledger's injections in order of acquisition."""
    return [
        _with_features(state, run.run_id, state.get(RunRecord, run.run_id))
        for run in state.runs.since()
        if run.source.status is not RunStatus.SUPERSEDED and not run.export_of
    ]


def _with_features(state: LedgerState, run_id: str, run: RunRecord) -> LedgerRun:
    signal = state.find(SignalRecord, run_id)
    return LedgerRun(
        run_id,
        run.source.file_name,
        run.sample_id,
        run.role,
        run.source.acquired_at,
        run.source.reason,
        run.excluded,
        run.source.simulated,
        run.findings,
        state.method(run.method) if run.method else None,
        run.features(signal.analysis.fingerprint if signal else ()),
    )
