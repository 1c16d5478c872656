"""How a model's predictions agree with the true values, once those are known."""

from collections.abc import Iterable, Sequence

import numpy as np

from flavorwatch.scoring.figures import Agreement
from flavorwatch.scoring.inputs import label_key
from flavorwatch.scoring.manifest import CONFIDENCE
from flavorwatch.scoring.prediction import Prediction

# A live model is judged on this many of the latest samples, so that old ones cannot hide a drift.
WINDOW = 30
# An alert needs evidence that a sound model would give less often than this.
ALERT_P = 0.01
# Fewer pairs say nothing of a bias, and fewer than twice as many nothing of a correlation.
MIN_PAIRS = 5
# A model that meets its promise nearly is no cause for alarm, however many pairs prove the gap.
LEAST_COVERAGE = 0.8
# A bias matters from this share of the interval's half width.
BEARABLE_BIAS = 0.5
LEAST_CORRELATION = 0.1
_REMEDY = "Anchor it with `flavorlab adapt`, or train it again."


def covers(prediction: Prediction, true: float | str) -> bool | None:
    """Tell whether a true value is within its interval or prediction set, if there is one."""
    if prediction.label is not None:
        plausible = prediction.plausible_labels or [prediction.label]
        return label_key(str(true)) in map(label_key, plausible)
    if prediction.lower is None or prediction.upper is None:
        return None
    return prediction.lower <= float(true) <= prediction.upper


def agreement(pairs: Iterable[tuple[Prediction, float | str]]) -> Agreement:
    """Compare one target's predictions with their true values, a pair for each sample.

    Withheld predictions and missing true values are left out. A ranking is judged by r alone.
    """
    every = list(pairs)
    if labelled := [(p, label_key(str(true))) for p, true in every if p.label and true != ""]:
        return _of_classes(labelled)
    valued = [(p, true) for p, true in every if p.value is not None and not isinstance(true, str)]
    valued = [(p, true) for p, true in valued if np.isfinite(true)]
    return _of_values(valued) if valued else Agreement(0)


def _of_classes(pairs: Sequence[tuple[Prediction, str]]) -> Agreement:
    right = [true == label_key(str(p.label)) for p, true in pairs]
    covered = [bool(covers(p, true)) for p, true in pairs]
    alert = _coverage_alert(covered, "prediction sets")
    return Agreement(
        len(pairs),
        accuracy=float(np.mean(right)),
        coverage=float(np.mean(covered)),
        alert=alert and f"{alert} Train the model again.",
    )


def _of_values(pairs: Sequence[tuple[Prediction, float]]) -> Agreement:
    from scipy.special import stdtr

    rows = [(p.value, p.lower, p.upper, true) for p, true in pairs]
    value, lower, upper, truth = np.array(rows, dtype=np.float64).T
    count, varied = len(pairs), np.ptp(value) > 0 and np.ptp(truth) > 0
    r = float(np.corrcoef(value, truth)[0, 1]) if varied and count >= MIN_PAIRS else None
    if any(p.ranking_only for p, _ in pairs):
        lost = r is not None and count >= 2 * MIN_PAIRS and r < LEAST_CORRELATION
        words = f"The ranking does not follow the {count} true values. Train a model on them."
        return Agreement(count, r=r, alert=words if lost else None)
    errors, bounded = value - truth, ~np.isnan(upper - lower)
    bias = float(errors.mean())
    covered = [within for p, true in pairs if (within := covers(p, true)) is not None]
    rmse, alerts = float(np.sqrt(np.mean(errors**2))), [_coverage_alert(covered, "intervals")]
    half_width = np.mean((upper - lower)[bounded]) / 2 if covered else rmse
    if count >= MIN_PAIRS and abs(bias) > BEARABLE_BIAS * half_width:
        t = abs(bias) * np.sqrt(count) / max(errors.std(ddof=1), 1e-12)
        if 2 * stdtr(count - 1, -t) < ALERT_P:
            side = "high" if bias > 0 else "low"
            alerts.append(f"Predictions are {abs(bias):.3g} too {side} over {count} true values.")
    alert = " ".join([*filter(None, alerts), _REMEDY]) if any(alerts) else None
    return Agreement(
        count, bias, rmse, r, None, float(np.mean(covered)) if covered else None, alert
    )


def _coverage_alert(covered: Sequence[bool], ranges: str) -> str | None:
    # Every reader of a ledger imports this module, and few of them need SciPy.
    from scipy.special import bdtrc

    count, misses = len(covered), covered.count(False)
    if misses < 3 or misses <= count * (1 - LEAST_COVERAGE) + 1e-9:
        return None
    if bdtrc(misses - 1, count, 1 - CONFIDENCE) >= ALERT_P:
        return None
    return f"{misses} of {count} true values lie outside their {CONFIDENCE:.0%} {ranges}."
