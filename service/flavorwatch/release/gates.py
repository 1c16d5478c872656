"""A sample's checklist. It may ship when every gate is met, and for no other reason."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from flavorwatch.digests import digest
from flavorwatch.flags import faults
from flavorwatch.ledger.encoding import digest_of
from flavorwatch.ledger.outcomes import Gate, GateName, Release, SampleFlag, Verdict
from flavorwatch.ledger.records import (
    AdoptionRecord,
    AmendmentRecord,
    MethodRecord,
    RunRecord,
    SampleRecord,
)
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.definition import Method, Specification
from flavorwatch.method.preparation import preparation_of
from flavorwatch.release.blanks import compounds_in, neighbouring_blanks
from flavorwatch.release.bracket import Bracket
from flavorwatch.release.carryover import contaminants
from flavorwatch.release.checks import awaits_paperwork
from flavorwatch.release.decisions import decided
from flavorwatch.release.objections import Objection, weakest
from flavorwatch.release.requirements import requirements_of
from flavorwatch.release.results import with_results
from flavorwatch.release.screen import Screening, unnamed_in
from flavorwatch.release.sign_off import signed
from flavorwatch.release.specifications import met_in_words
from flavorwatch.release.unassigned import unassigned_standards
from flavorwatch.release.worklist import Worklist
from flavorwatch.samples.columns import merge_values
from flavorwatch.samples.keys import file_key, file_stem
from flavorwatch.samples.sheet import Role
from flavorwatch.wording import sentence

_DEFAULT_TOLERANCE_PERCENT: float = Method.model_fields["replicate_tolerance_percent"].default
LOT_COLUMN = re.compile(r"(lot|batch)(\W*(id|no\.?|number))?", re.IGNORECASE)
_MET = {
    GateName.IDENTITY: "We know which vial it is, and how it was prepared.",
    GateName.COMPLETE: "All that the sheets list for it has been run.",
    GateName.SOUND: "Its runs are sound.",
    GateName.HOLD: "Nobody holds it.",
    GateName.SIGN_OFF: "",
    GateName.LEDGER: "The ledger is whole.",
}
_NO_METHOD = Objection(GateName.SPECIFICATION, "Its limits come with its method.", Release.RELEASED)
_MOST_REASONS = 6


def runs_of(state: LedgerState, sample_id: str) -> list[RunSummary]:
    """Return a sample's injections, oldest first. A refused file is one only if a sheet says so."""
    return [
        run
        for run in state.runs.of_sample(sample_id)
        if (run.sample_id, run.role) == (sample_id, Role.SAMPLE)
        and (run.counts or (run.is_refused and run.listed and not run.excluded))
    ]


def judge(state: LedgerState, sample_id: str, earlier: SampleRecord | None) -> SampleRecord:
    """Return a sample's state and results.

    It must meet the specifications of its runs' method, and also those that the method has now.
    A sample that may already ship is not called back by limits that were tightened later.
    """
    if not (runs := runs_of(state, sample_id)):
        former = (earlier.run_ids or earlier.former_run_ids) if earlier else ()
        return SampleRecord(None, former_run_ids=former)
    own = {run.method for run in runs if run.method}
    is_kept = earlier and all(state.has(MethodRecord, each) for each in earlier.limits_from)
    if earlier and earlier.may_ship and is_kept and own <= set(earlier.limits_from):
        sample = _judge(state, runs, earlier.limits_from, earlier)
        if sample.may_ship and _consignment(sample) == _consignment(earlier):
            return sample
    names = sorted({run.method_name for run in runs if run.method_name})
    adopted = filter(None, (state.find(AdoptionRecord, name) for name in names))
    versions = sorted(own | {each.method for each in adopted if each.method})
    sample = _judge(state, runs, versions, earlier)
    for name in () if sample.may_ship else names:
        state.grounds.note(f"specifications {name}")
    return sample


def _consignment(sample: SampleRecord) -> tuple[object, ...]:
    return sample.run_ids, sample.product, sample.customers


