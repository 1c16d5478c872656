"""How much of a rating's variance each class of compounds explains, by REML."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, helmert
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

from flavorlab.algebra import varies
from flavorlab.data.dataset import Dataset
from flavorlab.estimators.metabolomic.standardised import scaler
from flavorlab.validation.folds import group_means, group_numbers
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError

RESIDUAL = "(residual)"
LEAST_RESIDUAL = 1e-6
# Each step inverts a matrix of rows by rows.
ROWS_PER_CLASS, MOST_ROWS = 5, 3000


@dataclass(frozen=True)
class Share:
    """One class's part of the variance, in percent, by two measures.

    `share` is of the variance among the samples, under Gaussian kernels. `component` is what the
    paper's authors computed: the variance component over the sum of them, under the kernels
    `1 - d / max(d)`. Those are rough enough to absorb noise, and their components include an
    offset common to all samples, so that measure understates the residual.
    """

    name: str
    compounds: int
    share: float
    share_se: float
    component: float
    component_se: float


def variance_shares(dataset: Dataset, labels: Sequence[str]) -> list[Share]:
    """Fit one random effect for each class that `labels` gives the inputs. The residual is last.

    A group's rows are averaged: replicates share their rating's error, which any class would fit.
    """
    groups = group_numbers(dataset.groups, len(dataset.rows))
    scaled = scaler().fit_transform(group_means(dataset.rows, groups))
    target = group_means(dataset.target, groups)
    varied = np.where(varies(scaled), labels, "")
    classes = {name: varied == name for name in dict.fromkeys(varied.tolist()) if name}
    if not classes or len(target) > MOST_ROWS or len(target) < ROWS_PER_CLASS * len(classes):
        raise UserError(
            f"{dataset.source} has {len(target)} samples of {dataset.target_name!r} and "
            f"{len(classes)} classes that vary. Variance shares need a class, {ROWS_PER_CLASS} "
            f"rows a class, and at most {MOST_ROWS} rows. Merge classes, or change the rows."
        )
    distances = np.array([squareform(pdist(scaled[:, columns])) for columns in classes.values()])
    gaussian = np.exp(-0.5 * distances**2 / (distances**2).mean(axis=(1, 2), keepdims=True))
    tent = 1 - distances / distances.max(axis=(1, 2), keepdims=True)
    # REML is maximum likelihood on contrasts, which are free of the mean.
    basis = helmert(len(target))
    contrasts = basis @ target / target.std()
    smooth, published = (basis @ [*own, np.eye(len(target))] @ basis.T for own in (gaussian, tent))
    figures = 100 * np.column_stack(
        [
            *_sample_shares(smooth, contrasts, *reml(smooth, contrasts)),
            *_component_shares(*reml(published, contrasts)),
        ]
    )
    counts = {name: int(columns.sum()) for name, columns in classes.items()} | {RESIDUAL: 0}
    return [
        Share(*named, *row) for named, row in zip(counts.items(), figures.tolist(), strict=True)
    ]


def reml(kernels: Floats, contrasts: Floats) -> tuple[Floats, Floats]:
    """Return the variance of each of `kernels` [k, n, n], and the estimates' covariance [k, k].

    The last kernel is the residual's. The covariance is the inverse of the Fisher information.
    """

    def solve(variances: Floats) -> tuple[Floats, float]:
        factor = cho_factor(np.tensordot(variances, kernels, 1))
        return cho_solve(factor, np.eye(len(contrasts))), 2 * np.log(factor[0].diagonal()).sum()

    def deviance(variances: Floats) -> tuple[float, Floats]:
        inverse, log_determinant = solve(variances)
        weighted = inverse @ contrasts
        gradient = np.tensordot(kernels, inverse - np.outer(weighted, weighted))
        return log_determinant + float(contrasts @ weighted), gradient

    bounds = [(0.0, None)] * (len(kernels) - 1) + [(LEAST_RESIDUAL, None)]
    start = np.full(len(kernels), 0.5)
    fit = minimize(deviance, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12)
    whitened = solve(fit.x)[0] @ kernels
    information = np.einsum("aij,bji->ab", whitened, whitened) / 2
    # The small ridge gives two classes that cannot be told apart a vast error, not a crash.
    return fit.x, np.linalg.inv(information + 1e-6 * np.eye(len(kernels)))


def _sample_shares(
    kernels: Floats, contrasts: Floats, variances: Floats, covariance: Floats
) -> tuple[Floats, Floats]:
    """Return each predicted effect's covariance with the target, over the target's variance.

    The effects sum to the target, so the shares sum to 1. The standard errors take in the doubt
    about the effects and, by the delta method, about the variances.
    """
    inverse = np.linalg.inv(np.tensordot(variances, kernels, 1))
    loads, unit_effects = kernels @ contrasts, kernels @ (inverse @ contrasts)
    parts, passed = unit_effects @ contrasts, variances[:, None] * loads @ inverse
    slopes = np.diag(parts) - passed @ unit_effects.T
    doubts = variances * ((contrasts - passed) * loads).sum(axis=1)
    errors = np.sqrt(np.abs(doubts + (slopes @ covariance @ slopes.T).diagonal()))
    return variances * parts / (contrasts @ contrasts), errors / (contrasts @ contrasts)


def _component_shares(variances: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """Return each variance's share of their sum, and its standard error by the delta method."""
    shares = variances / variances.sum()
    slopes = (np.eye(len(shares)) - shares[:, None]) / variances.sum()
    return shares, np.sqrt(np.abs((slopes @ covariance @ slopes.T).diagonal()))
