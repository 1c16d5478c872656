"""The pages that the board has on disk, made on demand and with the forms that belong on them."""

import json
from dataclasses import asdict
from datetime import date
from io import BytesIO

from flask import Blueprint, Response, abort, g, request, send_file
from flask.typing import ResponseReturnValue

from flavorwatch.errors import DamagedLedgerError
from flavorwatch.ledger.corrections import corrections_of
from flavorwatch.ledger.layout import safe_name
from flavorwatch.ledger.records import CalibrationRecord, RunRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.samples.sheet import Role
from flavorwatch.web.attention import topics
from flavorwatch.web.board import board_page
from flavorwatch.web.certificate import certificate, sample_record
from flavorwatch.web.compounds import across_page, compound_page
from flavorwatch.web.days import day_page, year_page
from flavorwatch.web.pdf import pdf_of
from flavorwatch.web.review.service import page, service, viewing
from flavorwatch.web.runs import run_page, scan_data
from flavorwatch.web.view import Context

routes = Blueprint("shared", __name__)

_NO_RUNS = "There are no runs of that time."


@routes.get("/index.html")
def board() -> str:
    """Show the bench board."""
    with viewing() as view:
        return page("board", **board_page(view))


@routes.get("/pulse.js")
def pulse() -> Response:
    """Tell an open page how far the ledger has come, and the board how the daemon is."""
    try:
        with viewing():
            revision = g.revision
    except DamagedLedgerError:
        revision = "gap"
    beat = service().ledger.heartbeat() if "daemon" in request.args else None
    news = {"revision": revision, "served": True, "heartbeat": beat and asdict(beat)}
    return Response(f"pulse({json.dumps(news)});", mimetype="text/javascript")


@routes.get("/attention.html")
def attention() -> str:
    """Show the board's full lists."""
    with viewing() as view:
        return page("attention", topics=topics(view))


@routes.get("/years/<int(min=1000, max=9000):number>.html")
def year(number: int) -> str:
    """Show a year's calendar."""
    with viewing() as view:
        return page("year", **(year_page(view, number) or abort(404, _NO_RUNS)))


@routes.get("/days/<int(min=1000, max=9000):year>-<int(max=12):month>-<int(max=31):number>.html")
def day(year: int, month: int, number: int) -> str:
    """Show a day's runs."""
    try:
        wanted = date(year, month, number)
    except ValueError:
        abort(404, _NO_RUNS)
    with viewing() as view:
        return page("day", **(day_page(view, wanted) or abort(404, _NO_RUNS)))


@routes.get("/runs/<_folder>/<run_id>.html")
def run(_folder: str, run_id: str) -> str:
    """Show a run, with the forms that relabel it and accept its components."""
    with viewing() as view:
        context = run_page(view, _known(view.state, run_id)) or {}
        context |= {"roles": list(Role)}
        return page("served_run", **context, **_for_forms(view.state, run_id))


@routes.get("/compound")
def compound() -> str:
    """Show a compound's evidence, with the forms that correct its peak and its curve."""
    with viewing() as view:
        run_id = _known(view.state, request.args["run"])
        context = compound_page(view, run_id, request.args["name"])
        points = _calibration_points(view.state, run_id, context["compound"])
        return page("served_compound", **context, **_for_forms(view.state, run_id), points=points)


@routes.get("/across")
def across() -> str:
    """Show a compound across a sequence."""
    with viewing() as view:
        run_id = _known(view.state, request.args["run"])
        return page("across", **across_page(view, run_id, request.args["name"]))


@routes.get("/scans/<run_id>")
def scans(run_id: str) -> ResponseReturnValue:
    """Answer a run's page with an ion's trace, or a time's spectrum."""
    mz, at_s = (request.args.get(name, type=float) for name in ("mz", "at_s"))
    with viewing() as view:
        return scan_data(view, _known(view.state, run_id), mz=mz, at_s=at_s)


@routes.get("/certificate")
def certificate_of_a_lot() -> str:
    """Show a lot's certificate."""
    with viewing() as view:
        entry = sample_record(view.state, request.args["id"])
        return certificate(service().renderer, view.state, entry, view.now)


@routes.get("/certificate-<any(a4, letter):paper>.pdf")
def certificate_to_send(paper: str) -> Response:
    """Give a lot's certificate as a file, for one of its customers if it has several."""
    customer, renderer = request.args.get("customer") or None, service().renderer
    with viewing() as view:
        entry = sample_record(view.state, request.args["id"])
        if len(entry.body.customers) > 1 and not customer:
            abort(400, "Each of this lot's customers has a certificate of its own. Choose one.")
        text = certificate(renderer, view.state, entry, view.now, alone=True, customer=customer)
    name = safe_name(f"{entry.key} {customer}" if customer else entry.key)
    file = BytesIO(pdf_of(text, paper))
    return send_file(file, as_attachment=True, download_name=f"certificate-{name}.pdf")


def _known(state: LedgerState, run_id: str) -> str:
    return run_id if state.has(RunRecord, run_id) else abort(404, "There is no such run.")


def _for_forms(state: LedgerState, run_id: str) -> Context:
    corrections = corrections_of(state, state.runs.exports(state.runs.get(run_id)))
    return {"version": service().ledger.version(run_id), "corrections": corrections}


def _calibration_points(state: LedgerState, run_id: str, compound: str) -> list[Context]:
    """Return the calibrants of the curve that a run is read from, and whether each is dropped."""
    record = state.find(CalibrationRecord, state.runs.get(run_id).calibration or "")
    return [
        {
            "run": state.runs.get(key),
            "version": (forms := _for_forms(state, key))["version"],
            "dropped": any(each.compound == compound for each in forms["corrections"].dropped),
        }
        for key in (record.run_ids if record else ())
    ]
