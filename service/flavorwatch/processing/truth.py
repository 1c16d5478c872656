"""Checking the models against the true values that arrive on sample sheets.

A sample's pairs follow from its own record, and a model's agreement from its latest pairs by time
of acquisition. So neither depends on the order of arrival, or costs more in a larger ledger.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from flavorwatch.errors import UserError
from flavorwatch.ledger.outcomes import Pair, Result
from flavorwatch.ledger.records import AgreementRecord, RunRecord, SampleRecord, TruthRecord
from flavorwatch.ledger.state import Author, LedgerState
from flavorwatch.processing.kept_bundles import KeptBundles
from flavorwatch.release.decisions import injections_of
from flavorwatch.samples.sheet import Role
from flavorwatch.scoring.agreement import WINDOW, agreement
from flavorwatch.scoring.prediction import Prediction, PredictionStatus
from flavorwatch.scoring.readings import sheet_value
from flavorwatch.tables.numbers import is_missing, parse_number

# A model is in use while it has scored one of this many of the latest runs of samples.
RECENT_RUNS = 100


def check_models(
    state: LedgerState, bundles: KeptBundles, sample_ids: Iterable[str], author: Author
) -> None:
    """Stage the pairs of some samples that were just judged, and the agreements that change."""
    subjects: set[str] = set()
    for sample_id in sample_ids:
        earlier = state.find(TruthRecord, sample_id) or TruthRecord()
        if (truth := _truth(state, bundles, sample_id)) != earlier:
            state.stage(sample_id, truth, author)
        subjects |= {pair.subject for pair in (*earlier.pairs, *truth.pairs)}
    if not subjects and not state.rows("SELECT 1 FROM agreements LIMIT 1"):
        return
    in_use = {each for run in state.runs.latest(Role.SAMPLE, RECENT_RUNS) for each in run.models}
    for subject in sorted(subjects | _taken_up_or_retired(state, in_use)):
        before = state.find(AgreementRecord, subject)
        if (now := _agreement(state, subject, in_use, before)) and now != before:
            state.stage(subject, now, author)


def latest_pairs(state: LedgerState, subject: str) -> dict[str, Pair]:
    """Return the pairs that a model version and target is judged on, by sample, oldest first."""
    latest = (
        "SELECT sample_id FROM pairs WHERE subject = ? ORDER BY at DESC, sample_id DESC LIMIT ?"
    )
    return {
        sample_id: pair
        for (sample_id,) in reversed(state.rows(latest, subject, WINDOW))
        for pair in state.get(TruthRecord, sample_id).pairs
        if pair.subject == subject
    }


def _agreement(
    state: LedgerState, subject: str, in_use: set[str], before: AgreementRecord | None
) -> AgreementRecord | None:
    pairs = latest_pairs(state, subject)
    figures = agreement((pair.prediction, pair.true) for pair in pairs.values())
    if not (named := next((pair.prediction for pair in pairs.values()), before)):
        return None
    return AgreementRecord(
        named.model,
        named.model_version,
        named.target,
        figures,
        tuple(pairs),
        simulated=any(pair.simulated for pair in pairs.values()),
        in_use=bool(pairs) and named.model_version in in_use,
    )


def _taken_up_or_retired(state: LedgerState, in_use: set[str]) -> set[str]:
    of_version = "SELECT subject FROM agreements WHERE model_version = ?"
    now = {subject for version in in_use for (subject,) in state.rows(of_version, version)}
    return now ^ {each for (each,) in state.rows("SELECT subject FROM agreements WHERE in_use")}


def _truth(state: LedgerState, bundles: KeptBundles, sample_id: str) -> TruthRecord:
    sample = state.find(SampleRecord, sample_id) or SampleRecord(None)
    pairs = tuple(
        pair
        for pair in _pairs(state, sample)
        if not _was_learnt(bundles, pair.prediction, injections_of(state, sample_id))
    )
    return TruthRecord(pairs, sample.acquired_at if pairs else None)


def _pairs(state: LedgerState, sample: SampleRecord) -> Iterator[Pair]:
    for result in sample.results:
        text = sheet_value(sample.values, result.target)
        if is_missing(text) or (result.value is None and result.label is None):
            continue
        pair = Pair(
            _combined(state, sample, result), simulated=sample.simulated or result.simulated
        )
        if result.label is not None:
            yield replace(pair, true_label=text)
        elif not math.isnan(true := _number(text)):
            yield replace(pair, true_value=true)


def _number(text: str) -> float:
    with suppress(ValueError):
        return parse_number(text)
    return math.nan


def _combined(state: LedgerState, sample: SampleRecord, result: Result) -> Prediction:
    """Return a result with the version that gave it, and each class that a replicate allows."""
    given = [
        each
        for run_id in sample.run_ids
        for each in state.get(RunRecord, run_id).predictions
        if (each.model, each.target) == (result.model, result.target)
        and each.status is PredictionStatus.OK
    ]
    version = given[-1].model_version
    plausible = {label for p in given if p.model_version == version for label in p.plausible_labels}
    return Prediction(
        *(result.model, version, result.target, PredictionStatus.OK, result.simulated),
        value=result.value,
        lower=result.lower,
        upper=result.upper,
        label=result.label,
        plausible_labels=tuple(sorted(plausible)),
        ranking_only=result.ranking_only,
    )


def _was_learnt(bundles: KeptBundles, prediction: Prediction, run_ids: Iterable[str]) -> bool:
    """Tell whether a model was given the true value of any of some runs."""
    # A damaged bundle is for `ledger verify` to report, and must not stop a hold or a repair.
    with suppress(UserError):
        learnt = bundles.get(prediction.model_version).manifest.learnt_from
        return not set(run_ids).isdisjoint(learnt.get(prediction.target, ()))
    return False
