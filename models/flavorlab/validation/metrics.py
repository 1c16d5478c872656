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
    """Return the figures of all rows pooled, and `r`, the mean of the correlations within folds.

    `r` is the measure of Colantonio et al. (2022). It is blind to an error that a fold shares, so
    it flatters a model if the folds are seasons. It leaves out folds of fewer than three rows.
    """
    large = [fold for fold, size in enumerate(np.bincount(folds)) if size >= 3]
    within = [correlation(truth[folds == fold], predicted[folds == fold]) for fold in large]
    errors = predicted - truth
    return {
        "r_pooled": correlation(truth, predicted),
        "r2": float(1 - np.mean(errors**2) / np.var(truth)),
        "bias": float(errors.mean()),
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(np.mean(np.abs(errors))),
        "r": float(np.mean(within)) if within else correlation(truth, predicted),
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
