"""Standardising and least squares, safe against constant and repeated columns."""

import numpy as np
from scipy.special import ndtri

from flavorwatch.arrays import Floats, Mask

# A share of variance below this is rounding error.
NEGLIGIBLE = 1e-10


def varies(values: Floats) -> Mask:
    """Return the columns that hold more than one value, gaps aside."""
    return np.asarray(np.fmax.reduce(values) > np.fmin.reduce(values))


def normal_scores(values: Floats) -> Floats:
    """Return each column's ranks on a Gaussian scale, where no outlier can make a correlation.

    Ties fall at random, or the rare detections of a compound would be outliers still.
    """
    lots, gaps = np.random.default_rng(0).random(values.shape), np.isnan(values)
    ranks = np.lexsort((lots, values), axis=0).argsort(axis=0)
    return np.asarray(ndtri(np.where(gaps, np.nan, ranks + 0.5) / (~gaps).sum(axis=0)))


def standardise(values: Floats) -> Floats:
    """Give each column mean 0 and variance 1. A constant column becomes zeros."""
    spreads = np.where(varies(values), values.std(axis=0), np.inf)
    scaled: Floats = (values - values.mean(axis=0)) / spreads
    return scaled


def correlations(values: Floats) -> Floats:
    """Return the correlation matrix, in which a constant column correlates with nothing."""
    scaled = standardise(values)
    matrix = scaled.T @ scaled / len(scaled)
    np.fill_diagonal(matrix, 1.0)
    return matrix


def basis(columns: Floats) -> Floats:
    """Return orthonormal columns that span the centred `columns`, leading components first."""
    vectors, sizes, _ = np.linalg.svd(standardise(columns), full_matrices=False)
    return np.asarray(vectors[:, sizes**2 > NEGLIGIBLE * len(columns)])


def residuals(values: Floats, known: Floats) -> Floats:
    """Return what a mean and the orthonormal columns `known` leave of `values`."""
    centred: Floats = values - values.mean(axis=0)
    return centred - known @ (known.T @ centred)


def unit_length(columns: Floats) -> Floats:
    """Scale what is left of standardised columns to length 1, and rounding error to nothing."""
    sizes = (columns**2).sum(axis=0)
    return np.asarray(columns / np.sqrt(np.where(sizes > NEGLIGIBLE * len(columns), sizes, np.inf)))


def partial_shares(target: Floats, candidates: Floats, known: Floats) -> Floats:
    """Return the share that each candidate explains of what the basis `known` leaves of a target.

    The target and the candidates are standardised.
    """
    return (unit_length(residuals(target, known)) @ unit_length(residuals(candidates, known))) ** 2
