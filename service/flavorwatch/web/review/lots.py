"""The review queue, and one lot with all that it takes to decide on it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from flavorwatch.ledger.outcomes import Gate, GateName
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.ledger.review_queue import Need, need_of
from flavorwatch.ledger.state import LedgerState
from flavorwatch.web.badges import Badge, sample_badge
from flavorwatch.web.review.leads import leads
from flavorwatch.web.review.links import LINKS
from flavorwatch.web.review.service import page, service, viewing
from flavorwatch.web.sequence import line_of

routes = Blueprint("lots", __name__)

_ON_THE_FRONT, _ON_A_PAGE, _MOST_COUNTED = 25, 100, 999
_NOT_FOR_A_RELEASE = {GateName.SPECIFICATION, GateName.SIGN_OFF, GateName.LEDGER}


@dataclass(frozen=True)
class Lot:
    """A sample as it was shown. A change to it is refused unless it is still at this `version`."""

    name: str
    sample: SampleRecord
    badge: Badge
    version: str

    @property
    def is_releasable(self) -> bool:
        """Whether a person's release would override anything."""
        unmet = {gate.name for gate in self.sample.gates if not gate.met}
        return bool(self.sample.run_ids and unmet - _NOT_FOR_A_RELEASE)


@dataclass(frozen=True)
class Section:
    """Some of the lots with one need. `rest` is where those that are not shown begin."""

    need: Need
    count: str
    lots: list[Lot]
    rest: int | None

    @cached_property
    def common(self) -> set[Gate]:
        """The gates that most of several lots have word for word, and so tell none apart."""
        counts = Counter(gate for lot in self.lots for gate in lot.sample.gates)
        return {gate for gate, count in counts.items() if count > max(len(self.lots) / 2, 2)}


@routes.get("/")
def queue() -> str:
    """List the lots that may not ship."""
    with viewing() as view:
        state = view.state
        sections = [_section(state, need, _ON_THE_FRONT, 0) for need in Need]
        return page("queue", sections=sections, whole=True, refused=state.runs.refused(most=5))


@routes.get("/queue/<any(decision, signature, run, nothing):need>")
def more(need: str) -> str:
    """List more of the lots with one need."""
    skipped = min(max(request.args.get("from", 0, int), 0), 10**9)
    with viewing() as view:
        state = view.state
        section = _section(state, Need(need), _ON_A_PAGE, skipped)
        return page("queue", sections=[section], whole=False, refused=[])


@routes.get("/lot")
def lot() -> str:
    """Show a lot's gates, results and injections."""
    with viewing() as view:
        state = view.state
        shown = _lot(state, request.args["id"])
        runs = [run for run in state.runs.of_sample(shown.name) if run.sample_id == shown.name]
        unmet = [gate for gate in shown.sample.gates if not gate.met or gate.overridden]
        return page(
            "lot",
            lot=shown,
            need=need_of(shown.sample),
            leads={gate.name: leads(state, shown.name, gate) for gate in unmet},
            lines=[line_of(state, run.run_id) for run in runs],
            following=state.queue.after(shown.name),
        )


@routes.get("/why")
def why() -> ResponseReturnValue:
    """Go to the first evidence for one of a lot's gates."""
    with viewing() as view:
        state = view.state
        shown = _lot(state, request.args["id"])
        gates = (gate for gate in shown.sample.gates if gate.name == request.args["gate"])
        found = [lead.address for gate in gates for lead in leads(state, shown.name, gate)]
    return redirect(next(iter(found), LINKS.sample(shown.name)))


def _section(state: LedgerState, need: Need, most: int, skipped: int) -> Section:
    count = len(state.queue.lots(need, _MOST_COUNTED + 1))
    names = state.queue.lots(need, most + 1, skipped)
    return Section(
        need,
        f"{_MOST_COUNTED}+" if count > _MOST_COUNTED else str(count),
        [_lot(state, name) for name in names[:most]],
        skipped + most if len(names) > most else None,
    )


def _lot(state: LedgerState, name: str) -> Lot:
    if (sample := state.find(SampleRecord, name)) is None:
        abort(404, f"There is no lot {name!r}. Search for any part of its name.")
    version = service().ledger.version(name) if sample.release else ""
    return Lot(name, sample, sample_badge(sample), version)
