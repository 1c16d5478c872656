"""A person's corrections to the peaks of one injection, checked before they are recorded."""

from dataclasses import replace

from flavorwatch.analysis.by_hand import integrate_between, marked_absent
from flavorwatch.chromatography.survey import survey_run
from flavorwatch.errors import UserError
from flavorwatch.ledger.corrections import corrections_of
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import CorrectionRecord, RunRecord, SignalRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.corrections import DroppedPoint, Integration, ion_of, with_integrations
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.known import known_amounts
from flavorwatch.method.overlaps import rival_of
from flavorwatch.processing.change import Change
from flavorwatch.processing.comparison import Difference
from flavorwatch.processing.explaining import scans_of
from flavorwatch.processing.lookup import one_run
from flavorwatch.samples.sheet import Role
from flavorwatch.tables.text import suggestion


def integrate(
    change: Change, layout: Layout, name: str, wanted: str, limits_s: tuple[float, float] | None
) -> list[Difference]:
    """Integrate a compound between two times, or with none mark it absent."""
    state, author = change.state, change.author
    run, method, compound = _subject(state, name, wanted)
    analysis = state.get(SignalRecord, run.run_id).analysis
    automatic = next(each for each in analysis.signals if each.compound == compound.name)
    if limits_s is None:
        signal = marked_absent(automatic)
    else:
        survey = survey_run(scans_of(layout, state, run.run_id))
        signal = integrate_between(survey, method, compound, limits_s)
    signal = replace(signal, expected_s=automatic.expected_s, integrated_by=author.who)
    made = corrections_of(state, state.runs.exports(run)).integrations
    if rival := rival_of(method, signal, with_integrations(method, analysis.signals, made)):
        raise UserError(
            f"{rival.compound} has the peak at {rival.rt_s:.1f} s, on the same ions, so it would "
            f"be counted twice. Keep the limits clear of it, or first integrate {rival.compound} "
            "between other limits or mark it absent."
        )
    return _put_integration(
        change, run, compound, Integration(signal, ion_of(method, compound), author.why)
    )


def undo_integration(change: Change, name: str, wanted: str) -> list[Difference]:
    """Give a compound its automatic integration again."""
    run, _, compound = _subject(change.state, name, wanted)
    return _put_integration(change, run, compound, None)


def drop_point(change: Change, name: str, wanted: str, *, restore: bool) -> None:
    """Leave a calibrant out of one compound's curve, or put it back."""
    state, author = change.state, change.author
    run, method, compound = _subject(state, name, wanted)
    old = corrections_of(state, state.runs.exports(run))
    others = tuple(each for each in old.dropped if method.find(each.compound) is not compound)
    if restore and others == old.dropped:
        raise UserError(f"Nobody has dropped {name} from the curve of {compound.name}.")
    is_point = run.role is Role.CALIBRATION and known_amounts(method, run.values).get(compound.name)
    if not (restore or is_point):
        raise UserError(
            f"{name} is no point on the curve of {compound.name}. Name a calibrant that holds it."
        )
    new = () if restore else (DroppedPoint(compound.name, author.who, author.why),)
    _put(change, run, replace(old, dropped=(*others, *new)))


def _subject(state: LedgerState, name: str, wanted: str) -> tuple[RunSummary, Method, Compound]:
    run = state.runs.exports(one_run(state, name))[0]
    if not (run.signal and run.method):
        raise UserError(
            f"{name} has no method of its own, and so no compounds. Process it with one or, if "
            "you have several, name it with `flavorwatch amend --set method=NAME`."
        )
    method = state.method(run.method)
    if (compound := method.find(wanted)) is None:
        hint = suggestion(wanted, (each.name for each in method.compounds))
        raise UserError(f"{wanted!r} is not a compound of the method {method.name!r}. {hint}")
    return run, method, compound


def _put_integration(
    change: Change, run: RunSummary, compound: Compound, new: Integration | None
) -> list[Difference]:
    """Record an integration in place of any other, and return how the compound's area changes."""
    state = change.state
    method, old = state.method(str(run.method)), corrections_of(state, state.runs.exports(run))
    others = tuple(e for e in old.integrations if method.find(e.signal.compound) is not compound)
    if new is None and others == old.integrations:
        raise UserError(f"Nobody has integrated {compound.name} in that run, so it is automatic.")
    before = _area(state, run, compound)
    _put(change, run, replace(old, integrations=(*others, *filter(None, [new]))))
    change.settle_runs()
    what = f"area of {compound.name} in {run.source.file_name}"
    return [Difference(run.sample_id, what, before, _area(state, run, compound))]


def _area(state: LedgerState, run: RunSummary, compound: Compound) -> float | str:
    results = state.get(RunRecord, run.run_id).compounds
    result = next(each for each in results if each.compound == compound.name)
    return result.area or result.status


def _put(change: Change, run: RunSummary, corrections: CorrectionRecord) -> None:
    for each in change.state.runs.exports(run):
        change.put(each.run_id, corrections)
    change.relabel([run.run_id])
