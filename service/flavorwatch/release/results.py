"""A sample's numbers, from the runs that count, and how they stand against its specifications."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from flavorwatch.ledger.components import Unnamed
from flavorwatch.ledger.outcomes import (
    Conformity,
    Content,
    GateName,
    Release,
    SampleFlag,
    Shipment,
    Verdict,
    worst,
)
from flavorwatch.ledger.records import RunRecord, SampleRecord
from flavorwatch.method.definition import Method
from flavorwatch.method.derived import compounds_in
from flavorwatch.method.preparation import preparation_of
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.objections import Objection
from flavorwatch.release.replicates import (
    belies_dilution,
    best_diluted,
    combine_compounds,
    combine_predictions,
    mean_of_all,
    spread_of,
)
from flavorwatch.release.requirements import Gap, Requirements
from flavorwatch.release.specifications import (
    in_words,
    judge_compound,
    judge_predictions,
    judge_unnamed,
    met_in_words,
)
from flavorwatch.release.values import Values
from flavorwatch.scoring.prediction import Prediction
from flavorwatch.wording import listing

_NO_SPECIFICATION = (
    "No specification applies to it. Add a [[specification]] to the method, and reprocess."
)


def with_results(
    sample: SampleRecord,
    replicates: Sequence[RunRecord],
    requirements: Requirements,
    tolerance_percent: float,
    *,
    last: RunRecord,
    unnamed: Sequence[Unnamed | None],
) -> tuple[SampleRecord, list[Objection]]:
    """Return a sample with its numbers, and what they hold against it.

    With no replicates, the `last` run says why each prediction is withheld.
    """
    predictions: defaultdict[tuple[str, str], list[Prediction]] = defaultdict(list)
    for prediction in (each for run in replicates or [last] for each in run.predictions):
        predictions[prediction.model, prediction.target].append(prediction)
    compounds, contradicted = counted_results(replicates)
    values = Values(requirements.methods, compounds)
    results = [
        (combine_predictions(each, tolerance_percent), each) for each in predictions.values()
    ]
    # A model of simulated fruit cannot pass real fruit.
    trusted = [pair for pair in results if sample.simulated or not pair[0].simulated]
    conformities = []
    for each in requirements.specifications:
        if each.compound:
            derived = values.derived.get(each.compound)
            found = list(values.of(each.compound, each.quantity).values())
            conformities.append(
                judge_compound(each, found, is_ratio=bool(derived and derived.ratio))
            )
        elif each.unnamed:
            conformities.append(judge_unnamed(each, unnamed))
        else:
            conformities += judge_predictions(each, trusted)
    gaps, customers = requirements.gaps, requirements.customers
    contents = [combine_compounds([*own.values()], tolerance_percent) for own in compounds.values()]
    contents = [_with_standards_mark(each, contents, requirements.methods) for each in contents]
    sample = replace(
        sample,
        specification=_verdict(conformities, gaps) if conformities or gaps else None,
        results=tuple(result for result, _ in results),
        contents=(*(_with_odor(each, values) for each in contents), *_derived(values, contents)),
        conformities=tuple(conformities),
        product=requirements.product,
        shipments=tuple(_shipment(each, conformities, gaps) for each in customers),
    )
    unmet = (
        Objection(GateName.SPECIFICATION, reason, Release.RELEASED)
        for reason in _unmet(conformities, gaps)
    )
    return sample, [*_disagreement(sample, contradicted), *unmet]


def counted_results(
    replicates: Sequence[RunRecord],
) -> tuple[dict[str, dict[int, CompoundResult]], list[str]]:
    """Return each compound's results that count, by injection, and those that belie a dilution."""
    diluted: defaultdict[str, dict[int, tuple[float, CompoundResult]]] = defaultdict(dict)
    for index, run in enumerate(replicates):
        dilution = 1.0
        # A run whose preparation cannot be read has no amounts, and says why.
        with suppress(ValueError):
            dilution = preparation_of(run.values).dilution
        for result in run.compounds:
            diluted[result.compound][index] = dilution, result
    counted = {}
    for name, own in diluted.items():
        best = set(map(id, best_diluted([*own.values()])))
        counted[name] = {index: each for index, (_, each) in own.items() if id(each) in best}
    return counted, [name for name, own in diluted.items() if belies_dilution([*own.values()])]


