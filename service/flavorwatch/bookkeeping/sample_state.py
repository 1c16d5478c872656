"""A sample's state and results, from its runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from flavorwatch.bookkeeping.assessment import awaits_paperwork
from flavorwatch.bookkeeping.digests import digest
from flavorwatch.bookkeeping.labels import merge_values
from flavorwatch.bookkeeping.release import Standing
from flavorwatch.flags import faults
from flavorwatch.ledger.records import DecisionRecord, RunRecord, RunStatus, SampleRecord
from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.definition import Method
from flavorwatch.method.preparation import preparation_of
from flavorwatch.method.results import CompoundResult
from flavorwatch.release.outcomes import (
    Conformity,
    Release,
    Result,
    SampleFlag,
    reservations,
    worst,
)
from flavorwatch.release.replicates import best_diluted, combine_compounds, combine_predictions
from flavorwatch.release.specifications import hides_a_failure, judge_compound, judge_prediction
from flavorwatch.samples.keys import file_key
from flavorwatch.scoring.prediction import Prediction

_DEFAULT_TOLERANCE_PERCENT: float = Method.model_fields["replicate_tolerance_percent"].default
_WEAKEST_FIRST = Release.HELD, Release.PROVISIONAL, Release.UNCHECKED, Release.RELEASED


def is_sound(run: RunRecord) -> bool:
    """Return whether a run was read and shows no fault of its own."""
    return run.source.status is RunStatus.PROCESSED and not faults(run.findings)


def sample_state(
    runs: Mapping[str, RunRecord],
    standings: Mapping[str, Standing],
    methods: Mapping[str, Method],
    decision: DecisionRecord | None,
) -> SampleRecord:
    """Combine a sample's runs, given oldest first, with the standings of the sound ones."""
    run_ids = _replicates(runs, standings)
    replicates = [runs[run_id] for run_id in run_ids]
    last = (replicates or list(runs.values()))[-1]
    if run_ids:
        weakest = min(
            map(standings.__getitem__, run_ids), key=lambda s: _WEAKEST_FIRST.index(s.release)
        )
    else:
        cause = last.source.reason or " ".join(each.detail for each in faults(last.findings))
        state = "cannot be used yet" if awaits_paperwork(last) else "failed, so inject again"
        weakest = Standing(Release.HELD, f"{last.source.file_name} {state}: {cause}")
    follows_failed_qc = any(standings[key].follows_failed_qc for key in run_ids)
    sample = SampleRecord(
        weakest.release,
        basis=digest(weakest.release, weakest.reason, run_ids),
        reason=weakest.reason,
        acquired_at=last.source.acquired_at,
        run_ids=tuple(run_ids),
        values=merge_values(run.values for run in replicates or [last]),
        simulated=any(run.source.simulated for run in runs.values()),
        flags=(SampleFlag.FOLLOWS_FAILED_QC.value,) * follows_failed_qc,
    )
    return _decided(_with_results(sample, replicates, last, methods), decision)


def _replicates(runs: Mapping[str, RunRecord], standings: Mapping[str, Standing]) -> list[str]:
    """Choose the runs that count.

    A failed run never does. A held one gives way to a later one under the same method that is not
    held. One injection that was exported twice counts once.
    """
    injections = {
        (file_key(runs[key].source.file_name), runs[key].source.acquired_at): key
        for key in standings
    }
    chosen: list[str] = []
    cleared: set[str | None] = set()
    for run_id in reversed(injections.values()):
        if standings[run_id].release is not Release.HELD:
            cleared.add(runs[run_id].method_name)
        elif runs[run_id].method_name in cleared:
            continue
        chosen.insert(0, run_id)
    return chosen


def _with_results(
    sample: SampleRecord,
    replicates: Sequence[RunRecord],
    last: RunRecord,
    methods: Mapping[str, Method],
) -> SampleRecord:
    method = methods.get(last.method or "")
    tolerance = method.replicate_tolerance_percent if method else _DEFAULT_TOLERANCE_PERCENT
    predictions: defaultdict[tuple[str, str], list[Prediction]] = defaultdict(list)
    for run in replicates or [last]:
        for prediction in run.predictions:
            predictions[prediction.model, prediction.target].append(prediction)
    compounds = _compounds(replicates)
    results = tuple(combine_predictions(each, tolerance) for each in predictions.values())
    contents = tuple(combine_compounds(each, tolerance) for each in compounds.values())
    # A model of simulated fruit cannot pass real fruit.
    trusted = [result for result in results if sample.simulated or not result.simulated]
    # The sample may have been run under several methods, each in its latest version.
    latest = {run.method_name: methods[run.method] for run in replicates or [last] if run.method}
    conformities = [c for each in latest.values() for c in _conformities(each, compounds, trusted)]
    straddles = any(
        hides_a_failure(specification, compounds.get(specification.compound, []))
        for each in latest.values()
        for specification in each.specifications
        if specification.compound
    )
    raised = {
        SampleFlag.REPLICATES_DISAGREE: straddles
        or any(each.disagree for each in results)
        or any(each.disagree for each in contents),
        SampleFlag.INTERNAL_STANDARD_STRONG: any(
            AmountFlag.INTERNAL_STANDARD_STRONG in result.flags
            for each in compounds.values()
            for result in each
        ),
    }
    return replace(
        sample,
        flags=(*sample.flags, *(flag.value for flag in raised if raised[flag])),
        specification=worst(each.verdict for each in conformities) if conformities else None,
        results=results,
        contents=contents,
        conformities=tuple(conformities),
    )


def _compounds(replicates: Sequence[RunRecord]) -> dict[str, list[CompoundResult]]:
    """Return the results that count for each compound."""
    results = defaultdict(list)
    for run in replicates:
        dilution = 1.0
        # A run whose preparation cannot be read has no amounts, and says why.
        with suppress(ValueError):
            dilution = preparation_of(run.values).dilution
        for result in run.compounds:
            results[result.compound].append((dilution, result))
    return {compound: best_diluted(each) for compound, each in results.items()}


def _conformities(
    method: Method, compounds: Mapping[str, list[CompoundResult]], results: Sequence[Result]
) -> list[Conformity]:
    conformities = []
    for specification in method.specifications:
        if specification.compound:
            replicates = compounds.get(specification.compound, [])
            conformities.append(judge_compound(specification, replicates))
        else:
            conformities += judge_prediction(specification, results)
    return conformities


def _decided(sample: SampleRecord, decision: DecisionRecord | None) -> SampleRecord:
    """Apply a person's hold, or their release if nothing has changed since they gave it."""
    accepted = False
    release = decision.release if decision else None
    if decision and release and (release is Release.HELD or decision.basis == sample.basis):
        reason = f"{release.capitalize()} by {decision.who}: {decision.reason}"
        sample, accepted = replace(sample, release=release, reason=reason), True
    if sample.release is not Release.RELEASED:
        return sample
    if unmet := reservations(sample.conformities, () if accepted else sample.flags):
        return replace(sample, reason=f"May not ship: {unmet} {sample.reason}")
    return replace(sample, may_ship=True)