def _judge(
    state: LedgerState,
    runs: Sequence[RunSummary],
    versions: Sequence[str],
    earlier: SampleRecord | None,
) -> SampleRecord:
    records = {run.run_id: state.get(RunRecord, run.run_id) for run in runs}
    sound = [run for run in runs if run.was_read and not faults(records[run.run_id].findings)]
    requirements = requirements_of(
        [state.method(version) for version in versions], [run.values for run in runs]
    )
    brackets = {run.run_id: Bracket(state, run) for run in sound}
    against = {
        run.run_id: _against_run(
            state, run, records[run.run_id], brackets[run.run_id], requirements.on_compounds
        )
        for run in sound
    }

    def fails(run: RunSummary) -> bool:
        record, alone = records[run.run_id], SampleRecord(None, simulated=run.source.simulated)
        unnamed = unnamed_in(state, [run])
        judged, _ = with_results(alone, [record], requirements, 0, last=record, unnamed=unnamed)
        return judged.specification is Verdict.FAIL

    counted = _replicates(sound, against, fails)
    replicates, last = [records[run.run_id] for run in counted], (counted or runs)[-1]
    method = state.method(last.method) if last.method else None
    sample, of_results = with_results(
        SampleRecord(
            None,
            acquired_at=last.at,
            run_ids=tuple(run.run_id for run in counted),
            values=merge_values(run.values for run in counted or [last]),
            simulated=any(run.source.simulated for run in runs),
            limits_from=tuple(versions),
        ),
        replicates,
        requirements,
        method.replicate_tolerance_percent if method else _DEFAULT_TOLERANCE_PERCENT,
        last=records[last.run_id],
        unnamed=unnamed_in(state, counted),
    )
    screening = Screening(state, sound or runs, counted or runs, requirements)
    objections = [
        *_unsound(runs, sound, records),
        *_other_lots(counted),
        *_other_spellings(state, last.sample_id),
        *Worklist(state).missing_replicates(last.sample_id, runs),
        *(each for run in counted for each in against[run.run_id]),
        *(of_results if versions or not last.wait else [_NO_METHOD]),
        *screening.objections(),
    ]
    qcs = dict.fromkeys(qc.title for run in counted for qc in brackets[run.run_id].vouching)
    passed = f"The QCs after it passed: {', '.join(qcs)}."
    sample = _with_gates(sample, objections, passed, screening.met_in_words())
    flags = [[result.flags for result in run.compounds] for run in replicates]
    seen = SampleRecord(
        None,
        results=sample.results,
        contents=sample.contents,
        conformities=sample.conformities,
        product=sample.product,
        shipments=sample.shipments,
        gates=tuple(gate for gate in sample.gates if not gate.met),
    )
    sample = decided(state, last.sample_id, replace(sample, basis=digest(digest_of(seen), flags)))
    return screening.remarked(signed(state, last.sample_id, sample, earlier))


def _with_gates(
    sample: SampleRecord, objections: list[Objection], passed: str, screened: str
) -> SampleRecord:
    met = _MET | {GateName.QC: passed, GateName.SPECIFICATION: met_in_words(sample.conformities)}
    met[GateName.SCREEN] = screened
    gates = []
    for name in GateName:
        gravest = sorted(objections, key=lambda each: each.release is not Release.HELD)
        reasons = list(dict.fromkeys(each.reason for each in gravest if each.gate is name))
        more = [f"And {len(reasons) - _MOST_REASONS} more."] * (len(reasons) > _MOST_REASONS)
        said = (*map(sentence, reasons[:_MOST_REASONS]), *more)
        several = said if len(said) > 1 else ()
        gates.append(Gate(name, not said, " ".join(said) or met[name], reasons=several))
    flags = tuple(dict.fromkeys(each.flag.value for each in objections if each.flag))
    return replace(sample, release=weakest(objections), flags=flags, gates=tuple(gates))


def _replicates(
    sound: Sequence[RunSummary],
    against: Mapping[str, list[Objection]],
    fails: Callable[[RunSummary], bool],
) -> list[RunSummary]:
    """Choose the runs that count.

    A held run gives way to a later one that is not held. One that its QCs or its own flags keep
    back gives way to a later one with nothing against it, unless it `fails` a specification.
    """
    chosen: list[RunSummary] = []
    for run in reversed(sound):
        later = [against[each.run_id] for each in chosen if each.method_name == run.method_name]
        gates = {each.gate for each in against[run.run_id]}
        if weakest(against[run.run_id]) is Release.HELD:
            gives_way = any(weakest(each) is not Release.HELD for each in later)
        else:
            is_spoilt = bool(gates) and gates <= {GateName.QC, GateName.SOUND}
            gives_way = is_spoilt and not all(later) and not fails(run)
        if not gives_way:
            chosen.insert(0, run)
    return chosen


def _against_run(
    state: LedgerState,
    run: RunSummary,
    record: RunRecord,
    bracket: Bracket,
    specifications: Sequence[Specification],
) -> list[Objection]:
    worklist = Worklist(state)
    return [
        *_unidentified(state, run, bracket),
        *bracket.objections(specifications),
        *(worklist.missing_blanks(bracket.row, run) if bracket.row else ()),
        *worklist.missing_calibrants(bracket.row, run),
        *worklist.inherited(run),
        *unassigned_standards(state, run, bracket.vouching),
        *_contamination(state, run, record),
        *bracket.standard_objections(record),
        *_strong_standard(record),
    ]


