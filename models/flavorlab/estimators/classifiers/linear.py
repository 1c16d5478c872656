"""Linear discriminants: shrinkage LDA, with or without the order of stages, PC-LDA and PLS-DA."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from flavorlab.estimators.classifiers.candidates import LabelledRows, Scorer
from flavorlab.export import primitives as ops
from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats, Ints

SHRINKAGES = (0.03, 0.2, 0.5, 0.9)
SELECTION_SIZES = (500, 200, 40, 8)
# The weight on a bend in the path of the stages' means, in rows of an average class.
STIFFNESS = {"on a smooth path": 1.0, "on a straight path": 100.0}
# A column's variance within the classes is drawn to the typical one, as if by this many rows.
PRIOR_ROWS = 4
SHARED_FACTORS = 3
MOST_PLS_COMPONENTS = 12


@dataclass(frozen=True)
class Linear:
    """Scores that are a weighted sum of some columns."""

    columns: Ints
    weights: Floats
    intercepts: Floats

    def scores(self, rows: Floats) -> Floats:
        return rows[:, self.columns] @ self.weights + self.intercepts

    def to_onnx(self, graph: Graph, rows: str) -> str:
        chosen = ops.columns(graph, rows, self.columns)
        return ops.linear(graph, chosen, self.weights, self.intercepts)


def separation(training: LabelledRows) -> Floats:
    """Return a multiple of each column's F ratio, with moderated variances."""
    freedom = max(len(training.rows) - len(training.counts), 1)
    residuals = (training.rows - training.means[training.codes]) / np.sqrt(freedom)
    between = training.counts @ (training.means - training.rows.mean(axis=0)) ** 2
    return np.asarray(between / _spread(residuals, freedom) ** 2)


def best_first(columns: Ints, merit: Floats) -> Ints:
    """Sort `columns` by falling `merit`, which has a value for every column of the rows."""
    return columns[np.argsort(-merit[columns], kind="stable")]


def shrinkage_discriminants(training: LabelledRows) -> Iterator[tuple[str, Scorer]]:
    """Yield LDA for each view, number of columns kept, shrinkage and use of the stages' order."""
    freedom = max(len(training.rows) - len(training.counts), 1)
    for (path, means), (view, columns) in product(_class_means(training), training.views.items()):
        residuals = (training.rows - means[training.codes])[:, columns] / np.sqrt(freedom)
        spread = _spread(residuals, freedom)
        ranked = _each_pair_in_turn(means[:, columns] / spread)
        unit = _own_spread(residuals, spread, freedom)
        for size in (len(ranked), *(s for s in SELECTION_SIZES if 1.5 * s <= len(ranked))):
            kept = ranked[:size]
            centres = (means[:, columns[kept]] / unit[kept]).T
            for shrinkage, solved in _solve_shrunk(residuals[:, kept] / unit[kept], centres):
                intercepts = -0.5 * (centres * solved).sum(axis=0)
                yield (
                    f"LDA shrunk by {shrinkage}, {size} {view}{path}",
                    Linear(columns[kept], solved / unit[kept, None], intercepts),
                )


def _spread(residuals: Floats, freedom: int) -> Floats:
    """Return each column's moderated standard deviation, from residuals over root `freedom`."""
    variances = (residuals**2).sum(axis=0)
    varies = variances > 1e-12
    typical = np.median(variances[varies]) if varies.any() else 1.0
    moderated = (freedom * variances + PRIOR_ROWS * typical) / (freedom + PRIOR_ROWS)
    return np.asarray(np.sqrt(moderated))


