"""A sample against the specifications of its method."""

import math
from collections.abc import Sequence

from flavorwatch.ledger.outcomes import Conformity, Result, Verdict, worst
from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.definition import Method, Specification
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.replicates import mean_of_all
from flavorwatch.scoring.conformity import meets, probability_among, probability_within
from flavorwatch.scoring.prediction import Prediction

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
    limited = {s.compound for s in specifications if s.quantity == "amount" and s.max != 0}
    compounds = (each for each in method.compounds if each.name in limited)
    return [each.name for each in compounds if not checked & {each.name, each.qc_stand_in}]


def judge_compound(
    specification: Specification, replicates: Sequence[CompoundResult]
) -> Conformity:
    """Judge each replicate. Their mean is shown, but passes nothing that one of them fails."""
    quantity = specification.quantity
    units = {result.unit for result in replicates if result.amount is not None}
    unit = f" ({min(map(str, units))})" if quantity == "amount" and units - {None} else ""
    subject = f"{specification.compound} {quantity.replace('_', ' ')}{unit}"
    if not replicates or (quantity == "amount" and len(units) > 1):
        return Conformity(subject, _limits(specification), Verdict.UNDECIDED)
    values = [getattr(result, quantity) for result in replicates]
    shown = [
        _shown(value, each.status.replace("_", " "))
        for value, each in zip(values, replicates, strict=True)
    ]
    return Conformity(
        subject,
        _limits(specification),
        worst(_judge_one(specification, result) for result in replicates),
        mean_of_all(values),
        injections=tuple(shown) if len(shown) > 1 else (),
    )


def judge_predictions(
    specification: Specification, results: Sequence[tuple[Result, Sequence[Prediction]]]
) -> list[Conformity]:
    """Judge each model's predictions of a target. With none, the verdict is undecided."""
    conformities = [
        _judge_result(specification, result, replicates)
        for result, replicates in results
        if result.target == specification.target and specification.model in (None, result.model)
    ]
    unjudged = Conformity(str(specification.target), _limits(specification), Verdict.UNDECIDED)
    return conformities or [unjudged]


def in_words(conformity: Conformity) -> str:
    """Say how a sample misses a specification."""
    found = " and ".join(conformity.injections) or _shown(conformity.value, conformity.label or "")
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
    return f"{subject} cannot be judged against {limits}{f': {why}' if why else ''}."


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


def _shown(value: float | None, otherwise: str) -> str:
    return otherwise if value is None else f"{value:.5g}"


def _is_stricter(one: Specification, other: Specification) -> bool:
    subjects = {(each.compound, each.quantity, each.target, each.model) for each in (one, other)}
    if one == other or len(subjects) > 1 or one.pass_probability < other.pass_probability:
        return False
    if one.labels or other.labels:
        return bool(one.labels) and set(one.labels) < set(other.labels)
    low, high = -math.inf if one.min is None else one.min, math.inf if one.max is None else one.max
    return _within(other, low, high) is Verdict.PASS


def _judge_result(
    specification: Specification, result: Result, replicates: Sequence[Prediction]
) -> Conformity:
    """Judge each replicate by its own probability of meeting the limits."""
    subject, limits = f"{result.target} ({result.model})", _limits(specification)
    if any(each.ranking_only for each in replicates):
        # Its value is not on the scale of the limits, so it is not shown beside them.
        return Conformity(subject, limits, Verdict.UNDECIDED, remark="it is only a ranking")
    needed = specification.pass_probability
    chances = [_probability(specification, each) for each in replicates]
    verdict = worst(_VERDICTS[meets(each, needed)] for each in chances)
    known = [each for each in chances if each is not None]
    # One replicate is enough to fail, but cannot speak for another that has no probability.
    is_known = known and (len(known) == len(chances) or verdict is Verdict.FAIL)
    shown = tuple(_shown(each.value, each.label or "withheld") for each in replicates)
    is_bare = any(each.value is not None and each.lower is None for each in replicates)
    return Conformity(
        subject,
        limits,
        verdict,
        result.value,
        result.label,
        shown if len(shown) > 1 else (),
        min(known) if is_known else None,
        needed,
        "the model gives no interval" if is_bare and not is_known else None,
    )


def _probability(specification: Specification, prediction: Prediction) -> float | None:
    if specification.labels:
        return probability_among([prediction], specification.labels)
    return probability_within([prediction], specification.min, specification.max)


def _judge_one(specification: Specification, result: CompoundResult) -> Verdict:
    value = getattr(result, specification.quantity)
    if value is not None:
        return _within(specification, value, value)
    is_amount = specification.quantity == "amount"
    if result.status is CompoundStatus.NOT_DETECTED:
        # A limit of zero asks only that the compound is not detected.
        if not is_amount or specification.max == 0:
            return _within(specification, 0, 0)
        # With neither a limit nor a unit, no calibration says how much could have been missed.
        unseen = result.detection_limit or (0 if result.unit else math.inf)
        return _within(specification, 0, unseen)
    if is_amount and AmountFlag.BELOW_CALIBRATION in result.flags:
        return _within(specification, 0, result.quantitation_limit or math.inf)
    return Verdict.UNDECIDED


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
    return ", ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
