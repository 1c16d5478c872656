"""A sample against the specifications of its method."""

import math
from collections.abc import Sequence

from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.definition import Specification
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.release.outcomes import Conformity, Result, Verdict
from flavorwatch.release.replicates import mean_of_all


def judge_compound(
    specification: Specification, replicates: Sequence[CompoundResult]
) -> Conformity:
    """Judge the replicates' mean or, where some have no number, what they all agree on."""
    quantity = specification.quantity
    units = {result.unit for result in replicates if result.amount is not None}
    unit = f" ({next(iter(units))})" if quantity == "amount" and units - {None} else ""
    subject = f"{specification.compound} {quantity.replace('_', ' ')}{unit}"
    mean = mean_of_all([getattr(result, quantity) for result in replicates])
    if quantity == "amount" and len(units) > 1:
        return Conformity(subject, _in_words(specification), Verdict.UNDECIDED)
    if mean is None:
        verdicts = {_judge_one(specification, result) for result in replicates}
        verdict = verdicts.pop() if len(verdicts) == 1 else Verdict.UNDECIDED
    else:
        verdict = _within(specification, mean, mean)
    return Conformity(subject, _in_words(specification), verdict, mean)


def hides_a_failure(specification: Specification, replicates: Sequence[CompoundResult]) -> bool:
    """Return whether the replicates' mean passes although one of them fails."""
    return judge_compound(specification, replicates).verdict is Verdict.PASS and any(
        _judge_one(specification, result) is Verdict.FAIL for result in replicates
    )


def judge_prediction(specification: Specification, results: Sequence[Result]) -> list[Conformity]:
    """Judge each model's result for a target. With no such result, the verdict is undecided."""
    limits = _in_words(specification)
    conformities = []
    for result in results:
        if result.target == specification.target and specification.model in (None, result.model):
            if result.label is not None and specification.labels:
                verdict = Verdict.PASS if result.label in specification.labels else Verdict.FAIL
            elif result.value is not None and not specification.labels:
                verdict = _within(specification, result.value, result.value)
            else:
                verdict = Verdict.UNDECIDED
            subject = f"{result.target} ({result.model})"
            conformities.append(Conformity(subject, limits, verdict, result.value, result.label))
    return conformities or [Conformity(str(specification.target), limits, Verdict.UNDECIDED)]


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


def _in_words(specification: Specification) -> str:
    if specification.labels:
        return " or ".join(specification.labels)
    bounds = {"at least": specification.min, "at most": specification.max}
    return ", ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
