"""Search, and the history of a lot or a run."""

from itertools import groupby
from operator import itemgetter

from flask import Blueprint, request

from flavorwatch.ledger.records import SampleRecord
from flavorwatch.samples.sheet import Role
from flavorwatch.web.review.service import page, rows, service, viewing
from flavorwatch.web.sequence import line_of

routes = Blueprint("finding", __name__)

_MOST_FOUND, _LONGEST_QUERY, _VALUES_SHOWN = 50, 200, 4


@routes.get("/search")
def search() -> str:
    """List the runs that have some words in their sample's id, file name or sheet values."""
    query = request.args.get("q", "")[:_LONGEST_QUERY]
    with viewing() as view:
        state = view.state
        found = state.search.run_ids(query, _MOST_FOUND + 1)
        lines = [line_of(state, run_id) for run_id in found[:_MOST_FOUND]]
        samples = (line for line in lines if line.run.role is Role.SAMPLE)
        lots = {each.run_id for each in samples if state.has(SampleRecord, each.run.sample_id)}

    def telling(values: dict[str, str]) -> list[tuple[str, str]]:
        """Return a few of a sheet's values, beginning with any that were asked for."""
        terms = query.casefold().split()
        cells = sorted(values.items(), key=lambda c: not any(t in c[1].casefold() for t in terms))
        return cells[:_VALUES_SHOWN]

    more = len(found) > _MOST_FOUND
    return page("found", query=query, lines=lines, lots=lots, telling=telling, more=more)


@routes.get("/history")
def history() -> str:
    """List who changed a lot or a run, when and why, with the newest first."""
    name = request.args["id"]
    with viewing() as view:
        state = view.state
        run = state.runs.find(name)
        keys = [name, *(each.run_id for each in state.runs.of_sample(name))]
        files = {key: each.source.file_name for key in keys if (each := state.runs.find(key))}
    with service().opened() as ledger:
        changes = groupby(rows(ledger, "history", keys), itemgetter("recorded_at", "who", "why"))
    listed = [(*author, list(records)) for author, records in changes]
    return page("history", name=name, run=run, files=files, changes=listed)
