"""The local search of QPSO, as Numba kernels."""

from typing import NamedTuple

import numpy as np

from flavorlab.algebra import NEGLIGIBLE
from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.jit import kernel

# With more free edges than this at an edge's two ends, only that edge is flipped.
MAX_JOINT_EDGES = 8
# A trait with at most this many edges remembers the score of each set of parents.
MAX_REMEMBERED_EDGES = 12
MIN_GAIN_LOD = 1e-6


class Skeleton(NamedTuple):
    """An undirected graph with what it takes to score any orientation of it.

    An orientation is `heads`: for each edge, the trait that it points to.
    """

    ends: Ints  # (edges, 2)
    degrees: Ints
    incident: Ints  # (traits, largest degree): each trait's edges
    # For each trait, the covariances of its neighbours and then itself, given its QTLs.
    covariances: Floats
    half_rows: float
    remembered: Floats  # (traits, 2 ** MAX_REMEMBERED_EDGES), NaN until scored


@kernel
def sweep(skeleton: Skeleton, heads: Ints, free: Mask, stale: Mask) -> float:
    """Improve `heads` in place around the `stale` traits until nothing changes.

    Return the log10 likelihood, up to a constant.
    """
    ends = skeleton.ends
    while stale.any():
        changed = np.zeros_like(stale)
        for edge in range(len(heads)):
            if free[edge] and (stale[ends[edge, 0]] or stale[ends[edge, 1]]):
                _improve(skeleton, heads, edge, _joint_edges(skeleton, free, edge), changed)
        # A trait's new parents alter what is best for each of its neighbours.
        stale = np.zeros_like(stale)
        for one, other in ends:
            if changed[one] or changed[other]:
                stale[one] = stale[other] = True
    total = 0.0
    for trait in range(len(stale)):
        total += _score(skeleton, heads, trait)
    return total


@kernel
def _joint_edges(skeleton: Skeleton, free: Mask, edge: int) -> Ints:
    joint = [edge]
    for trait in skeleton.ends[edge]:
        for other in skeleton.incident[trait, : skeleton.degrees[trait]]:
            if other != edge and free[other]:
                joint.append(other)
    return np.array(joint if len(joint) <= MAX_JOINT_EDGES else [edge])


@kernel
def _improve(skeleton: Skeleton, heads: Ints, edge: int, joint: Ints, changed: Mask) -> None:
    """Keep the best acyclic orientation of the `joint` edges. A state's bits are its flips."""
    ends = skeleton.ends
    gains, own = np.zeros(1 << len(joint)), np.empty(1 << len(joint))
    touched = np.zeros(len(changed), dtype=np.int64)
    for bit, other in enumerate(joint):
        touched[ends[other, 0]] |= 1 << bit
        touched[ends[other, 1]] |= 1 << bit
    for trait, bits in enumerate(touched):
        if bits:
            # A trait's score hangs on its own edges alone, so far fewer states need scoring.
            for state in range(len(gains)):
                if state & bits == state:
                    _flip(ends, heads, joint, state)
                    own[state] = _score(skeleton, heads, trait)
                    _flip(ends, heads, joint, state)
                gains[state] += own[state & bits] - own[0]

    while gains.max() > MIN_GAIN_LOD:
        best = int(gains.argmax())
        _flip(ends, heads, joint, best)
        if not _on_cycle(skeleton, heads, edge):
            for trait, bits in enumerate(touched):
                changed[trait] |= bits & best != 0
            return
        _flip(ends, heads, joint, best)
        gains[best] = 0


@kernel
def _flip(ends: Ints, heads: Ints, joint: Ints, state: int) -> None:
    for bit, edge in enumerate(joint):
        if state >> bit & 1:
            heads[edge] = ends[edge, 0] + ends[edge, 1] - heads[edge]


@kernel
def _score(skeleton: Skeleton, heads: Ints, trait: int) -> float:
    if skeleton.degrees[trait] > MAX_REMEMBERED_EDGES:
        return _log_likelihood(skeleton, heads, trait)
    parents = 0
    for slot in range(skeleton.degrees[trait]):
        parents |= (heads[skeleton.incident[trait, slot]] == trait) << slot
    if np.isnan(skeleton.remembered[trait, parents]):
        skeleton.remembered[trait, parents] = _log_likelihood(skeleton, heads, trait)
    return float(skeleton.remembered[trait, parents])


@kernel
def _log_likelihood(skeleton: Skeleton, heads: Ints, trait: int) -> float:
    """Eliminate the parents from the trait's covariances, which leaves its residual variance."""
    own = skeleton.degrees[trait]
    matrix = skeleton.covariances[trait, : own + 1, : own + 1].copy()
    for slot in range(own):
        if heads[skeleton.incident[trait, slot]] == trait and matrix[slot, slot] > NEGLIGIBLE:
            for row in range(slot + 1, own + 1):
                slope = matrix[row, slot] / matrix[slot, slot]
                for column in range(slot + 1, row + 1):
                    matrix[row, column] -= slope * matrix[column, slot]
    return float(-skeleton.half_rows * np.log10(max(matrix[own, own], NEGLIGIBLE)))


@kernel
def _on_cycle(skeleton: Skeleton, heads: Ints, edge: int) -> bool:
    """Tell whether either end of `edge` is its own descendant, as any new cycle would make it."""
    for start in skeleton.ends[edge]:
        seen = np.zeros(len(skeleton.degrees), dtype=np.bool_)
        waiting = [start]
        while waiting:
            trait = waiting.pop()
            for other in skeleton.incident[trait, : skeleton.degrees[trait]]:
                child = heads[other]
                if child != trait and not seen[child]:
                    seen[child] = True
                    waiting.append(child)
        if seen[start]:
            return True
    return False