def _unidentified(state: LedgerState, run: RunSummary, bracket: Bracket) -> Iterator[Objection]:
    try:
        preparation_of(run.values)
    except ValueError as error:
        yield Objection(GateName.IDENTITY, f"Its preparation cannot be read: {error}")
    exports = state.runs.exports(run) if bracket.vouching and not run.listed else []
    amendments = (state.find(AmendmentRecord, each.run_id) for each in exports)
    if not exports or any(each and each.sample_id for each in amendments):
        return
    span = (bracket.opening or [run])[-1].place.at, bracket.vouching[-1].place.at
    if not (other := state.runs.first_listed(*span, list(Role))):
        return
    row = Worklist(state).row_of(bracket.vouching[-1])
    of_samples = state.runs.first_listed(*span, [Role.SAMPLE]) or (
        row and any(state.sheets.nearest(row, Role.SAMPLE, step) for step in (1, -1))
    )
    # A lab may list only its standards, and name its samples by a pattern.
    if of_samples or not (run.source.named and run.source.named.sample_id):
        yield Objection(
            GateName.IDENTITY,
            f"No sheet lists {run.source.file_name}, though one lists {other.source.file_name}. "
            "Add it to the sheet, or name its sample with `flavorwatch amend`.",
            # Where samples have rows, it may have missed its own, and with that its dilution.
            Release.PROVISIONAL if of_samples else Release.RELEASED,
        )


def _strong_standard(record: RunRecord) -> Iterator[Objection]:
    if any(AmountFlag.INTERNAL_STANDARD_STRONG in each.flags for each in record.compounds):
        reason = "Its internal standard is far above the calibrants'."
        yield Objection(
            GateName.SOUND, reason, Release.RELEASED, SampleFlag.INTERNAL_STANDARD_STRONG
        )


def _other_spellings(state: LedgerState, sample_id: str) -> Iterator[Objection]:
    state.grounds.note(f"id {sample_id.casefold()}")
    runs = [
        run for run in state.runs.of_sample(sample_id) if run.role is Role.SAMPLE and run.counts
    ]
    if any(run.listed and run.sample_id == sample_id for run in runs):
        # The bare name of a file that no sheet lists is no second spelling.
        runs = [run for run in runs if run.listed or run.sample_id != file_stem(run.source.path)]
    for other in sorted({run.sample_id for run in runs} - {sample_id}):
        reason = f"Another sample is called {other}. Spell the two alike, or tell them apart."
        yield Objection(GateName.IDENTITY, reason)


def _other_lots(runs: Sequence[RunSummary]) -> Iterator[Objection]:
    lots = [
        {text for name, text in run.values.items() if LOT_COLUMN.fullmatch(name)} for run in runs
    ]
    stated = [each for each in lots if each]
    if any(not (one <= other or other <= one) for one in stated for other in stated):
        named = " and ".join(sorted(set().union(*stated)))
        reason = f"Its runs are of different lots, {named}. Give each lot a sample_id of its own."
        yield Objection(GateName.IDENTITY, reason)


def _unsound(
    runs: Sequence[RunSummary], sound: Sequence[RunSummary], records: Mapping[str, RunRecord]
) -> Iterator[Objection]:
    """Object to a failed run if the sample has no other, or if a sheet lists it as a replicate."""
    good, replaced = {run.run_id for run in sound}, {file_key(run.source.path) for run in sound}
    for run in runs:
        record, name = records[run.run_id], run.source.file_name
        cause = run.source.reason or " ".join(each.detail for each in faults(record.findings))
        if run.doubt:
            yield Objection(
                GateName.IDENTITY, f"{name} cannot be used yet: {run.doubt}", Release.HELD
            )
        elif not sound:
            what = "cannot be used yet" if awaits_paperwork(record) else "failed, so inject again"
            yield Objection(GateName.SOUND, f"{name} {what}: {cause}", Release.HELD)
        elif (
            run.was_read
            and run.listed
            and run.run_id not in good
            and file_key(run.source.path) not in replaced
        ):
            reason = f"Replicate {name} is unsound: {cause} Exclude it, and the others will do."
            yield Objection(GateName.COMPLETE, reason)
    if not sound:
        yield Objection(GateName.QC, "It has no sound run for a QC to check.")
        if all(run.doubt for run in runs):
            yield Objection(GateName.SOUND, "It has no run that can be used.")


def _contamination(state: LedgerState, run: RunSummary, record: RunRecord) -> Iterator[Objection]:
    for blank in neighbouring_blanks(state, run) if run.method else ():
        found = compounds_in(state, blank, run)
        if percents := contaminants(state.method(str(run.method)), found, record.compounds):
            worst = max(percents, key=percents.__getitem__)
            more = f", and {len(percents) - 1} more" if len(percents) > 1 else ""
            yield Objection(
                GateName.SOUND,
                f"Blank {blank.title} is dirty: it holds {worst} at {percents[worst]:.0f}% of "
                f"this run's level{more}.",
                Release.HELD,
            )
