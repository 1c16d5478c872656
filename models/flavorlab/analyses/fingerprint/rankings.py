"""Measures of how well each column tells two classes apart. Higher is better in all."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr
from scipy.stats import rankdata, t

from flavorwatch.arrays import Floats, Mask

RELIEF_NEIGHBOURS = 10
DENSITY_BINS = 32


def welch_test(rows: Floats, is_class: Mask) -> tuple[Floats, Floats]:
    """Return Welch's F, which does not assume equal variances, and its P value."""
    sides = rows[is_class], rows[~is_class]
    # The floor keeps F finite for a column that is constant within both classes.
    floor = np.where(np.ptp(rows, axis=0) > 0, 1e-12 * rows.var(axis=0), 1.0)
    errors = np.array([side.var(axis=0, ddof=1) / len(side) + floor for side in sides])
    ratio = (sides[0].mean(axis=0) - sides[1].mean(axis=0)) ** 2 / errors.sum(axis=0)
    parts = errors / errors.sum(axis=0)
    freedom = 1 / (parts[0] ** 2 / (len(sides[0]) - 1) + parts[1] ** 2 / (len(sides[1]) - 1))
    return ratio, 2 * t.sf(np.sqrt(ratio), freedom)


def kruskal_wallis(rows: Floats, is_class: Mask) -> Floats:
    """Return H, corrected for ties. SciPy's refuses a constant column, which here scores 0."""
    ranks = rankdata(rows, axis=0) - (len(rows) + 1) / 2
    between = sum(ranks[side].sum(axis=0) ** 2 / side.sum() for side in (is_class, ~is_class))
    return np.asarray((len(rows) - 1) * between / np.maximum((ranks**2).sum(axis=0), 1e-12))


def area_under_curve(rows: Floats, is_class: Mask) -> Floats:
    """Return the area under the ROC curve, in whichever direction gives 0.5 or more."""
    ranks = rankdata(rows, axis=0)
    gap = ranks[is_class].mean(axis=0) - ranks[~is_class].mean(axis=0)
    return np.asarray(0.5 + np.abs(gap) / len(rows))


def mutual_information(rows: Floats, is_class: Mask) -> Floats:
    """Return the bits shared with the class, from Gaussian kernel densities in bins."""
    values = _by_range(rows)
    # Silverman's bandwidth, but never narrower than a bin.
    width = np.maximum(0.9 * values.std(axis=0) * len(rows) ** -0.2, 1 / DENSITY_BINS)
    sides = np.array([is_class, ~is_class], dtype=float)
    centres = np.linspace(-0.2, 1.2, DENSITY_BINS)
    densities = np.array([sides @ np.exp(-0.5 * ((values - c) / width) ** 2) for c in centres])
    densities /= densities.sum(axis=0)
    shares = sides.mean(axis=1)
    nats = entr(shares @ densities).sum(axis=0) - shares @ entr(densities).sum(axis=0)
    return np.asarray(np.maximum(nats, 0) / np.log(2))


def relief(rows: Floats, is_class: Mask) -> Floats:
    """Return ReliefF: the gap to a row's nearest rows of the other class, less that to its own."""
    values = _by_range(rows)
    weights = np.zeros(rows.shape[1])
    for row, distances in enumerate(cdist(values, values, "cityblock")):
        others = np.argsort(distances, kind="stable")
        others = others[others != row]
        same = is_class[others] == is_class[row]
        for sign, nearest in (-1, others[same]), (1, others[~same]):
            weights += sign * np.abs(values[nearest[:RELIEF_NEIGHBOURS]] - values[row]).mean(axis=0)
    return weights / len(rows)


def _by_range(rows: Floats) -> Floats:
    span = np.ptp(rows, axis=0)
    return np.asarray((rows - rows.min(axis=0)) / np.where(span > 0, span, 1.0))
