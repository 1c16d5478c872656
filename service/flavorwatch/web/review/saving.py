"""Every change takes two steps: it is shown with all that would follow, and only then saved."""

from contextlib import ExitStack

from flask import Blueprint, abort, flash, g, redirect, request
from flask.typing import ResponseReturnValue

from flavorwatch.digests import digest
from flavorwatch.errors import UserError
from flavorwatch.interface.changes import Outcome
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.web.review.corrections import CORRECTIONS, Correction, subjects
from flavorwatch.web.review.logins import checked, own_address
from flavorwatch.web.review.service import page, service
from flavorwatch.wording import listing

routes = Blueprint("saving", __name__)

_OF_THE_SECOND_STEP = "csrf_token", "shown", "reason", "password"
_NO_REASON_YET = "(your reason)"
_STATES = "release", "may ship", "specification"
_MOST_ROWS = 200


@routes.post("/change/<kind>")
def change(kind: str) -> ResponseReturnValue:
    """Show what a change would do. Save it if just that was `shown`, and all else is in order."""
    correction, form = CORRECTIONS.get(kind) or abort(404), request.form
    if not g.account.may(correction.role):
        abort(403, f"This needs the role {correction.role}, and yours is {g.account.role}.")
    is_second_step = "shown" in form
    fault = _lacking(correction) if is_second_step else None
    with service().opened(g.account.name) as ledger, ExitStack() as conditions:
        for name, version in subjects(form).items():
            conditions.enter_context(ledger.unless_changed(name, version))
        words, call = correction.read(ledger, form)
        with ledger.rehearsal():
            outcome = call(reason=_NO_REASON_YET)
        shown = digest(words, outcome.differences, outcome.samples)
        if is_second_step and form["shown"] != shown:
            fault = "The ledger has moved on, and this would now do something else. Look again."
        if is_second_step and not fault:
            _announce(words, call(reason=form["reason"]))
            return redirect(own_address(form.get("back")), 303)
        with ledger.current() as state:
            lots = {name: lot for name in subjects(form) if (lot := state.find(SampleRecord, name))}
    moved = {each.sample_id for each in outcome.differences if each.what in _STATES} | set(lots)
    answer = page(
        "confirm",
        words=words,
        outcome=outcome,
        lots=lots,
        standing=[(name, why) for name, (_, why) in outcome.samples.items() if name in moved],
        most=_MOST_ROWS,
        shipping=_shipping(outcome),
        signs=correction.signs,
        fields=[each for each in form.items(multi=True) if each[0] not in _OF_THE_SECOND_STEP],
        shown=shown,
        reason=form.get("reason", "reviewed" if kind == "sign" else ""),
        back=own_address(form.get("back")),
        fault=fault,
    )
    return answer, 400 if fault else 200


def _lacking(correction: Correction) -> str | None:
    if not request.form["reason"].strip():
        return "Give a reason, since the history keeps it."
    if correction.signs:
        try:
            checked(g.account.name, request.form.get("password", ""))
        except UserError:
            return "The password is wrong, so nothing was signed."
    return None


def _shipping(outcome: Outcome) -> dict[str, list[str]]:
    """Return the lots that come to ship, under `yes`, and those that cease to, under `no`."""
    changed = [each for each in outcome.differences if each.what == "may ship"]
    return {word: [e.sample_id for e in changed if e.would_be == word] for word in ("yes", "no")}


def _announce(words: str, outcome: Outcome) -> None:
    # It travels in a cookie, which has little room.
    lots, most = _shipping(outcome), 300
    flash(f"Saved: {words:.{most}}.", "good")
    if lots["yes"]:
        flash(f"May now ship: {listing(lots['yes']):.{most}}.", "good")
    if lots["no"]:
        flash(f"May no longer ship: {listing(lots['no']):.{most}}.", "warn")
