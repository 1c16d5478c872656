"""Jobs that read a known run again: for a late ladder, another method, a retry or its scans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.screens import unresolved
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.definition import Method
from flavorwatch.processing.arrival import Purpose, path_on_disk
from flavorwatch.processing.intake import Job
from flavorwatch.processing.kept_bundles import KeptBundles
from flavorwatch.processing.lookup import runs_named
from flavorwatch.processing.processing_method import ProcessingMethod, Route
from flavorwatch.processing.routing import choices_of, clues_of
from flavorwatch.samples.methods import assign
from flavorwatch.scoring.bundle import Bundle
from flavorwatch.scoring.suitability import why_unsuited

_SCANS_AT_ONCE = 256


def method_for(
    state: LedgerState, kept: KeptBundles, run: RunSummary, wanted: ProcessingMethod
) -> ProcessingMethod:
    """Return a run's own methods and models, under whichever of them are wanted instead."""
    own = {
        (method := state.method(each.method)).name: Route(
            method, tuple(map(kept.get, each.models)), each.earlier
        )
        for each in choices_of(state, run)
    }
    had = tuple(map(kept.get, run.models))
    if wanted.named or (wanted.routes and not own):
        routes = _with_methods(own, wanted.routes, had)
    else:
        routes = [_with_models(each, wanted) for each in own.values()]
    if not routes:
        return replace(wanted, bundles=_suited(None, (*had, *wanted.bundles)))
    offered = [(each.method, each.earlier) for each in routes]
    return wanted.under(routes, assign(offered, clues_of(state, run)))


def why_left_out(wanted: ProcessingMethod, given: ProcessingMethod) -> str | None:
    """Return why a run cannot be given one of the models wanted, if it cannot."""
    if wanted.named or (given.routes and not given.method):
        return None
    return next(filter(None, (why_unsuited(each, given.method) for each in wanted.bundles)), None)


def _with_methods(
    own: Mapping[str, Route], wanted: Sequence[Route], had: tuple[Bundle, ...]
) -> list[Route]:
    """Give a run new versions of its methods, or else other methods in place of them all."""
    replaces = any(each.method.name not in own or own[each.method.name].earlier for each in wanted)
    routes = {name: each._replace(earlier=each.earlier or replaces) for name, each in own.items()}
    for method, bundles, _ in wanted:
        before = own[method.name].bundles if method.name in own else had * (len(wanted) == 1)
        routes[method.name] = Route(method, _suited(method, (*before, *bundles)))
    return [routes[name] for name in sorted(routes)]


def _with_models(own: Route, wanted: ProcessingMethod) -> Route:
    """A method that a model carries replaces only a version of itself, and only if need be."""
    method, carried = own.method, wanted.method
    is_needed = any(why_unsuited(bundle, method) for bundle in wanted.bundles)
    if carried and is_needed and carried.name == method.name:
        method = carried
    return Route(method, _suited(method, (*own.bundles, *wanted.bundles)), own.earlier)


def _suited(method: Method | None, bundles: Sequence[Bundle]) -> tuple[Bundle, ...]:
    """A model is replaced by one of the same name, and dropped if it does not suit the method."""
    return tuple({each.name: each for each in bundles if not why_unsuited(each, method)}.values())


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
    job = reread(state, run, wanted.bare())
    return replace(job, purpose=Purpose.KEEP_SCANS, from_scans=False)


def scans_jobs(state: LedgerState, wanted: ProcessingMethod) -> list[Job]:
    """Return jobs for some of the runs whose files have not been looked to for their scans."""
    untried = "status = 'processed' AND run_id NOT IN (SELECT run_id FROM scans)"
    runs = state.runs.where(f"{untried} ORDER BY at DESC LIMIT {_SCANS_AT_ONCE}")
    return [scans_job(state, run, wanted) for run in runs]


class StaleRuns:
    """Finds the runs that await a second reading by another ladder or method, once each.

    After those come the runs that have yet to be resolved into components.
    """

    def __init__(self, kept: KeptBundles) -> None:
        self._kept = kept
        self._tried: set[tuple[object, ...]] = set()

    def jobs(self, state: LedgerState, processing: ProcessingMethod) -> list[Job]:
        """Return the jobs that have not been given out yet."""
        stale, own = state.runs.stale(), processing.bare()
        untried = [run for run in stale if (run.run_id, run.basis, run.wait) not in self._tried]
        self._tried = {(run.run_id, run.basis, run.wait) for run in stale}
        jobs = [reread(state, run, method_for(state, self._kept, run, own)) for run in untried]
        waiting = () if jobs else unresolved(state, _SCANS_AT_ONCE)
        return jobs or [replace(scans_job(state, run, own), from_scans=True) for run in waiting]
