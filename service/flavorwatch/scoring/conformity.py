"""The probability that a sample meets a specification, from its stored predictions alone.

Each function takes one model's predictions of one target: a single run's, or its replicates'.
Withheld predictions are left out, and None means that no probability can be given.
"""

from collections.abc import Collection, Sequence
from statistics import NormalDist, fmean

from flavorwatch.scoring.inputs import label_key
from flavorwatch.scoring.manifest import CONFIDENCE
from flavorwatch.scoring.prediction import Prediction

PASS_PROBABILITY = 0.8
# The half width of an interval, in standard deviations of a normal error.
HALF_WIDTH = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
# In floating point, 1 - 0.8 is under 0.2, and 0.7 + 0.1 under 0.8.
_ROUNDING = 1e-12


def probability_within(
    predictions: Sequence[Prediction], minimum: float | None, maximum: float | None
) -> float | None:
    """Return the probability that the true value lies between the limits, either of them open.

    The error is normal on each side of the value, as wide as the interval says. Replicates do not
    narrow it, because the model's error is the same in each. A value with no interval gives None.
    """
    valued = [each for each in predictions if each.value is not None]
    given = [(p.value, p.lower, p.upper) for p in valued if None not in (p.lower, p.upper)]
    if not given or len(given) < len(valued):
        return None
    value, lower, upper = map(fmean, zip(*given, strict=True))

    def below(limit: float, *, inclusive: bool) -> float:
        width = upper - value if limit > value else value - lower
        if width <= 0:
            return float(value <= limit if inclusive else value < limit)
        return NormalDist(value, width / HALF_WIDTH).cdf(limit)

    under_maximum = 1.0 if maximum is None else below(maximum, inclusive=True)
    return max(under_maximum - (0.0 if minimum is None else below(minimum, inclusive=False)), 0.0)


def probability_among(predictions: Sequence[Prediction], labels: Collection[str]) -> float | None:
    """Return the probability that the true class is one of `labels`, whatever their letter case."""
    allowed = {label_key(label) for label in labels}
    sums = [
        sum(share for label, share in shares.items() if label_key(label) in allowed)
        for shares in map(_class_shares, predictions)
        if shares
    ]
    return min(fmean(sums), 1.0) if sums else None


def meets(probability: float | None, passes: float = PASS_PROBABILITY) -> bool | None:
    """Return True from `passes` up, False at 1 less that or under, and None between them."""
    if probability is None or 1 - passes + _ROUNDING < probability < passes - _ROUNDING:
        return None
    return probability >= passes - _ROUNDING


def _class_shares(prediction: Prediction) -> dict[str, float]:
    if prediction.probabilities:
        return {each.label: each.probability for each in prediction.probabilities}
    if prediction.label is None or prediction.probability is None:
        return {}
    # Format 1 kept one probability. The rest is dealt evenly to the other plausible classes.
    first, others = prediction.probability, set(prediction.plausible_labels) - {prediction.label}
    return {label: min((1 - first) / len(others), first) for label in others} | {
        prediction.label: first
    }
