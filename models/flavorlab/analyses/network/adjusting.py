"""What happens to trait values before a network is learnt: logs, covariates, means and gaps."""

import numpy as np
from scipy.stats import skew
from sklearn.covariance import ledoit_wolf

from flavorlab.algebra import basis, residuals
from flavorwatch.arrays import Floats
from flavorwatch.tables.numbers import is_missing
from flavorwatch.tables.table import Table

MAX_SKEW = 1.0
ROWS_PER_LEVEL = 3
FILLING_ROUNDS = 5


def log_scale(column: Floats) -> Floats | None:
    """Return log10, with a zero as half the faintest amount; None if any value is negative."""
    if (column < 0).any():
        return None
    return np.asarray(np.log10(np.maximum(column, column[column > 0].min() / 2)))


def needs_log(column: Floats, logs: Floats) -> bool:
    """Tell whether a column has the long right tail of a concentration, which logs shorten."""
    measured = np.isfinite(column)
    return bool(
        np.ptp(logs[measured]) and skew(column[measured]) > max(MAX_SKEW, abs(skew(logs[measured])))
    )


def is_factor(table: Table, column: str) -> bool:
    """Tell whether a covariate has levels, as text and repeated whole numbers do."""
    if not table.is_numeric(column):
        return True
    numbers = table.numbers(column)
    levels = np.unique(numbers[np.isfinite(numbers)])
    return bool((levels % 1 == 0).all()) and len(levels) * ROWS_PER_LEVEL <= len(numbers)


def covariate_terms(table: Table, column: str) -> Floats:
    """Return a covariate's regression terms. Its empty cells are one more level."""
    if is_factor(table, column):
        labels = np.array(["" if is_missing(t) else t.casefold() for t in table.texts(column)])
        return np.asarray(labels[:, None] == np.unique(labels), dtype=np.float64)
    numbers = table.numbers(column)
    return np.column_stack([np.nan_to_num(numbers), np.isnan(numbers)])


def corrected(values: Floats, terms: Floats) -> Floats:
    """Return the columns without the covariates' effects. NaN stays NaN."""
    result = values.copy()
    for column in result.T:
        rows = np.isfinite(column)
        column[rows] = residuals(column[rows], basis(terms[rows]))
    return result


def filled(values: Floats) -> Floats:
    """Replace each gap by its expectation given the rest of its row, under a shrunk covariance."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    scaled = np.nan_to_num((values - centre) / spread)
    for _ in range(FILLING_ROUNDS):
        precision = np.linalg.pinv(ledoit_wolf(scaled)[0], hermitian=True)
        for row, gap in zip(scaled, gaps, strict=True):
            pull = precision[np.ix_(gap, ~gap)] @ row[~gap]
            row[gap] = -np.linalg.solve(precision[np.ix_(gap, gap)], pull)
    return np.where(gaps, scaled * spread + centre, values)
