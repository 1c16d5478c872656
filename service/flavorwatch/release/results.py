"""A sample's numbers, from the runs that count, and how they stand against its specifications."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from flavorwatch.ledger.outcomes import GateName, Release, SampleFlag, Verdict, worst
from flavorwatch.ledger.records import RunRecord, SampleRecord
from flavorwatch.method.definition import Specification
from flavorwatch.method.preparation import preparation_of
from flavorwatch.method.results import CompoundResult
from flavorwatch.release.objections import Objection
from flavorwatch.release.replicates import (
    belies_dilution,
    best_diluted,
    combine_compounds,
    combine_predictions,
)
from flavorwatch.release.specifications import in_words, judge_compound, judge_predictions
from flavorwatch.scoring.prediction import Prediction
from flavorwatch.wording import listing

_NO_SPECIFICATION = (
    "No specification applies to it. Add a [[specification]] to the method, and reprocess."
)


def with_results(
    sample: SampleRecord,
    replicates: Sequence[RunRecord],
    specifications: Sequence[Specification],
    tolerance_percent: float,
    *,
    last: RunRecord,
) -> tuple[SampleRecord, list[Objection]]:
    """Return a sample with its numbers, and what they hold against it.

    With no replicates, the `last` run says why each prediction is withheld.
    """
    predictions: defaultdict[tuple[str, str], list[Prediction]] = defaultdict(list)
    for prediction in (each for run in replicates or [last] for each in run.predictions):
        predictions[prediction.model, prediction.target].append(prediction)
    diluted = _compounds(replicates)
    compounds = {compound: best_diluted(each) for compound, each in diluted.items()}
    contradicted = [compound for compound, each in diluted.items() if belies_dilution(each)]
    results = [
        (combine_predictions(each, tolerance_percent), each) for each in predictions.values()
    ]
    # A model of simulated fruit cannot pass real fruit.
    trusted = [pair for pair in results if sample.simulated or not pair[0].simulated]
    conformities = []
    for each in specifications:
        if each.compound:
            conformities.append(judge_compound(each, compounds.get(each.compound, [])))
        else:
            conformities += judge_predictions(each, trusted)
    sample = replace(
        sample,
        specification=worst(each.verdict for each in conformities) if conformities else None,
        results=tuple(result for result, _ in results),
        contents=tuple(combine_compounds(each, tolerance_percent) for each in compounds.values()),
        conformities=tuple(conformities),
    )
    return sample, [*_disagreement(sample, contradicted), *_unmet(sample)]


def _compounds(replicates: Sequence[RunRecord]) -> dict[str, list[tuple[float, CompoundResult]]]:
    """Return each compound's results, with their dilutions."""
    results = defaultdict(list)
    for run in replicates:
        dilution = 1.0
        # A run whose preparation cannot be read has no amounts, and says why.
        with suppress(ValueError):
            dilution = preparation_of(run.values).dilution
        for result in run.compounds:
            results[result.compound].append((dilution, result))
    return results


def _disagreement(sample: SampleRecord, contradicted: list[str]) -> Iterator[Objection]:
    differing = [
        *(each.target for each in sample.results if each.disagree),
        *(each.compound for each in sample.contents if each.disagree),
        *(f"{compound} (check the dilution)" for compound in contradicted),
    ]
    if differing:
        reason = f"Its replicates disagree on {listing(differing, 3)}."
        yield Objection(GateName.SOUND, reason, Release.RELEASED, SampleFlag.REPLICATES_DISAGREE)


def _unmet(sample: SampleRecord) -> Iterator[Objection]:
    reasons = [in_words(each) for each in sample.conformities if each.verdict is not Verdict.PASS]
    for reason in reasons if sample.conformities else [_NO_SPECIFICATION]:
        yield Objection(GateName.SPECIFICATION, reason, Release.RELEASED)
