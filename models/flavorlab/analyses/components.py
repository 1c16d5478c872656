"""Principal components of centred rows, how many are real, and how well they part two classes."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import mannwhitneyu

from flavorlab.validation.significance import binomial_p, permutation_p
from flavorwatch.arrays import Floats, Ints, Mask

MOST_COMPONENTS = 15
BLOCKS = 7
ERROR_TOLERANCE = 0.02
PERMUTATIONS = 1999


@dataclass(frozen=True)
class Components:
    """`scores` [rows, components], `loadings` [components, columns], and shares of variance."""

    scores: Floats
    loadings: Floats
    shares: Floats


@dataclass(frozen=True)
class ScoreTests:
    """Scott et al.'s three comparisons of two classes' scores. `best` counts from 0.

    The first two pick the best of the informative components, so their P values are multiplied
    by the number of those.
    """

    informative: int
    best: int
    best_share: float
    best_loadings: Floats
    axis_accuracy: float
    axis_p: float
    mann_whitney_p: float
    mahalanobis: float
    mahalanobis_p: float


def principal_components(rows: Floats) -> Components:
    """Centre the rows, without scaling them, and decompose them."""
    left, singular, loadings = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return Components(left * singular, loadings, singular**2 / max((singular**2).sum(), 1e-300))


def informative_components(rows: Floats) -> int:
    """Return the fewest components that predict left-out cells about as well as any number.

    A cell's score comes from a decomposition without its column, and its loading from one without
    its row (Eastment and Krzanowski 1982). Rows and columns are left out a seventh at a time.
    """
    centred = rows - rows.mean(axis=0)
    most = min(MOST_COMPONENTS, *(size - -(-size // BLOCKS) - 1 for size in centred.shape))
    if most < 1:
        return 0
    scores = _factor_without_own_column(centred, most)
    loadings = _factor_without_own_column(centred.T, most)
    whole = principal_components(centred)
    residuals, errors = centred, [np.sum(centred**2)]
    for count in range(most):
        # A decomposition's signs are arbitrary, so each is turned to agree with the whole one.
        left = scores[:, :, count] * np.sign(scores[:, :, count] @ whole.scores[:, [count]])
        right = loadings[:, :, count] * np.sign(loadings[:, :, count] @ whole.loadings[[count]].T)
        residuals = residuals - left[_blocks(centred.shape[1])].T * right[_blocks(len(centred))]
        errors.append(np.sum(residuals**2))
    # Stopping at the first rise would fail where one peak makes up the first component.
    return int(np.argmax(np.array(errors) <= (1 + ERROR_TOLERANCE) * min(errors)))


def _blocks(size: int) -> Ints:
    return np.arange(size) % BLOCKS


def _factor_without_own_column(matrix: Floats, most: int) -> Floats:
    """Return U sqrt(S) of the matrix less each block of columns, [blocks, rows, components]."""
    factors = []
    for block in range(BLOCKS):
        kept = _blocks(matrix.shape[1]) != block
        left, singular, _ = np.linalg.svd(matrix[:, kept], full_matrices=False)
        factors.append(left[:, :most] * np.sqrt(singular[:most] / np.sqrt(kept.mean())))
    return np.array(factors)


def compare_scores(rows: Floats, is_class: Mask, rng: np.random.Generator) -> ScoreTests:
    """Test the scores of a PCA of two classes, on one component if none is informative."""
    components, informative = principal_components(rows), informative_components(rows)
    # A Mahalanobis distance needs more rows than components.
    count = max(min(informative, len(rows) - 3), 1)
    scores = components.scores[:, :count]
    rank_p = np.nan_to_num(mannwhitneyu(scores[is_class], scores[~is_class]).pvalue, nan=1.0)
    best = int(rank_p.argmin())
    agreeing = ((scores > 0) == is_class[:, None]).sum(axis=0)
    parted = int(np.maximum(agreeing, len(rows) - agreeing).max())
    labellings = np.vstack([is_class, rng.permuted(np.tile(is_class, (PERMUTATIONS, 1)), axis=1)])
    distances = _mahalanobis(scores, labellings)
    return ScoreTests(
        informative=informative,
        best=best,
        best_share=float(components.shares[best]),
        best_loadings=components.loadings[best],
        axis_accuracy=parted / len(rows),
        # Either side of the axis could have been the class's, hence the 2.
        axis_p=min(2 * count * binomial_p(parted, is_class), 1.0),
        mann_whitney_p=min(count * float(rank_p[best]), 1.0),
        mahalanobis=float(distances[0]),
        mahalanobis_p=permutation_p(distances[0], distances[1:]),
    )


def _mahalanobis(scores: Floats, labellings: Mask) -> Floats:
    """Return the distance between two classes' means, by their pooled covariance, a labelling.

    Scores are uncorrelated, so the distance follows from the variance that the labels explain.
    """
    rows, share = len(scores), labellings[0].mean()
    unit_scores = scores / np.maximum(np.linalg.norm(scores, axis=0), 1e-300)
    explained = ((labellings @ unit_scores) ** 2).sum(axis=1) / (rows * share * (1 - share))
    ratio = explained / np.maximum(1 - explained, 1e-12)
    return np.asarray(np.sqrt(ratio * (rows - 2) / (rows * share * (1 - share))))
