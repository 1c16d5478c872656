"""Control charts: limits frozen from a reference period, and Westgard's rules."""

import math
import statistics
from collections.abc import Mapping, Sequence

from flavorwatch.ledger.outcomes import ControlLimit, ControlPoint

MIN_REFERENCE_QCS = 20

# The chance that a QC in control lies beyond the outer limits on any of its charts. The other three
# rules add to it, and the sum must stay under 1%.
_OUTER_FALSE_ALARMS = 0.0025

RULES_IN_WORDS = {
    "1-3s": "one QC over 3 SD from the mean",
    "2-2s": "two QCs in a row over 2 SD to one side",
    "4-1s": "four QCs in a row over 1 SD to one side",
    "R-4s": "two QCs in a row over 2 SD to opposite sides",
}


def freeze(reference: Mapping[str, Sequence[float]]) -> tuple[ControlLimit, ...]:
    """Return limits for each measure that has enough reference values, and some spread.

    Textbook limits assume one chart, and a mean and deviation that are known exactly. On four
    charts with 20 reference QCs they reject about one good QC in 15. So the deviation is widened
    until three of it make a Student prediction interval, with the false alarms shared among charts.
    """
    from scipy.special import stdtrit

    usable = {
        measure: values
        for measure, values in reference.items()
        if len(values) >= MIN_REFERENCE_QCS and len(set(values)) > 1
    }
    limits = []
    for measure, values in usable.items():
        count = len(values)
        quantile = float(stdtrit(count - 1, 1 - _OUTER_FALSE_ALARMS / (2 * len(usable))))
        sd = statistics.stdev(values) * quantile * math.sqrt(1 + 1 / count) / 3
        limits.append(ControlLimit(measure, statistics.fmean(values), sd, count))
    return tuple(limits)


def chart(
    measure: str, value: float, earlier: Sequence[float], limit: ControlLimit | None
) -> ControlPoint:
    """Place a value on its chart, after the earlier values since the limits were frozen."""
    if limit is None:
        return ControlPoint(measure, value)
    deviations = [(x - limit.mean) / limit.sd for x in (*earlier[-3:], value)]
    return ControlPoint(measure, value, limit.mean, limit.sd, _broken_rule(deviations))


def breach_in_words(point: ControlPoint) -> str:
    """Say where a QC lies on its chart, and which rule that breaks."""
    mean, sd = point.mean or 0.0, point.sd or math.inf
    return (
        f"Its {point.measure} is {point.value:.4g}, {abs(point.value - mean) / sd:.1f} SD "
        f"{'above' if point.value > mean else 'below'} the mean of {mean:.4g}, which breaks "
        f"control rule {point.rule} ({RULES_IN_WORDS[str(point.rule)]})."
    )


def _broken_rule(deviations: Sequence[float]) -> str | None:
    """Westgard's 10x is left out: it fires on any small error in the frozen mean."""
    side = math.copysign(1, deviations[-1])
    outward = [side * deviation for deviation in reversed(deviations)]
    for rule, count, limit in ("1-3s", 1, 3), ("2-2s", 2, 2), ("4-1s", 4, 1):
        if len(outward) >= count and min(outward[:count]) > limit:
            return rule
    if len(outward) >= 2 and outward[0] > 2 and outward[1] < -2:
        return "R-4s"
    return None
