"""A sample against the specifications of its method."""

import math
from collections.abc import Sequence
from dataclasses import replace

from flavorwatch.ledger.components import Unnamed
from flavorwatch.ledger.outcomes import Conformity, Result, Verdict, worst
from flavorwatch.method.definition import Method, Specification
from flavorwatch.method.derived import compounds_in
from flavorwatch.method.results import CompoundStatus
from flavorwatch.release.replicates import mean_of_all
from flavorwatch.release.values import Value
from flavorwatch.scoring.conformity import meets, probability_among, probability_within
from flavorwatch.scoring.prediction import Prediction
from flavorwatch.wording import sentence

_VERDICTS = {True: Verdict.PASS, False: Verdict.FAIL, None: Verdict.UNDECIDED}


def strictest(versions: Sequence[Sequence[Specification]]) -> list[Specification]:
    """Return the specifications of some versions of a method, but for any that another implies."""
    every = list(dict.fromkeys(each for version in versions for each in version))
    if len(versions) < 2:
        return every
    return [one for one in every if not any(_is_stricter(other, one) for other in every)]


def unchecked_compounds(
    method: Method, specifications: Sequence[Specification], checked: set[str]
) -> list[str]:
    """Return the compounds whose amount is limited, and checked neither itself nor by a stand-in.

    A maximum of 0 asks only that nothing is detected, which needs no calibration.
    """
    limited = {
        name
        for each in specifications
        if each.compound and each.quantity in ("amount", "odor_activity") and each.max != 0
        for name in compounds_in(each.compound, method.derived)
    }
    compounds = (each for each in method.compounds if each.name in limited)
    return [each.name for each in compounds if not checked & {each.name, each.qc_stand_in}]


def judge_compound(
    specification: Specification, replicates: Sequence[Value], *, is_ratio: bool = False
) -> Conformity:
    """Judge each replicate. Their mean is shown, but passes nothing that one of them fails."""
    quantity = specification.quantity.replace("_", " ")
    if specification.unit:
        replicates = [each.in_unit(specification.unit) for each in replicates]
    units = {each.unit for each in replicates if each.unit or each.number is not None}
    unit = min(filter(None, units), default=specification.unit)
    subject = f"{specification.compound} {quantity}{f' ({unit})' if unit else ''}"
    unjudged = _unjudged(
        f"{specification.compound} (ratio by {quantity})" if is_ratio else subject, specification
    )
    unjudged = replace(unjudged, unit=unit)
    if len(units) > 1:
        return replace(unjudged, remark="its injections are in different units")
    if not replicates:
        return unjudged
    verdicts = [_judge_one(specification, each) for each in replicates]
    shown = [_value_in_words(each, unjudged) for each in replicates]
    mean = mean_of_all([each.number for each in replicates])
    result = None if mean is None else rounded(mean, unjudged)
    if all(each.number is None and each.status is replicates[0].status for each in replicates):
        result = _value_in_words(max(replicates, key=lambda each: each.most), unjudged)
    doubts = (
        _doubt(each, unjudged)
        for each, verdict in zip(replicates, verdicts, strict=True)
        if verdict is Verdict.UNDECIDED
    )
    return replace(
        unjudged,
        verdict=worst(verdicts),
        value=mean,
        injections=tuple(shown) if len(shown) > 1 else (),
        result=result,
        remark=next(filter(None, doubts), None),
    )


def judge_unnamed(specification: Specification, replicates: Sequence[Unnamed | None]) -> Conformity:
    """Judge the largest peak that the method does not name, or the sum of all such peaks."""
    is_sum, values = specification.unnamed == "sum", []
    for each in replicates:
        if each is None:
            reason = "no full scans of it have been resolved into components"
            values.append(Value(CompoundStatus.NOT_MEASURED, reason=reason))
        else:
            percent = each.sum_percent if is_sum else each.largest_percent
            values.append(Value(CompoundStatus.FOUND, percent, (percent, percent)))
    name = "sum of unnamed peaks" if is_sum else "largest unnamed peak"
    as_compound = specification.model_copy(update={"compound": name, "quantity": "area_percent"})
    return replace(judge_compound(as_compound, values), compound=None)


def judge_predictions(
    specification: Specification, results: Sequence[tuple[Result, Sequence[Prediction]]]
) -> list[Conformity]:
    """Judge each model's predictions of a target. With none, the verdict is undecided."""
    conformities = [
        _judge_result(specification, result, replicates)
        for result, replicates in results
        if result.target == specification.target and specification.model in (None, result.model)
    ]
    return conformities or [_unjudged(str(specification.target), specification)]


def in_words(conformity: Conformity) -> str:
    """Say how a sample misses a specification."""
    found = " and ".join(conformity.injections) or conformity.result or conformity.label or ""
    subject, limits = conformity.subject, conformity.limits
    if conformity.probability is not None:
        return (
            f"{subject} is {found}, and should be {limits}: "
            f"the {'lowest ' if conformity.injections else ''}probability of that is "
            f"{probability_in_words(conformity)}."
        )
    if conformity.verdict is Verdict.FAIL:
        return f"{subject} {f'is {found}, and ' if found else ''}should be {limits}."
    why = conformity.remark or (found and f"it is {found}")
    return sentence(f"{subject} cannot be judged against {limits}{f': {why}' if why else ''}")