def _mean(values: Values, name: str, quantity: str) -> float | None:
    return mean_of_all([each.number for each in values.of(name, quantity).values()])


def _with_standards_mark(
    content: Content, contents: Sequence[Content], methods: Sequence[Method]
) -> Content:
    """Mark an amount as a person's if its internal standard was integrated by hand."""
    if content.integrated_by or content.amount is None:
        return content
    by_hand = {each.compound: each.integrated_by for each in contents if each.integrated_by}
    found = filter(None, (method.find(content.compound) for method in methods if by_hand))
    people = (by_hand.get(each.internal_standard or "") for each in found)
    return replace(content, integrated_by=next(filter(None, people), None))


def _with_odor(content: Content, values: Values) -> Content:
    if not values.has_threshold(content.compound):
        return content
    activity = _mean(values, content.compound, "odor_activity")
    reasons = (each.reason for each in values.of(content.compound, "odor_activity").values())
    return replace(content, odor_activity=activity, reason=next(filter(None, reasons), None))


def _derived(values: Values, contents: Sequence[Content]) -> Iterator[Content]:
    for name, derived in values.derived.items():
        amounts, percents = ([*values.of(name, q).values()] for q in ("amount", "area_percent"))
        if not amounts:
            continue
        # A method with no calibration has area percents alone.
        has_amounts = any(each.bounds for each in amounts)
        statuses = {each.status for each in (amounts if has_amounts else percents)}
        same_unit = len({each.unit for each in amounts}) == 1
        numbers = [each.number if same_unit else None for each in amounts]
        parts = compounds_in(name, [*values.derived.values()])
        people = {each.integrated_by for each in contents if each.compound in parts}
        yield Content(
            name,
            statuses.pop() if len(statuses) == 1 else CompoundStatus.AMBIGUOUS,
            mean_of_all(numbers),
            amounts[-1].unit,
            spread_of(numbers),
            mean_of_all([each.number for each in percents]),
            integrated_by=", ".join(sorted(filter(None, people))) or None,
            formula=derived.formula,
            odor_activity=_mean(values, name, "odor_activity"),
            reason=next((each.reason for each in (*amounts, *percents) if each.reason), None),
        )


def _disagreement(sample: SampleRecord, contradicted: list[str]) -> Iterator[Objection]:
    differing = [
        *(each.target for each in sample.results if each.disagree),
        *(each.compound for each in sample.contents if each.disagree),
        *(f"{compound} (check the dilution)" for compound in contradicted),
    ]
    if differing:
        reason = f"Its replicates disagree on {listing(differing, 3)}."
        yield Objection(GateName.SOUND, reason, Release.RELEASED, SampleFlag.REPLICATES_DISAGREE)


def _verdict(conformities: Sequence[Conformity], gaps: Sequence[Gap]) -> Verdict:
    lacks_limits = bool(gaps) or not conformities
    return worst([*(each.verdict for each in conformities), *[Verdict.UNDECIDED] * lacks_limits])


def _unmet(conformities: Sequence[Conformity], gaps: Sequence[Gap]) -> list[str]:
    missed = [
        f"For {each.customer}, {in_words(each)}" if each.customer else in_words(each)
        for each in conformities
        if each.verdict is not Verdict.PASS
    ]
    reasons = [*(gap.reason for gap in gaps), *missed]
    return reasons if reasons or conformities else [_NO_SPECIFICATION]


def _shipment(customer: str, conformities: Sequence[Conformity], gaps: Sequence[Gap]) -> Shipment:
    theirs = [each for each in conformities if each.customer in (None, customer)]
    lacking = [gap for gap in gaps if gap.customer in (None, customer)]
    reason = " ".join(_unmet(theirs, lacking)) or met_in_words(theirs)
    return Shipment(customer, _verdict(theirs, lacking), reason)
