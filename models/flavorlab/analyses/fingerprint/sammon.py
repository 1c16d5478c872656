"""Sammon's (1969) map: points in a plane whose distances follow given ones, short ones the best."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

from flavorwatch.arrays import Floats

RANDOM_STARTS = 10


@dataclass(frozen=True)
class SammonMap:
    """The points [items, 2], and the stress: 0 for a perfect map, and up to 0.1 for a fair one."""

    points: Floats
    stress: float


def sammon_map(distances: Floats, rng: np.random.Generator) -> SammonMap:
    """Map a square matrix of positive distances, from classical scaling and from random starts."""
    wanted = squareform(distances)

    def stress_and_slope(flat: Floats) -> tuple[float, Floats]:
        points = flat.reshape(-1, 2)
        mapped = np.maximum(pdist(points), 1e-12)
        pull = squareform(2 * (mapped - wanted) / (wanted * mapped * wanted.sum()))
        slope = pull.sum(axis=1, keepdims=True) * points - pull @ points
        return float(np.sum((mapped - wanted) ** 2 / wanted) / wanted.sum()), slope.ravel()

    centring = np.eye(len(distances)) - 1 / len(distances)
    variances, axes = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    classical = axes[:, :-3:-1] * np.sqrt(np.maximum(variances[:-3:-1], 0))
    starts = [classical, *rng.normal(0, wanted.mean(), (RANDOM_STARTS, *classical.shape))]
    fits = [minimize(stress_and_slope, s.ravel(), jac=True, method="L-BFGS-B") for s in starts]
    best = min(fits, key=lambda fit: fit.fun)
    points = centring @ best.x.reshape(-1, 2)
    # Any rotation is as good, so lay the longest direction across the page.
    return SammonMap(points @ np.linalg.svd(points)[2].T, float(best.fun))
