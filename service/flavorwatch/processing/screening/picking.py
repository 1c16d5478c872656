"""Finding the component that a person means."""

from flavorwatch.errors import UserError
from flavorwatch.ledger.components import Component
from flavorwatch.ledger.records import ComponentsRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.screens import resolved_as
from flavorwatch.ledger.state import LedgerState
from flavorwatch.processing.lookup import runs_named
from flavorwatch.wording import listing

# A time may be typed to the nearest second.
_NEAR_S = 1.0


def resolved_runs(state: LedgerState, name: str) -> list[RunSummary]:
    """Return the run with a name, or a sample's runs that count, if they have components."""
    runs = [run for run in runs_named(state, name) if resolved_as(state, run.run_id)]
    if not runs:
        raise UserError(f"{name!r} has no components. Process its file again.")
    return [run for run in runs if run.counts] or runs


def component_at(
    state: LedgerState, name: str, rt_s: float, mz: int | None, *, unexpected: bool = False
) -> tuple[RunSummary, Component]:
    """Return the component at a time, of those with a base ion if that is given.

    A taint may share its time with a large peak, so an unexpected component comes first.
    """
    choices = [
        (run, each)
        for run in resolved_runs(state, name)
        for each in state.get(ComponentsRecord, run.run_id).components
        if each.unexpected or not unexpected
    ]
    near = [
        (run, each)
        for run, each in choices
        if abs(each.rt_s - rt_s) <= max(each.width_s / 2, _NEAR_S) and mz in (None, each.base_mz)
    ]
    if near:
        return min(near, key=lambda pair: (not pair[1].unexpected, abs(pair[1].rt_s - rt_s)))
    nearest = sorted((each for _, each in choices), key=lambda each: abs(each.rt_s - rt_s))[:3]
    there = listing(f"{each.rt_s:.1f} s (m/z {each.base_mz})" for each in nearest)
    what = f"{'unexpected ' * unexpected}component{f' with base ion {mz}' if mz else ''}"
    remedy = f"The nearest are at {there}." if there else "`flavorwatch components` lists them."
    raise UserError(f"{name!r} has no {what} at {rt_s:g} s. {remedy}")
