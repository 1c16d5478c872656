"""How many inputs a model can do without, measured by hiding them from held-out rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flavorlab.validation.conformal import error_limit
from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.fitting import predict_rows
from flavorwatch.arrays import Floats
from flavorwatch.scoring.manifest import Tolerance

# In r, or in accuracy. Under 100 rows the measure's own error is larger, and sets the limit.
BEARABLE_LOSS = (0.05, 0.1)
HIDDEN_SHARES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
# A small table is masked several times over, to about this many rows.
_MASKED_ROWS = 2000


def usual_tolerance(rows: Floats, passes: Sequence[HeldOut]) -> Tolerance:
    """Return the margin for a row as complete as the training rows usually were."""
    unmeasured = int(np.median(np.isnan(rows).sum(axis=1)))
    return Tolerance(unmeasured=unmeasured, loss=0.0, margin=_margin(passes))


def measure_tolerances(rows: Floats, passes: Sequence[HeldOut]) -> tuple[Tolerance, ...]:
    """Return ever more unmeasured inputs with ever wider margins, while the loss is bearable."""
    tolerances = [usual := usual_tolerance(rows, passes)]
    width, bearable = rows.shape[1], np.clip(0.5 / np.sqrt(len(rows)), *BEARABLE_LOSS)
    counts = sorted({min(2, width // 2), *(round(share * width) for share in HIDDEN_SHARES)})
    random = np.random.default_rng(0)
    draws = max(_MASKED_ROWS // (len(rows) * len(passes)), 1)
    widest = min if passes[0].classes is not None else max
    for count in (count for count in counts if count > usual.unmeasured):
        masked = [each for held in passes for each in _hiding(held, rows, count, draws, random)]
        last = tolerances[-1]
        loss = max(_skill(passes) - _skill(masked), last.loss)
        if loss > bearable:
            break
        margin = widest(_margin(masked), last.margin or 0.0)
        tolerances.append(Tolerance(unmeasured=count, loss=round(loss, 4), margin=margin))
    return tuple(tolerances)


def _hiding(
    held: HeldOut, rows: Floats, count: int, draws: int, random: np.random.Generator
) -> list[HeldOut]:
    """Predict each row again with `count` inputs unmeasured, those that already were among them."""
    lots = random.random((draws, *rows.shape)) - np.isnan(rows)
    masked = np.where(lots <= np.sort(lots)[..., count - 1 : count], np.nan, rows)
    predicted = np.empty((draws, *held.predicted.shape))
    for fold, model in enumerate(held.models):
        out = held.folds == fold
        flat = predict_rows(model, masked[:, out].reshape(-1, rows.shape[1]), held.classes)
        predicted[:, out] = flat.reshape(predicted[:, out].shape)
    return [replace(held, predicted=each) for each in predicted]


def _skill(passes: Sequence[HeldOut]) -> float:
    metric = "r" if passes[0].classes is None else "accuracy"
    return float(np.mean([held.metrics()[metric] for held in passes]))


def _margin(passes: Sequence[HeldOut]) -> float:
    limit = error_limit(passes)
    return limit if passes[0].classes is None else 1 - limit
