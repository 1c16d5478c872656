"""Scores of a linear fit to a standardised target that need no refitting."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from flavorlab.algebra import NEGLIGIBLE
from flavorlab.estimators.sparse.criteria import Criterion
from flavorwatch.arrays import Floats


def leverages(active: Floats, ridge: float = 0.0) -> Floats:
    """Return the diagonal of `X (X'X + ridge I)^-1 X'` for the centred columns in a model.

    Its sum is the effective degrees of freedom: `d / (d + ridge)` over the eigenvalues of `X'X`.
    """
    vectors, sizes, _ = np.linalg.svd(active, full_matrices=False)
    kept = sizes**2 > NEGLIGIBLE * len(active)
    return np.asarray(vectors[:, kept] ** 2 @ (sizes[kept] ** 2 / (sizes[kept] ** 2 + ridge)))


def degrees_of_freedom(active: Floats, ridge: float = 0.0) -> float:
    """Return the sum of the leverages, from eigenvalues alone and so at a fraction of the cost."""
    tall = active if len(active) >= active.shape[1] else active.T
    values = np.linalg.eigvalsh(tall.T @ tall)
    kept = values[values > NEGLIGIBLE * len(active)]
    return float((kept / (kept + ridge)).sum())


def hat_accuracy(errors: Floats, leverage: Floats) -> float:
    """Return the leave-one-out R² of a model whose variables are taken as given.

    The intercept adds `1 / n` to each leverage.
    """
    left = np.maximum(1 - leverage - 1 / len(errors), NEGLIGIBLE)
    return float(1 - np.mean((errors / left) ** 2))


def information(
    criterion: Criterion, mean_square: ArrayLike, df: ArrayLike, shape: tuple[int, ...]
) -> Floats:
    """Return AIC or BIC for a table of `shape`; infinite past one degree of freedom to two rows.

    With as many inputs as rows, either would reward fitting the noise. AIC then takes its
    small-sample correction, and BIC the extension of Chen and Chen (2008).
    """
    rows, count = shape
    size = np.minimum(df, rows / 2)
    cost = size * (2 if criterion is Criterion.AIC else np.log(rows))
    if count >= rows - 1 and criterion is Criterion.AIC:
        cost = cost * rows / np.maximum(rows - size - 2, 1)
    elif count >= rows - 1:
        cost = cost + 2 * (gammaln(count + 1) - gammaln(size + 1) - gammaln(count - size + 1))
    score = rows * np.log(np.maximum(mean_square, NEGLIGIBLE)) + cost
    return np.where(size < df, np.inf, score)
