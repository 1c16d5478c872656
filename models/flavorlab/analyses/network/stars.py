"""Neighbourhood lasso (Meinshausen and Bühlmann 2006), its penalty set by StARS (Liu et al. 2010).

The grid, the subsamples and the rule for the penalty are those of the R package huge.
"""

import numpy as np

from flavorlab.algebra import correlations
from flavorlab.estimators.sparse.descent import descend
from flavorwatch.arrays import Floats, Mask
from flavorwatch.jit import kernel

PENALTIES = 30
SMALLEST_PENALTY_SHARE = 0.1
SUBSAMPLES = 20
TOLERANCE = 1e-4


def stars_graph(values: Floats, rng: np.random.Generator, *, threshold: float = 0.1) -> Mask:
    """Return the graph of the last penalty whose edges vary less than `threshold` over subsamples.

    All subsamples go down the path together, so the dense end, which costs most, is never fitted.
    """
    rows, count = values.shape
    whole = _Neighbourhoods(values)
    largest = np.abs(whole.gram - np.eye(count)).max()
    size = int(10 * np.sqrt(rows) if rows > 144 else 0.8 * rows)
    parts = [_Neighbourhoods(values[rng.permutation(rows)[:size]]) for _ in range(SUBSAMPLES)]
    graph = np.zeros((count, count), dtype=bool)
    for penalty in largest * np.geomspace(1, SMALLEST_PENALTY_SHARE, PENALTIES):
        share = np.mean([part.graph(penalty) for part in parts], axis=0)
        if 4 * (share * (1 - share)).sum() >= threshold * count * (count - 1):
            break
        graph = whole.graph(penalty)
    return graph


class _Neighbourhoods:
    """The lasso of each variable on all others, warm from the penalty before."""

    def __init__(self, values: Floats) -> None:
        self.gram = correlations(values)
        self.gradients = self.gram.copy()
        self.weights = np.zeros_like(self.gram)

    def graph(self, penalty: float) -> Mask:
        _fit_each(self.gram, self.gradients, self.weights, penalty)
        chosen: Mask = self.weights != 0
        return chosen | chosen.T


@kernel
def _fit_each(gram: Floats, gradients: Floats, weights: Floats, penalty: float) -> None:
    l1 = np.full(len(gram), penalty)
    for node in range(len(gram)):
        l1[node] = np.inf
        descend(gram, gradients[node], weights[node], l1, 0.0, TOLERANCE)
        l1[node] = penalty
