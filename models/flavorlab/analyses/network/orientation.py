"""Edge directions from QTLs and traits: a reconstruction of QPSO (Wang and van Eeuwijk 2014)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import shortest_path

from flavorlab.algebra import basis, residuals, standardise
from flavorlab.analyses.network.sweep import MAX_REMEMBERED_EDGES, MIN_GAIN_LOD, Skeleton, sweep
from flavorlab.analyses.network.traits import Traits
from flavorwatch.arrays import Floats, Ints, Mask

RESTARTS = 10
MAX_TURNED_EDGES = 20


@dataclass(frozen=True)
class Orientation:
    """The best acyclic orientation found, and how much each direction matters."""

    arrows: Mask  # [parent, child]
    # [parent, child]: log10 likelihood ratio against the best network with that edge reversed.
    # Infinite where the tiers fix the direction.
    lods: Floats


def orient(
    study: Traits, graph: Mask, rng: np.random.Generator, hint: Mask | None = None
) -> Orientation:
    """Direct the edges of a symmetric graph so that the traits are most likely.

    The search starts from random orderings, and from that of the acyclic arrows `hint`.
    """
    skeleton = _skeleton(study, graph)
    ends, count = skeleton.ends, len(graph)
    free = study.tiers[ends[:, 0]] == study.tiers[ends[:, 1]]
    orderings = rng.random((RESTARTS, count))
    if hint is not None:
        orderings[0] = (descendants(hint).sum(axis=0) - orderings[0]) / (count + 1)
    starts = []
    for places in study.tiers + orderings:
        heads = np.where(places[ends[:, 0]] > places[ends[:, 1]], ends[:, 0], ends[:, 1])
        starts.append((sweep(skeleton, heads, free, np.ones(count, dtype=bool)), heads))
    best, heads = max(starts, key=lambda start: start[0])

    # Forcing each edge round measures its LOD. It also finds optima that the restarts missed.
    improved = True
    while improved:
        improved = False
        lods = np.full(len(ends), np.inf)
        below = descendants(_arrows(ends, heads, count))
        for edge in np.flatnonzero(free):
            score, rival = max(_rivals(skeleton, heads, free, below, edge), key=lambda r: r[0])
            lods[edge] = max(best - score, 0.0)
            if score > best + MIN_GAIN_LOD:
                best, heads, improved = score, rival, True
                below = descendants(_arrows(ends, heads, count))

    arrows = _arrows(ends, heads, count)
    matrix = np.zeros(graph.shape)
    matrix[ends.sum(axis=1) - heads, heads] = lods
    return Orientation(arrows, np.where(_compelled(study, arrows), matrix, 0.0))


def descendants(arrows: Mask) -> Mask:
    """Return [trait, other]: whether arrows lead from a trait to the other, or it is the same."""
    return np.asarray(np.isfinite(shortest_path(arrows, method="D", unweighted=True)))


def _skeleton(study: Traits, graph: Mask) -> Skeleton:
    ends = np.ascontiguousarray(np.argwhere(np.triu(graph)))
    degrees, scaled = graph.sum(axis=1), standardise(study.values)
    incident = np.zeros((len(graph), degrees.max()), dtype=np.int64)
    covariances = np.zeros((len(graph), degrees.max() + 1, degrees.max() + 1))
    for trait, degree in enumerate(degrees):
        edges = np.flatnonzero((ends == trait).any(axis=1))
        members = np.append(ends[edges].sum(axis=1) - trait, trait)
        left = residuals(scaled[:, members], basis(study.qtl_terms(trait)))
        incident[trait, :degree] = edges
        covariances[trait, : degree + 1, : degree + 1] = left.T @ left / len(left)
    rows = float(study.observed.mean() * len(scaled) - study.lost_df)
    remembered = np.full((len(graph), 2**MAX_REMEMBERED_EDGES), np.nan)
    return Skeleton(ends, degrees, incident, covariances, rows / 2, remembered)


def _arrows(ends: Ints, heads: Ints, count: int) -> Mask:
    arrows = np.zeros((count, count), dtype=bool)
    arrows[ends.sum(axis=1) - heads, heads] = True
    return arrows


def _rivals(
    skeleton: Skeleton, heads: Ints, free: Mask, below: Mask, edge: np.intp
) -> Iterator[tuple[float, Ints]]:
    """Find the best rival orientations that have `edge` reversed, from two acyclic starts.

    One turns as little as possible. The other turns everything upstream, since a chain often
    reverses as a whole at less cost than any one link of it.
    """
    tails = skeleton.ends.sum(axis=1) - heads
    others = free & (np.arange(len(free)) != edge)
    nearest = (heads == heads[edge]) & below[tails[edge], tails]
    upstream = free & below[heads, heads[edge]]
    for turned in (nearest, upstream) if upstream.sum() <= MAX_TURNED_EDGES else (nearest,):
        rival = np.where(turned, tails, heads)
        stale = np.zeros(len(below), dtype=bool)
        stale[skeleton.ends[turned]] = True
        yield sweep(skeleton, rival, others, stale), rival


def _compelled(study: Traits, arrows: Mask) -> Mask:
    """Return the arrows that every equivalent network shares (Chickering 1995).

    No amount of data can direct the others. QTLs and lower tiers count as fixed parents.
    """
    depths = descendants(arrows).sum(axis=0)
    compelled = arrows.copy()
    markers = [{locus.name for locus in study.qtls.get(t, ())} for t in range(len(arrows))]
    for child in np.argsort(depths):
        peers = np.flatnonzero(arrows[:, child] & (study.tiers == study.tiers[child]))
        if len(peers):
            last = peers[depths[peers].argmax()]
            unshared = np.count_nonzero(arrows[:, child] & ~arrows[:, last]) > 1
            passed_over = (compelled[:, last] & ~arrows[:, child]).any()
            if markers[child] == markers[last] and not unshared and not passed_over:
                compelled[:, child] = compelled[:, last]
    return compelled
