"""Places for a network's nodes at which no two labels overlap."""

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from flavorwatch.arrays import Floats, Ints

CELLS_PER_NODE = 2.2
ROUNDS = 6
NEARBY_CELLS = 30
# Costs beside an edge's length, in cell widths.
COVERED_LABEL_COST = 5.0
CROSSING_COST = 1.0
LABEL_SHARE = 0.45
BENDS = np.outer([0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8], [1, -1]).ravel()


def grid_layout(count: int, edges: Ints, columns: int, aspect: float) -> Floats:
    """Return (nodes, 2) centres of distinct cells, each 1 wide and `aspect` high, laid as bricks.

    A stress layout gives the shape. Nodes then move to nearby free cells that shorten their
    edges, cross fewer others, and keep edges from running under labels.
    """
    rows = int(np.ceil(count * CELLS_PER_NODE / columns)) + 1
    cells = np.array([(c + r % 2 / 2, r * aspect) for r in range(rows) for c in range(columns)])
    wanted = _stress_layout(count, edges) * cells.max(axis=0)
    taken = linear_sum_assignment(cdist(wanted, cells, "sqeuclidean"))[1]
    half_label = LABEL_SHARE * np.array([1, 0.8 * aspect])
    for _ in range(ROUNDS):
        before = taken.copy()
        for node in range(count):
            places, own = cells[taken], (edges == node).any(axis=1)
            partners = places[edges[own].sum(axis=1) - node]
            free = np.setdiff1d(np.arange(len(cells)), taken)
            nearest = np.argsort(cdist(cells[free], partners.mean(axis=0, keepdims=True))[:, 0])
            options = np.append(taken[node], free[nearest[:NEARBY_CELLS]])
            starts, ends = cells[options][:, None, None], partners[None, :, None]
            tails, heads = places[edges[~own, 0]], places[edges[~own, 1]]
            covered = _covers(starts, ends, np.delete(places, node, axis=0), half_label).sum((1, 2))
            covered += _covers(tails, heads, starts, half_label).sum((1, 2))
            costs = (
                (cdist(cells[options], partners) ** 1.5).sum(axis=1)
                + COVERED_LABEL_COST * covered
                + CROSSING_COST * _cross(starts, ends, tails, heads).sum((1, 2))
            )
            taken[node] = options[costs.argmin()]
        if (taken == before).all():
            break
    return np.asarray(cells[taken] - cells[taken].min(axis=0))


def bend(places: Floats, half_labels: Floats, source: int, target: int) -> float:
    """Return the slightest arc, as matplotlib's `rad`, that best avoids other labels."""
    start, end = places[source], places[target]
    along = np.linspace(0, 1, 60)[:, None]
    sideways = BENDS[:, None, None] * (end - start)[::-1] * [1, -1]
    arcs = start + along * (end - start) + 2 * along * (1 - along) * sideways
    others = np.delete(np.arange(len(places)), [source, target])
    offsets = np.abs(arcs[:, :, None] - places[others]) / half_labels[others]
    # A line through a label's middle looks like that label's own; one across a corner does not.
    depths = np.maximum(1 - offsets.max(axis=3).min(axis=1), 0)
    low, high = (places - half_labels).min(axis=0), (places + half_labels).max(axis=0)
    outside = ((arcs < low) | (arcs > high)).any(axis=(1, 2))
    return float(
        BENDS[np.where(outside, np.inf, depths.sum(axis=1) + 0.1 * np.abs(BENDS)).argmin()]
    )


def _stress_layout(count: int, edges: Ints) -> Floats:
    """Return places in the unit square, with separate parts a little beyond the longest path."""
    links = np.zeros((count, count))
    links[edges[:, 0], edges[:, 1]] = 1
    steps = shortest_path(links, directed=False)
    steps = np.where(np.isfinite(steps), steps, 0.6 * steps[np.isfinite(steps)].max() + 1)
    distances = {node: dict(enumerate(row)) for node, row in enumerate(steps)}
    places = np.array(list(nx.kamada_kawai_layout(nx.empty_graph(count), distances).values()))
    # Half-way to their ranks, the places fill the square and leave the core room.
    even = places.argsort(axis=0).argsort(axis=0) / (count - 1)
    return np.asarray((even + (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)) / 2)


def _turn(start: Floats, end: Floats, point: Floats) -> Floats:
    along, to = end - start, point - start
    return np.asarray(along[..., 0] * to[..., 1] - along[..., 1] * to[..., 0])


def _cross(a: Floats, b: Floats, c: Floats, d: Floats) -> Ints:
    apart = (_turn(a, b, c) * _turn(a, b, d) < -1e-9) & (_turn(c, d, a) * _turn(c, d, b) < -1e-9)
    return apart.astype(np.int64)


def _covers(start: Floats, end: Floats, centre: Floats, half_label: Floats) -> Ints:
    """Count 1 where a segment passes through the label at `centre`, other than at its ends."""
    start, end, centre = start / half_label, end / half_label, centre / half_label
    between = ((centre - start) * (centre - end)).sum(axis=-1) < -1e-9
    near = np.abs(_turn(start, end, centre)) < np.linalg.norm(end - start, axis=-1)
    return np.asarray(between & near, dtype=np.int64)
