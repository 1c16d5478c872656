"""The blanks that speak for a sample: its method's own, and those that several methods share."""

from collections.abc import Sequence

from flavorwatch.ledger.choices import SharedReading
from flavorwatch.ledger.grounds import REACH
from flavorwatch.ledger.records import CalibrationRecord, RunRecord, SignalRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.amounts import quantify
from flavorwatch.method.calibration import Calibration
from flavorwatch.method.results import CompoundResult
from flavorwatch.release.calibrants import measured_alike
from flavorwatch.samples.sheet import Role

_NOT_BLANKS = [role for role in Role if role is not Role.BLANK]


def neighbouring_blanks(state: LedgerState, run: RunSummary) -> list[RunSummary]:
    """Return the blanks that can show a sample to be contaminated.

    They are the nearest on either side. A sample straight after a blank has no other run to
    carry over from, so the blank after it says nothing of it.
    """
    names = {run.method_name, None, *(state.method(each.method).name for each in run.choices)}
    earlier = _nearest_blank(state, run, -REACH)
    previous = earlier and state.runs.nearest(run.place, _NOT_BLANKS, -REACH, names)
    if earlier and not (previous and previous.place > earlier.place):
        return [earlier]
    return list(filter(None, (earlier, _nearest_blank(state, run, REACH))))


def compounds_in(
    state: LedgerState, blank: RunSummary, run: RunSummary
) -> Sequence[CompoundResult]:
    """Return what a blank holds, under the method of a run that it speaks for."""
    if not (run.method and (reading := _shared_with(state, blank, run))):
        return state.get(RunRecord, blank.run_id).compounds
    method, fitted = state.method(run.method), state.find(CalibrationRecord, run.calibration or "")
    alike = measured_alike(method, state.method(reading.method))
    signals = [each for each in reading.signals if each.compound in alike]
    calibration = Calibration(fitted.curves) if fitted else None
    return quantify(method, signals, calibration, blank.values)[0]


def _nearest_blank(state: LedgerState, run: RunSummary, reach: int) -> RunSummary | None:
    place, names = run.place, {run.method_name, None}
    while (left := run.place.at + reach - place.at) and (
        blank := state.runs.nearest(place, [Role.BLANK], left, names)
    ):
        if blank.method_name == run.method_name or _shared_with(state, blank, run):
            return blank
        place = blank.place
    return None


def _shared_with(state: LedgerState, blank: RunSummary, run: RunSummary) -> SharedReading | None:
    readings = state.get(SignalRecord, blank.run_id).shared if blank.choices else ()
    return next((e for e in readings if state.method(e.method).name == run.method_name), None)
