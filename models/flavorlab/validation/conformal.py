"""Intervals and prediction sets, from the errors of held-out predictions."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.stats import norm, t

from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.folds import Groups, Target, group_means, group_numbers, is_classes
from flavorwatch.arrays import Floats, Mask
from flavorwatch.scoring.manifest import CONFIDENCE

# An accurate model's sets would else hold one class even when it is torn between two.
ALWAYS_PLAUSIBLE = 0.2
BATCH_COVERAGE = 0.8
_ALL = slice(None)


def row_errors(truth: Target, predicted: Floats) -> Floats:
    """Return each row's absolute error, or the probability that it gave to wrong classes."""
    if not is_classes(truth):
        return np.asarray(np.abs(predicted - truth))
    positions = np.unique(truth, return_inverse=True)[1]
    return np.asarray(1 - predicted[np.arange(len(truth)), positions])


def conformal_limit(scores: Floats, row_count: int, *, classes: bool) -> float:
    """Return the error that a new row stays within, at the bundles' confidence.

    `scores` may hold several passes over the same `row_count` rows, which are no more evidence.
    """
    share = min(math.ceil((row_count + 1) * CONFIDENCE) / row_count, 1.0)
    limit = float(np.quantile(scores, share, method="inverted_cdf"))
    return min(max(limit, 1 - ALWAYS_PLAUSIBLE), 1.0) if classes else limit


def error_parts(errors: Floats, batches: Target) -> tuple[float, float]:
    """Return the standard deviations of errors within a batch, and of what a batch shares.

    A few batches may agree by luck, so one more is counted in which the two parts are equal.
    """
    numbers = group_numbers(batches, len(errors))
    means, sizes = group_means(errors, numbers), np.bincount(numbers)
    within = np.sum((errors - means[numbers]) ** 2) / max(len(errors) - len(means), 1)
    shared = np.sum(sizes * means**2 - within) / len(errors)
    shared = (len(means) * max(shared, 0.0) + within) / (len(means) + 1)
    return math.sqrt(within), math.sqrt(shared)


def batch_limit(errors: Floats, batches: Groups) -> float:
    """Return the error that four in five samples stay within, in nine new batches of ten.

    The samples of a batch err together, so a few batches are little evidence however many rows
    they have. Student's t for their number allows for that.
    """
    if batches is None or (count := len(set(batches))) < 2:
        return 0.0
    within, shared = error_parts(errors, batches)
    return float(
        shared * t.ppf((1 + CONFIDENCE) / 2, count - 1) + within * norm.ppf(BATCH_COVERAGE)
    )


def error_limit(passes: Sequence[HeldOut], kept: Mask | slice = _ALL) -> float:
    """Return the limit on `row_errors` that the `kept` rows of passes over the same rows set."""
    first = passes[0]
    scores = np.concatenate([row_errors(held.truth, held.predicted)[kept] for held in passes])
    limit = conformal_limit(scores, len(first.truth[kept]), classes=first.classes is not None)
    if first.batches is None:
        return limit
    wide = [
        batch_limit((held.predicted - held.truth)[kept], first.batches[kept]) for held in passes
    ]
    return max(limit, float(np.mean(wide)))


def covered_rows(held: HeldOut) -> Mask:
    """Return the rows that are within the limit that the other folds' errors set."""
    scores, covered = row_errors(held.truth, held.predicted), np.zeros(len(held.truth), dtype=bool)
    for out in (held.folds == fold for fold in np.unique(held.folds)):
        covered[out] = scores[out] <= error_limit([held], ~out)
    if held.classes is not None:
        covered |= held.classes[held.predicted.argmax(axis=1)] == held.truth
    return covered
