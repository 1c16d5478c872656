"""The covariance of the Gaussian process, and its fit by marginal likelihood.

    k = a line + a smooth surface + a surface of steps + an effect of the group + noise

Each input has a relevance in each of the first three terms. The relevances share a heavy-tailed
prior, so a few inputs can stand out, as sugars and acids do, without anyone naming them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from flavorlab.estimators.blend.views import STEP_QUANTILES, ScoreViews
from flavorwatch.arrays import Floats, Ints

# The prior medians and log standard deviations of the levels, for a target of unit variance:
# the variance of the line in scores and in plain inputs, of the two surfaces, of the groups and of
# the noise, and then the inverse squared length of the two surfaces.
LEVELS = np.array([0.2, 0.05, 0.4, 0.15, 0.1, 0.25, 1.5, 0.7])
LEVEL_SPREADS = np.array([2.0, 2.0, 2.0, 2.0, 1.5, 1.0, 1.0, 1.0])
# The log standard deviations of an input's relevance: in every term, in the line, in the surface.
RELEVANCE_SPREADS = np.array([[0.5], [0.7], [0.3]])
DEGREES_OF_FREEDOM = 8.0
# Keeps the covariance invertible when the target is an exact function of the inputs.
NOISE_FLOOR = 1e-5
MOST_ITERATIONS = 40
# No standardised parameter has reason to go further, and a wild trial step would overflow.
PARAMETER_LIMIT = 12.0


@dataclass(frozen=True)
class Block:
    """Training rows in each view, with their standardised target and their group numbers."""

    lines: Floats
    scores: Floats
    steps: Floats
    target: Floats
    groups: Ints | None

    @classmethod
    def of(cls, views: ScoreViews, scores: Floats, target: Floats, groups: Ints | None) -> Self:
        return cls(views.lines(scores), scores, views.steps(scores), target, groups)


@dataclass(frozen=True)
class Kernel:
    """The weight of each column of each view, and the variance of each term."""

    line_weights: Floats
    smooth_weights: Floats
    step_weights: Floats
    smooth_variance: float
    step_variance: float
    group_variance: float
    noise_variance: float

    @classmethod
    def of(cls, parameters: Floats) -> Self:
        """Decode parameters that are standardised under the prior: levels, then relevances."""
        levels = LEVELS * np.exp(LEVEL_SPREADS * parameters[: len(LEVELS)])
        everywhere, line, smooth = RELEVANCE_SPREADS * parameters[len(LEVELS) :].reshape(3, -1)
        relevance, steps = np.exp(everywhere) / len(everywhere), len(STEP_QUANTILES)
        return cls(
            np.outer(levels[:2], relevance * np.exp(line)).ravel(),
            levels[6] * relevance * np.exp(smooth),
            np.tile(levels[7] * relevance / steps, steps),
            *levels[2:6],
        )

    def smooth(self, scores: Floats, others: Floats) -> tuple[Floats, Floats]:
        """Return the Matérn 3/2 covariance, and its slope against the squared distance."""
        distance = np.sqrt(squared_distances(scores, others, self.smooth_weights))
        decay = self.smooth_variance * np.exp(-distance)
        return (1 + distance) * decay, -decay / 2

    def stepped(self, steps: Floats, others: Floats) -> Floats:
        """Return the radial covariance of steps, which is minus its own slope."""
        return self.step_variance * np.exp(-squared_distances(steps, others, self.step_weights))

    def covariance(self, block: Block, surfaces: Floats) -> Floats:
        """Add the other terms, and a free intercept, to the surfaces' covariance of a block."""
        scaled = block.lines * np.sqrt(self.line_weights)
        total: Floats = scaled @ scaled.T + surfaces + 1.0
        if block.groups is not None:
            total += self.group_variance * (block.groups[:, None] == block.groups)
        total[np.diag_indices_from(total)] += self.noise_variance + NOISE_FLOOR
        return total


