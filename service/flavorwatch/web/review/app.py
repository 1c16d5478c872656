"""The review pages as one WSGI application."""

import logging
from pathlib import Path

from flask import Flask, Response, abort, request, send_file
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException

from flavorwatch.errors import ChangedError, DamagedLedgerError, UserError
from flavorwatch.web.rendering import STATIC
from flavorwatch.web.review import finding, logins, lots, saving, shared, trends
from flavorwatch.web.review.address import Address
from flavorwatch.web.review.guard import guard
from flavorwatch.web.review.logins import own_address
from flavorwatch.web.review.service import HERE, Service, page
from flavorwatch.web.site import plotly_file

log = logging.getLogger(__name__)


def create_app(folder: Path | None, config: Path | None, address: Address) -> Flask:
    """Return the application for a ledger."""
    app = Flask(__name__, static_folder=None)
    app.extensions["flavorwatch"] = Service(folder, config)
    guard(app, address)
    for part in logins, lots, shared, saving, finding, trends:
        app.register_blueprint(part.routes)
    assets = {p.name: p for p in (*STATIC.iterdir(), *(HERE / "static").iterdir(), plotly_file())}

    @app.get("/static/<name>")
    def asset(name: str) -> Response:
        return send_file(assets.get(name) or abort(404))

    for kind in HTTPException, UserError, OSError:
        app.register_error_handler(kind, _refusal)
    return app


def _refusal(error: Exception) -> ResponseReturnValue:
    match error:
        case CSRFError():
            status, words = 403, "This form is too old, or is not ours, so nothing was changed."
        case HTTPException():
            status, words = error.code or 500, str(error.description)
        case ChangedError():
            status, words = 409, str(error)
        case DamagedLedgerError() | OSError():
            log.error("%s", error)
            status, words = 503, str(error)
        case _:
            status, words = 400, str(error)
    back = own_address(request.form.get("back") if status != 413 else None)
    return page("refusal", words=words, back=back), status
