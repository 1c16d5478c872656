"""Intervals and prediction sets, from the errors of held-out predictions."""

import math

import numpy as np

from flavorlab.validation.folds import Target, is_classes
from flavorwatch.arrays import Floats, Ints
from flavorwatch.scoring.manifest import CONFIDENCE

# An accurate model's sets would else hold one class even when it is torn between two.
ALWAYS_PLAUSIBLE = 0.2


def row_errors(truth: Target, predicted: Floats) -> Floats:
    """Return each row's absolute error, or the probability that it gave to wrong classes."""
    if not is_classes(truth):
        return np.asarray(np.abs(predicted - truth))
    positions = np.unique(truth, return_inverse=True)[1]
    return np.asarray(1 - predicted[np.arange(len(truth)), positions])


def conformal_limit(scores: Floats, row_count: int, *, classes: bool) -> float:
    """Return the row_errors that a new row stays within, at the bundles' confidence.

    `scores` may hold several passes over the same `row_count` rows, which are no more evidence.
    """
    share = min(math.ceil((row_count + 1) * CONFIDENCE) / row_count, 1.0)
    limit = float(np.quantile(scores, share, method="inverted_cdf"))
    return min(max(limit, 1 - ALWAYS_PLAUSIBLE), 1.0) if classes else limit


def coverage(truth: Target, predicted: Floats, folds: Ints) -> float:
    """Return the share of rows within the limit that the other folds' errors set."""
    scores, classes = row_errors(truth, predicted), is_classes(truth)
    covered = np.zeros(len(truth), dtype=bool)
    for out in (folds == fold for fold in np.unique(folds)):
        limit = conformal_limit(scores[~out], int((~out).sum()), classes=classes)
        covered[out] = scores[out] <= limit
    if classes:
        covered |= np.unique(truth)[predicted.argmax(axis=1)] == truth
    return float(covered.mean())
