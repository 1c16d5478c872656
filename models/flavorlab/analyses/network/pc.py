"""The order-independent PC skeleton (Colombo and Maathuis 2014), tested by Fisher's z."""

from itertools import combinations
from math import comb

import numpy as np
from scipy.special import ndtri

from flavorlab.algebra import NEGLIGIBLE, correlations
from flavorwatch.arrays import Floats, Ints, Mask

# A hub's subsets grow exponentially. Past this many tests at one level, its edges are tested
# from their other ends alone.
MAX_TESTS = 500_000


def pc_skeleton(values: Floats, *, level: float = 0.05, lost_df: int = 0) -> Mask:
    """Return the pairs that no subset of either end's neighbours makes independent."""
    matrix = correlations(values)
    graph = ~np.eye(len(matrix), dtype=bool)
    df = len(values) - lost_df - 3
    for size in range(df):
        if graph.sum(axis=1).max() <= size:
            break
        critical = np.tanh(ndtri(1 - level / 2) / np.sqrt(df - size))
        separated = np.zeros_like(graph)
        for node, row in enumerate(graph):
            neighbours = np.flatnonzero(row)
            if 0 < comb(len(neighbours), size) * (len(neighbours) - size) <= MAX_TESTS:
                separated[node, neighbours] = _weakest(matrix, node, neighbours, size) < critical
        # Edges go only once the level is complete, so the order of the columns cannot matter.
        graph &= ~(separated | separated.T)
    return graph


def _weakest(matrix: Floats, node: int, neighbours: Ints, size: int) -> Floats:
    """Return each neighbour's smallest partial correlation with `node`, given `size` others."""
    members = np.append(neighbours, node)
    local = matrix[np.ix_(members, members)]
    subsets = np.array(list(combinations(range(len(neighbours)), size)), dtype=np.int64)
    links = local[subsets]
    given = local[subsets[:, :, None], subsets[:, None, :]] + NEGLIGIBLE * np.eye(size)
    slopes = np.linalg.solve(given, links)
    variances = np.maximum(1 - (slopes * links).sum(axis=1), NEGLIGIBLE)
    covariances = local[-1] - (slopes * links[:, :, -1:]).sum(axis=1)
    partial = np.abs(covariances) / np.sqrt(variances * variances[:, -1:])
    np.put_along_axis(partial, subsets, np.inf, axis=1)
    return np.asarray(partial[:, :-1].min(axis=0))
