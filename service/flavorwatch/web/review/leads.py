"""From an unmet gate to its evidence: the runs and the compounds that its reason names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from flavorwatch.ledger.grounds import REACH
from flavorwatch.ledger.outcomes import Gate, GateName
from flavorwatch.ledger.records import SampleRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.release.gates import runs_of
from flavorwatch.web.review.links import LINKS

# These are about the lot as a whole, and its own page has all that there is to see.
_OF_NO_RUN = GateName.HOLD, GateName.SIGN_OFF, GateName.LEDGER
_MOST = 12


@dataclass(frozen=True)
class Lead:
    """A link to evidence."""

    words: str
    address: str


def leads(state: LedgerState, sample_id: str, gate: Gate) -> list[Lead]:
    """Return the evidence for a gate. If its reason names no run, that lies in the lot's own."""
    if gate.name in _OF_NO_RUN:
        return []
    own = runs_of(state, sample_id)
    near = {each.source.file_name: each for run in own for each in _around(state, run, gate.reason)}
    # What the screen found is on the run's page, whichever compounds its reason mentions.
    text = "" if gate.name is GateName.SCREEN else _spelt_out(state, sample_id, gate.reason)
    found = []
    for run in [near[name] for name in _named(near, gate.reason)] or own[::-1]:
        file = run.source.file_name
        sought = state.method(run.method).compounds if run.method and run.was_read else ()
        compounds = _named((each.name for each in sought), text)
        found += [Lead(f"{name} in {file}", LINKS.compound(run.run_id, name)) for name in compounds]
        found.append(Lead(file, LINKS.run(run.run_id)))
    return found[:_MOST]


def _spelt_out(state: LedgerState, sample_id: str, reason: str) -> str:
    """Add to a reason the compounds of each sum or ratio that it names."""
    contents = state.get(SampleRecord, sample_id).contents
    formulas = {each.compound: each.formula for each in contents if each.formula}
    return " ".join([reason, *(formulas[name] for name in _named(formulas, reason))])


def _around(state: LedgerState, run: RunSummary, reason: str) -> list[RunSummary]:
    """Return the runs that may speak for a run and be named in a reason, the nearest last."""
    at = run.place.at
    named = "at BETWEEN ? AND ? AND instr(?, file_name) ORDER BY abs(at - ?) DESC"
    return state.runs.where(named, at - REACH, at + REACH, reason, at)


def _named(names: Iterable[str], text: str) -> list[str]:
    """Return the names that stand in a text, in its order. The longest of any that overlap wins."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found = re.findall(rf"(?<![\w-])(?:{choices})(?![\w-])", text) if choices else []
    return list(dict.fromkeys(found))
