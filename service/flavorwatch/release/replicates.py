"""A sample's replicate injections, combined into one result."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from flavorwatch.ledger.outcomes import Content, Result
from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.scoring.prediction import Prediction, PredictionStatus

# Area percents that differ by less than this are not worth a flag, however large the ratio.
_LEAST_AREA_PERCENT = 1.0
# Areas from two injections differ by more than their amounts do.
_MOST_UNACCOUNTED = 1.5


def mean_of_all(values: Sequence[float | None]) -> float | None:
    """Return the mean, unless a value is missing: the mean of the rest would be biased."""
    present = [value for value in values if value is not None]
    return fmean(present) if present and len(present) == len(values) else None


def spread_of(values: Sequence[float | None]) -> float | None:
    """Return the standard deviation of several values, unless one is missing."""
    mean = mean_of_all(values)
    if mean is None or len(values) < 2:
        return None
    return math.sqrt(
        math.fsum((x - mean) ** 2 for x in values if x is not None) / (len(values) - 1)
    )


def _scattered(values: Sequence[float], tolerance_percent: float, least: float) -> bool:
    spread = spread_of(values) or 0
    return max(values) - min(values) > least and 100 * spread > tolerance_percent * abs(
        fmean(values)
    )


def combine_predictions(predictions: Sequence[Prediction], tolerance_percent: float) -> Result:
    """Combine one model's predictions of one target, oldest first.

    The interval is the mean of the intervals and does not shrink, because the model's error is the
    same in every replicate. Values disagree if they span more than half of it.
    """
    given = [each for each in predictions if each.status is PredictionStatus.OK]
    last = (given or predictions)[-1]
    given = [each for each in given if each.model_version == last.model_version]
    result = Result(last.model, last.target, len(given), last.simulated, last.reason)
    if not given:
        return result
    if last.label is not None:
        return _vote(result, given)
    result = replace(result, ranking_only=any(each.ranking_only for each in given))
    values = [each.value for each in given if each.value is not None]
    lower = mean_of_all([each.lower for each in given])
    upper = mean_of_all([each.upper for each in given])
    if lower is None or upper is None:
        disagree = _scattered(values, tolerance_percent, 0)
    else:
        disagree = max(values) - min(values) > (upper - lower) / 2
    spread = spread_of(values)
    return replace(
        result, value=fmean(values), lower=lower, upper=upper, spread=spread, disagree=disagree
    )


def _vote(result: Result, given: Sequence[Prediction]) -> Result:
    (label, votes), *others = Counter(each.label for each in given).most_common()
    if others and others[0][1] == votes:
        tied = " and ".join(sorted({str(each.label) for each in given}))
        return replace(result, disagree=True, reason=f"The replicates are split between {tied}.")
    probability = mean_of_all([each.probability for each in given if each.label == label])
    return replace(result, label=label, probability=probability, disagree=bool(others))


def best_diluted(results: Sequence[tuple[float, CompoundResult]]) -> list[CompoundResult]:
    """Return those of a compound's results, each given with its dilution, that count.

    One above the calibration gives way to a more dilute one with an amount. One below it, or with
    no amount, gives way to a less dilute one that shows at least as much of the compound.
    """
    quantified = max((dilution for dilution, each in results if each.amount is not None), default=0)
    kept = [
        (dilution, each)
        for dilution, each in results
        if not (AmountFlag.ABOVE_CALIBRATION in each.flags and dilution < quantified)
    ]

    def is_too_dilute(dilution: float, result: CompoundResult) -> bool:
        faint = result.amount is None or AmountFlag.BELOW_CALIBRATION in result.flags
        return (
            faint
            and AmountFlag.ABOVE_CALIBRATION not in result.flags
            and any(
                less < dilution and other.status in (CompoundStatus.FOUND, result.status)
                for less, other in kept
            )
        )

    return [each for dilution, each in kept if not is_too_dilute(dilution, each)]


def belies_dilution(results: Sequence[tuple[float, CompoundResult]]) -> bool:
    """Tell whether a run above the calibration holds far more than a more dilute one accounts for.

    It gives no amount, but a detector that is overloaded reads too little, and never too much.
    """
    sizes = [(dilution, dilution * each.area, each) for dilution, each in results if each.area]
    return any(
        size > _MOST_UNACCOUNTED * other_size and dilution < other_dilution
        for dilution, size, each in sizes
        if AmountFlag.ABOVE_CALIBRATION in each.flags
        for other_dilution, other_size, _ in sizes
    )


def combine_compounds(results: Sequence[CompoundResult], tolerance_percent: float) -> Content:
    """Combine one compound's results. Differences below the quantitation limit are not flagged."""
    last = results[-1]
    statuses = {result.status for result in results}
    same_unit = len({result.unit for result in results if result.amount is not None}) <= 1
    amounts = [result.amount if same_unit else None for result in results]
    percents = [result.area_percent for result in results]
    if any(result.amount is not None for result in results):
        levels, least = amounts, max(result.quantitation_limit or 0 for result in results)
    else:
        levels, least = percents, _LEAST_AREA_PERCENT
    compared = [
        level or 0.0
        for level, result in zip(levels, results, strict=True)
        if level is not None or result.status is CompoundStatus.NOT_DETECTED
    ]
    people = sorted({result.integrated_by for result in results if result.integrated_by})
    return Content(
        last.compound,
        last.status if len(statuses) == 1 else CompoundStatus.AMBIGUOUS,
        mean_of_all(amounts),
        last.unit,
        spread_of(amounts),
        mean_of_all(percents),
        disagree=len(compared) > 1 and _scattered(compared, tolerance_percent, least),
        integrated_by=", ".join(people) or None,
    )
