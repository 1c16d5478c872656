"""Jobs that read a known run again: for a late ladder, another method, a retry or its scans."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.processing.arrival import Purpose, path_on_disk
from flavorwatch.processing.intake import Job
from flavorwatch.processing.kept_bundles import KeptBundles
from flavorwatch.processing.lookup import runs_named
from flavorwatch.processing.processing_method import ProcessingMethod
from flavorwatch.scoring.suitability import why_unsuited

_SCANS_AT_ONCE = 256


def method_for(
    state: LedgerState, kept: KeptBundles, run: RunSummary, wanted: ProcessingMethod
) -> ProcessingMethod:
    """Return a run's own method and models, under whichever of them are wanted instead.

    A model is replaced by one of the same name, and dropped if it does not suit the method. A
    method that a model carries replaces only a version of itself, and only if the model needs it.
    """
    own = state.method(run.method) if run.method else None
    method = wanted.method or own
    if own and method and wanted.carried:
        needed = any(why_unsuited(bundle, own) for bundle in wanted.bundles)
        method = method if needed and method.name == own.name else own
    candidates = *map(kept.get, run.models), *wanted.bundles
    bundles = {each.name: each for each in candidates if not why_unsuited(each, method)}
    return replace(wanted, method=method, bundles=tuple(bundles.values()))


def why_left_out(wanted: ProcessingMethod, given: ProcessingMethod) -> str | None:
    """Return why a run cannot be given one of the models wanted, if it cannot."""
    return next(filter(None, (why_unsuited(each, given.method) for each in wanted.bundles)), None)


def reread(
    state: LedgerState, run: RunSummary, processing: ProcessingMethod, path: Path | None = None
) -> Job:
    """Return the job that reads a run again: from a path, or else its kept scans or its file."""
    places = [path_on_disk(each) for each in (*state.runs.paths(run.run_id), run.source.path)]
    return Job(
        (path,) if path else tuple(dict.fromkeys(places)),
        purpose=Purpose.READ_AGAIN,
        known=run if run.signal else None,
        processing=processing,
        from_scans=path is None,
    )


def retry_jobs(
    state: LedgerState, kept: KeptBundles, names: Sequence[str], wanted: ProcessingMethod
) -> list[Job]:
    """Return the jobs that read the named refused files again, or all of them."""
    runs = [run for name in names for run in runs_named(state, name)] or state.runs.refused()
    refused = {run.run_id: run for run in runs if run.is_refused}.values()
    return [reread(state, run, method_for(state, kept, run, wanted)) for run in refused]


def scans_job(state: LedgerState, run: RunSummary, wanted: ProcessingMethod) -> Job:
    """Return the job that takes in a run's scans and leaves its results alone."""
    job = reread(state, run, replace(wanted, method=None, bundles=()))
    return replace(job, purpose=Purpose.KEEP_SCANS, from_scans=False)


def scans_jobs(state: LedgerState, wanted: ProcessingMethod) -> list[Job]:
    """Return jobs for some of the runs whose files have not been looked to for their scans."""
    untried = "status = 'processed' AND run_id NOT IN (SELECT run_id FROM scans)"
    runs = state.runs.where(f"{untried} ORDER BY at DESC LIMIT {_SCANS_AT_ONCE}")
    return [scans_job(state, run, wanted) for run in runs]


class StaleRuns:
    """Finds the runs that await a second reading by the ladder now in force, once each."""

    def __init__(self, kept: KeptBundles) -> None:
        self._kept = kept
        self._tried: set[tuple[str, str]] = set()

    def jobs(self, state: LedgerState, processing: ProcessingMethod) -> list[Job]:
        """Return the jobs that have not been given out yet."""
        stale, own = state.runs.stale(), replace(processing, method=None, bundles=())
        untried = [run for run in stale if (run.run_id, run.basis) not in self._tried]
        self._tried = {(run.run_id, run.basis) for run in stale}
        return [reread(state, run, method_for(state, self._kept, run, own)) for run in untried]
