"""How well held-out predictions match the truth."""

import numpy as np

from flavorlab.validation.folds import Target
from flavorwatch.arrays import Floats, Ints


def correlation(truth: Floats, predicted: Floats) -> float:
    """Return Pearson's r, or 0 if either side is constant and so ranks nothing."""
    if np.ptp(truth) == 0 or np.ptp(predicted) == 0:
        return 0.0
    return float(np.corrcoef(truth, predicted)[0, 1])


def regression_metrics(truth: Floats, predicted: Floats, folds: Ints) -> dict[str, float]:
    """Return `r`, the mean over folds of the correlation within a fold, and the pooled errors.

    Two rows always correlate perfectly, so `r` takes the folds of three rows or more, and is the
    pooled correlation if there are none.
    """
    large = [fold for fold, size in enumerate(np.bincount(folds)) if size >= 3]
    within = [correlation(truth[folds == fold], predicted[folds == fold]) for fold in large]
    errors = predicted - truth
    return {
        "r": float(np.mean(within)) if within else correlation(truth, predicted),
        "r2": float(1 - np.mean(errors**2) / np.var(truth)),
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(np.mean(np.abs(errors))),
    }


def classification_metrics(truth: Target, probabilities: Floats) -> dict[str, float]:
    """Return the accuracy, its mean over classes, and the Brier score.

    `probabilities` has one column for each class of `truth`, in sorted order.
    """
    is_class = truth[:, None] == np.unique(truth)
    right = is_class[np.arange(len(truth)), probabilities.argmax(axis=1)]
    return {
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(np.mean(right @ is_class.astype(float) / is_class.sum(axis=0))),
        "brier": float(((probabilities - is_class) ** 2).sum(axis=1).mean()),
    }