def fit_kernel(blocks: Sequence[Block]) -> Kernel:
    """Return the most probable kernel, taking the blocks as independent."""
    start = np.zeros(len(LEVELS) + 3 * blocks[0].scores.shape[1])
    best = minimize(
        negative_log_posterior,
        start,
        args=(blocks,),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": MOST_ITERATIONS, "ftol": 2e-4},
    )
    return Kernel.of(np.clip(best.x, -PARAMETER_LIMIT, PARAMETER_LIMIT))


def negative_log_posterior(parameters: Floats, blocks: Sequence[Block]) -> tuple[float, Floats]:
    """Return the cost and its gradient, under Student's t as the prior of each parameter."""
    kernel = Kernel.of(np.clip(parameters, -PARAMETER_LIMIT, PARAMETER_LIMIT))
    costs, gradients = zip(*(_block_cost(kernel, block) for block in blocks), strict=True)
    free = DEGREES_OF_FREEDOM
    prior = (free + 1) / 2 * np.log1p(parameters**2 / free).sum()
    prior_gradient = (free + 1) * parameters / (free + parameters**2)
    gradient = np.sum(gradients, axis=0) * (np.abs(parameters) < PARAMETER_LIMIT)
    return float(sum(costs) + prior), gradient + prior_gradient


def _block_cost(kernel: Kernel, block: Block) -> tuple[float, Floats]:
    """Return the negative log marginal likelihood and its gradient.

    The gradient by any parameter is the sum of `pull` times the covariance's derivative
    (Rasmussen and Williams 2006, equation 5.9).
    """
    smooth, smooth_slope = kernel.smooth(block.scores, block.scores)
    stepped = kernel.stepped(block.steps, block.steps)
    factor, failed = lapack.dpotrf(kernel.covariance(block, smooth + stepped), lower=True)
    inputs = block.scores.shape[1]
    if failed:
        return 1e12, np.zeros(len(LEVELS) + 3 * inputs)
    half = lapack.dpotri(factor, lower=True)[0]
    inverse = half + np.tril(half, -1).T
    dual = inverse @ block.target
    pull = (inverse - np.outer(dual, dual)) / 2

    by_line = (kernel.line_weights * _quadratic_forms(pull, block.lines)).reshape(2, inputs)
    by_smooth = kernel.smooth_weights * _distance_gradient(pull * smooth_slope, block.scores)
    by_step = kernel.step_weights * _distance_gradient(-pull * stepped, block.steps)
    within_groups = 0.0 if block.groups is None else pull[block.groups[:, None] == block.groups]
    levels = [
        *by_line.sum(axis=1),
        np.vdot(pull, smooth),
        np.vdot(pull, stepped),
        kernel.group_variance * np.sum(within_groups),
        kernel.noise_variance * np.trace(pull),
        by_smooth.sum(),
        by_step.sum(),
    ]
    line = by_line.sum(axis=0)
    everywhere = line + by_smooth + by_step.reshape(-1, inputs).sum(axis=0)
    relevances = RELEVANCE_SPREADS * [everywhere, line, by_smooth]
    cost = block.target @ dual / 2 + np.log(factor.diagonal()).sum()
    return float(cost), np.concatenate([LEVEL_SPREADS * levels, relevances.ravel()])


def squared_distances(rows: Floats, others: Floats, weights: Floats) -> Floats:
    """Return the weighted squared distance of each row from each of the others."""
    squares: Floats = (rows * (-2 * weights)) @ others.T
    squares += (rows**2 @ weights)[:, None]
    squares += others**2 @ weights
    return np.maximum(squares, 0.0, out=squares)


def _quadratic_forms(matrix: Floats, columns: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", matrix @ columns, columns))


def _distance_gradient(by_distance: Floats, columns: Floats) -> Floats:
    """Carry a gradient by each pair's squared distance back to the weight of each column."""
    return np.asarray(
        2 * (by_distance.sum(axis=1) @ columns**2 - _quadratic_forms(by_distance, columns))
    )