def met_in_words(conformities: Sequence[Conformity]) -> str:
    """Say that a sample meets its specifications, and how probably if they are on predictions."""
    chances = (
        f"For {each.subject}, the probability is {probability_in_words(each)}."
        for each in conformities
        if each.probability is not None
    )
    return " ".join(["It meets every specification.", *chances])


def probability_in_words(conformity: Conformity) -> str:
    """Return a probability and what a pass needs. Rounding never takes it over a threshold."""
    probability, needed = conformity.probability, conformity.pass_probability
    if probability is None or needed is None:
        return ""
    digits = next(
        digits
        for digits in range(2, 18)
        if meets(round(probability, digits), needed) is meets(probability, needed)
    )
    shown = f"{probability:.{digits - 2}%}"
    if digits == 2 and not 0.01 <= probability <= 0.99:
        shown = "under 1%" if probability < 0.01 else "over 99%"
    return f"{shown} (a pass needs {100 * needed:g}%)"


def rounded(value: float, conformity: Conformity, digits: int = 4) -> str:
    """Return a value to some significant digits, or to more if rounding would cross a limit."""

    def sides(number: float) -> tuple[bool, bool]:
        low, high = conformity.min, conformity.max
        return low is not None and number < low, high is not None and number > high

    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    while sides(round(value, decimals)) != sides(value):
        decimals += 1
    return f"{value:.{decimals}f}"


def _unjudged(subject: str, specification: Specification) -> Conformity:
    return Conformity(
        subject,
        _limits(specification),
        Verdict.UNDECIDED,
        product=specification.product,
        customer=specification.customer,
        compound=specification.compound,
        quantity=specification.quantity if specification.compound else None,
        min=specification.min,
        max=specification.max,
    )


def _value_in_words(value: Value, limits: Conformity) -> str:
    if value.number is not None:
        return rounded(value.number, limits)
    under = f" (< {rounded(value.most, limits, 2)})" if 0 < value.most < math.inf else ""
    is_found = value.status is CompoundStatus.FOUND
    return ("not quantified" if is_found else value.status.replace("_", " ")) + under


def _doubt(value: Value, limits: Conformity) -> str | None:
    """Say why a value is neither within its limits nor outside them, if its words do not."""
    if value.number is not None and value.bounds:
        low, high = (rounded(each, limits) for each in value.bounds)
        return f"with the parts that are not detected, it may be from {low} to {high}"
    return value.reason if math.isinf(value.most) else None


def _is_stricter(one: Specification, other: Specification) -> bool:
    subjects = {
        (s.compound, s.quantity, s.unnamed, s.target, s.model, s.customer, s.unit)
        for s in (one, other)
    }
    # Two that differ only in their product would each rule the other out.
    is_twin = one.model_copy(update={"product": other.product}) == other
    if is_twin or len(subjects) > 1 or one.pass_probability < other.pass_probability:
        return False
    if one.labels or other.labels:
        return bool(one.labels) and set(one.labels) < set(other.labels)
    low, high = -math.inf if one.min is None else one.min, math.inf if one.max is None else one.max
    return _within(other, low, high) is Verdict.PASS


def _judge_result(
    specification: Specification, result: Result, replicates: Sequence[Prediction]
) -> Conformity:
    """Judge each replicate by its own probability of meeting the limits."""
    unjudged = _unjudged(f"{result.target} ({result.model})", specification)
    if any(each.ranking_only for each in replicates):
        # Its value is not on the scale of the limits, so it is not shown beside them.
        return replace(unjudged, remark="it is only a ranking")
    needed = specification.pass_probability
    chances = [_probability(specification, each) for each in replicates]
    verdict = worst(_VERDICTS[meets(each, needed)] for each in chances)
    known = [each for each in chances if each is not None]
    # One replicate is enough to fail, but cannot speak for another that has no probability.
    is_known = known and (len(known) == len(chances) or verdict is Verdict.FAIL)
    shown = tuple(
        each.label or "withheld" if each.value is None else rounded(each.value, unjudged)
        for each in replicates
    )
    is_bare = any(each.value is not None and each.lower is None for each in replicates)
    return replace(
        unjudged,
        verdict=verdict,
        value=result.value,
        label=result.label,
        injections=shown if len(shown) > 1 else (),
        probability=min(known) if is_known else None,
        pass_probability=needed,
        remark="the model gives no interval" if is_bare and not is_known else None,
        result=None if result.value is None else rounded(result.value, unjudged),
    )


def _probability(specification: Specification, prediction: Prediction) -> float | None:
    if specification.labels:
        return probability_among([prediction], specification.labels)
    return probability_within([prediction], specification.min, specification.max)


def _judge_one(specification: Specification, value: Value) -> Verdict:
    # A limit of zero asks only that the compound is not detected.
    if specification.max == 0 and value.status is CompoundStatus.NOT_DETECTED:
        return _within(specification, 0, 0)
    return _within(specification, *value.bounds) if value.bounds else Verdict.UNDECIDED


def _within(specification: Specification, low: float, high: float) -> Verdict:
    """Judge a value known to lie between two bounds."""
    least = -math.inf if specification.min is None else specification.min
    most = math.inf if specification.max is None else specification.max
    if least <= low and high <= most:
        return Verdict.PASS
    return Verdict.FAIL if high < least or low > most else Verdict.UNDECIDED


def _limits(specification: Specification) -> str:
    if specification.labels:
        return " or ".join(specification.labels)
    bounds = {"at least": specification.min, "at most": specification.max}
    return ", ".join(
        f"{words} {bound:.15g}" for words, bound in bounds.items() if bound is not None
    )