def _own_spread(residuals: Floats, spread: Floats, freedom: int) -> Floats:
    """Return the spread that is left without the few factors that move many columns together.

    Shrinking towards it keeps those factors, such as dilution or one pathway, in the covariance.
    """
    factors = min(SHARED_FACTORS, min(freedom, residuals.shape[1]) // 5)
    if not factors:
        return spread
    scaled = residuals / spread
    # The smaller Gram matrix gives the leading singular vectors far sooner than an SVD.
    if scaled.shape[1] > len(scaled):
        shared = np.linalg.eigh(scaled @ scaled.T)[1][:, -factors:]
    else:
        shared = np.linalg.qr(scaled @ np.linalg.eigh(scaled.T @ scaled)[1][:, -factors:])[0]
    own = residuals - shared @ (shared.T @ residuals)
    return _spread(own * np.sqrt(freedom / (freedom - factors)), freedom - factors)


def _each_pair_in_turn(centres: Floats) -> Ints:
    """Let each pair of classes pick its best column in turn.

    By F ratio alone, the classes that lie far apart would take every place from the close ones.
    """
    first, second = np.triu_indices(len(centres), 1)
    gaps = np.abs(centres[first] - centres[second])
    first_pick = np.argsort(np.argsort(-gaps, axis=1, kind="stable"), axis=1).min(axis=0)
    return np.lexsort((-gaps.max(axis=0), first_pick))


def _class_means(training: LabelledRows) -> Iterator[tuple[str, Floats]]:
    """Yield the plain means and, for stages, means that borrow from the neighbouring stages."""
    yield "", training.means
    if training.stages is not None:
        bends = np.diff(np.eye(len(training.counts))[training.stages], 2, axis=0)
        counts = np.diag(training.counts)
        for path, stiffness in STIFFNESS.items():
            penalty = stiffness * training.counts.mean() * bends.T @ bends
            yield f", stages {path}", np.linalg.solve(counts + penalty, counts @ training.means)


def _solve_shrunk(residuals: Floats, centres: Floats) -> Iterator[tuple[float, Floats]]:
    """Solve `((1 - s) R'R + s I) W = centres` for each shrinkage, in the smaller dimension of R."""
    wide = residuals.shape[1] > len(residuals)
    gram = residuals @ residuals.T if wide else residuals.T @ residuals
    right = residuals @ centres if wide else centres
    for shrinkage in SHRINKAGES:
        solved = np.linalg.solve((1 - shrinkage) * gram + shrinkage * np.eye(len(gram)), right)
        if wide:
            solved = (centres - (1 - shrinkage) * residuals.T @ solved) / shrinkage
        yield shrinkage, np.asarray(solved)


def discriminant_axes(training: LabelledRows, components: int) -> Floats:
    """Return the discriminant functions [columns, functions] of the first principal components.

    Classes have unit variance along each, so distances there are Mahalanobis distances.
    """
    centre = training.rows.mean(axis=0)
    freedom = max(len(training.rows) - len(training.counts), 2)
    # Near the number of rows, the covariance within the classes is too poorly known to invert.
    loadings = training.loadings[: min(components, 2 * freedom // 3)].T
    residuals = (training.rows - training.means[training.codes]) @ loadings
    variances, directions = np.linalg.eigh(residuals.T @ residuals / freedom)
    whitening = loadings @ directions / np.sqrt(np.maximum(variances, 1e-9 * variances[-1] + 1e-30))
    between = np.sqrt(training.counts)[:, None] * (training.means - centre) @ whitening
    rotation = np.linalg.svd(between, full_matrices=False)[2][: len(training.counts) - 1]
    return np.asarray(whitening @ rotation.T)


def principal_discriminants(training: LabelledRows) -> Iterator[tuple[str, Scorer]]:
    """Yield PC-LDA on several numbers of components."""
    columns = np.arange(training.rows.shape[1])
    for components in (2, 4, 8, 14, 22, 32):
        axes = discriminant_axes(training, components)
        centres = training.means @ axes
        yield (
            f"LDA on up to {components} principal components",
            Linear(columns, axes @ centres.T, -0.5 * (centres**2).sum(axis=1)),
        )


def partial_least_squares(training: LabelledRows) -> Iterator[tuple[str, Scorer]]:
    """Yield PLS-DA, the regression of class membership on centred columns, for each rank.

    scikit-learn's iteration fails when the columns run out of covariance with the classes, as they
    do in a small fold. Here the further components then add nothing.
    """
    centre, shares = training.rows.mean(axis=0), training.membership.mean(axis=0)
    residuals, targets = training.rows - centre, training.membership - shares
    negligible = 1e-9 * np.linalg.norm(training.rows)
    rotations, loadings = np.zeros((2, len(centre), MOST_PLS_COMPONENTS))
    weights = np.zeros((len(centre), len(shares)))
    for rank in range(MOST_PLS_COMPONENTS):
        directions, covariances, _ = np.linalg.svd(residuals.T @ targets, full_matrices=False)
        if covariances[0] > negligible:
            direction = directions[:, 0]
            scores = residuals @ direction
            rotations[:, rank] = direction - rotations @ (loadings.T @ direction)
            loadings[:, rank] = scores @ residuals / (scores @ scores)
            weights = weights + np.outer(rotations[:, rank], scores @ targets / (scores @ scores))
            residuals = residuals - np.outer(scores, loadings[:, rank])
        yield (
            f"PLS-DA on up to {rank + 1} components",
            Linear(np.arange(len(centre)), weights, shares - centre @ weights),
        )
