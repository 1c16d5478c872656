"""Logging in and out, and asking for a password again."""

import logging
import re
import time

from flask import Blueprint, abort, flash, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from limits import parse

from flavorwatch.errors import UserError
from flavorwatch.web.review.accounts import SHORTEST_PASSWORD, Account
from flavorwatch.web.review.guard import SHIFT
from flavorwatch.web.review.service import page, service

log = logging.getLogger(__name__)
routes = Blueprint("logins", __name__)

# One computer's guesses at one name, everyone's at one name, and one computer's at any names.
_AT_A_NAME_FROM_HERE, _AT_A_NAME = parse("5 per 5 minutes"), parse("100 per hour")
_FROM_HERE = parse("30 per 5 minutes")


@routes.before_app_request
def require_account() -> ResponseReturnValue | None:
    """Send whoever is not logged in to the login page, whatever was asked for."""
    account = service().accounts.find(session["name"]) if "name" in session else None
    if account and account.stamp == session["stamp"] and time.time() < session["until"]:
        g.account = account
    elif request.endpoint not in ("logins.log_in", "asset"):
        if request.method == "POST":
            flash("You were logged out, so nothing was changed.", "warn")
        asked = request.full_path.removesuffix("?") if request.method == "GET" else None
        return redirect(url_for("logins.log_in", back=asked), 303)
    return None


@routes.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    """Ask for a name and a password."""
    name, fault = request.form.get("name", "").strip(), None
    if request.method == "POST":
        try:
            _start_session(checked(name, request.form["password"]))
            return redirect(own_address(request.args.get("back")), 303)
        except UserError as error:
            fault = str(error)
    nobody = not service().accounts.all()
    return page("login", name=name, fault=fault, nobody=nobody), 401 if fault else 200


@routes.post("/logout")
def log_out() -> ResponseReturnValue:
    """End the account's sessions, so that no copy of a cookie outlives this."""
    service().accounts.end_sessions(g.account.name)
    session.clear()
    return redirect(url_for("logins.log_in"), 303)


@routes.route("/password", methods=["GET", "POST"])
def change_password() -> ResponseReturnValue:
    """Let people choose a password that the administrator does not know."""
    fault, form = None, request.form
    if request.method == "POST":
        try:
            name = checked(g.account.name, form["password"]).name
            if form["new"] != form["again"]:
                raise UserError("The two new passwords differ. Type them again.")
            service().accounts.set_password(name, form["new"])
            _start_session(checked(name, form["new"]))
            flash("Your password is changed.", "good")
            return redirect("/", 303)
        except UserError as error:
            fault = str(error)
    return page("password", fault=fault, shortest=SHORTEST_PASSWORD), 400 if fault else 200


def checked(name: str, password: str) -> Account:
    """Return the account whose password this is. A try counts before it is looked at."""
    tries, key, here = service().tries, name.casefold()[:100], str(request.remote_addr)
    if not (
        tries.test(_FROM_HERE, here)
        and tries.hit(_AT_A_NAME_FROM_HERE, key, here)
        and tries.hit(_AT_A_NAME, key)
    ):
        abort(429, "There were too many wrong passwords. Wait five minutes, and try again.")
    if not (found := service().accounts.check(name, password)):
        tries.hit(_FROM_HERE, here)
        log.warning("A wrong name or password came from %s.", here)
        raise UserError("The name or the password is wrong.")
    tries.clear(_AT_A_NAME_FROM_HERE, key, here)
    tries.clear(_AT_A_NAME, key)
    return found


def own_address(address: str | None) -> str:
    """Return an address to go back to, if it is one of these pages, and otherwise the queue's."""
    return address if address and re.fullmatch(r"/(?!/)[^\\\x00-\x1f\x7f]*", address) else "/"


def _start_session(found: Account) -> None:
    session.clear()
    session.update(name=found.name, stamp=found.stamp, until=time.time() + SHIFT.total_seconds())
    log.info("%s logged in from %s.", found.name, request.remote_addr)
