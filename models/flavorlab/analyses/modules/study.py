"""The weighted correlation network of the compounds, after WGCNA, with modules and betweenness."""

from collections.abc import Collection
from dataclasses import dataclass

import networkx as nx
import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from scipy.special import betainc
from scipy.stats import false_discovery_control

from flavorlab.algebra import normal_scores, varies
from flavorlab.data.dataset import choose_inputs
from flavorlab.validation.metrics import correlation
from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.errors import UserError
from flavorwatch.tables.table import Table

UNASSIGNED = 0
LEAST_MODULE = 3
LEAST_PAIRS = 10
# Betweenness takes time in the cube of this.
MOST_COMPOUNDS = 600
POWERS, USUAL_POWER, SCALE_FREE_R2 = range(1, 13), 6, 0.85
CUTS = 100
FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class CorrelationNetwork:
    """Arrays have one entry a column of the table, and so has `graph`, as its nodes.

    Modules count from 1, the largest first. `graph` has the strong correlations as edges.
    """

    correlations: Floats
    power: int
    modules: Ints
    connectivity: Floats
    betweenness: Floats
    graph: nx.Graph


def network_inputs(
    table: Table, ignore: Collection[str], keep: Collection[str] = ()
) -> tuple[list[str], Floats, list[str]]:
    """Return the names and values of the columns that can correlate, and notes on the others."""
    inputs, rows, notes = choose_inputs(table, ignore, keep)
    usable = ((~np.isnan(rows)).sum(axis=0) >= LEAST_PAIRS) & varies(rows)
    if not LEAST_MODULE <= usable.sum() <= MOST_COMPOUNDS:
        raise UserError(
            f"{table.source} has {usable.sum()} columns that vary over {LEAST_PAIRS} rows or more. "
            f"A network takes {LEAST_MODULE} to {MOST_COMPOUNDS}: add rows, or select columns."
        )
    names = np.array(inputs, dtype=object)
    notes.name("Left out, as constant or seldom measured", names[~usable])
    return names[usable].tolist(), rows[:, usable], notes


def correlation_network(
    rows: Floats, least_r: float, power: int | None = None
) -> CorrelationNetwork:
    """Weigh each pair by `|r| ** power`, by default the least power that is scale free.

    Betweenness runs over the significant pairs with `|r| >= least_r`, each `1 / |r|` long.
    """
    correlations = pairwise_correlations(rows)
    strengths = np.abs(correlations) * (1 - np.eye(len(correlations)))
    fitting = (p for p in POWERS if _scale_free_r2((strengths**p).sum(axis=0)) >= SCALE_FREE_R2)
    power = power or next(fitting, USUAL_POWER)
    adjacency = strengths**power
    strong = (strengths >= least_r) & _significant(strengths, rows)
    lengths = np.divide(1, strengths, out=np.zeros_like(strengths), where=strong)
    graph = nx.from_numpy_array(lengths, edge_attr="length")
    betweenness = np.array([*nx.betweenness_centrality(graph, weight="length").values()])
    # A module needs a strong correlation: noise, too, has a best partition.
    linked = lengths.any(axis=0)
    modules = np.full(len(lengths), UNASSIGNED)
    if linked.sum() >= LEAST_MODULE:
        modules[linked] = _modules(adjacency[np.ix_(linked, linked)])
    return CorrelationNetwork(
        correlations, power, modules, adjacency.sum(axis=0), betweenness, graph
    )


def pairwise_correlations(rows: Floats) -> Floats:
    """Return Pearson's r over the rows where both columns were measured; 0 if those are few."""
    measured = (~np.isnan(rows)).astype(float)
    values = np.nan_to_num(rows - np.nanmean(rows, axis=0))
    counts, sums, squares = measured.T @ measured, values.T @ measured, (values**2).T @ measured
    spreads = counts * squares - sums**2
    varied = spreads > 1e-9 * counts * squares
    return np.asarray(
        np.divide(
            counts * (values.T @ values) - sums * sums.T,
            np.sqrt(np.abs(spreads * spreads.T)),
            out=np.zeros_like(counts),
            where=varied & varied.T & (counts >= LEAST_PAIRS),
        )
    )


def topological_overlap(adjacency: Floats) -> Floats:
    """Return how far each pair shares its neighbours, from 0 to 1. The diagonal is not defined."""
    degrees = adjacency.sum(axis=0)
    shared = adjacency @ adjacency + adjacency
    return np.asarray(shared / (np.minimum.outer(degrees, degrees) + 1 - adjacency))


def _significant(strengths: Floats, rows: Floats) -> Mask:
    """Return the pairs that pass Benjamini and Hochberg: in few samples, chance gives a high r.

    The ranks must pass too, since one sample that is rich in two compounds makes their r alone.
    """
    measured = (~np.isnan(rows)).astype(float)
    counts = squareform(measured.T @ measured, checks=False)
    weaker = np.minimum(strengths, np.abs(pairwise_correlations(normal_scores(rows))))
    unexplained = np.maximum(1 - squareform(weaker, checks=False) ** 2, 0)
    p_values = betainc(np.maximum(counts - 2, 1) / 2, 0.5, unexplained)
    return np.asarray(squareform(false_discovery_control(p_values) <= FALSE_DISCOVERY_RATE))


def _scale_free_r2(connectivity: Floats) -> float:
    """Return the signed fit of log frequency to log connectivity, positive if hubs are rare."""
    counts, edges = np.histogram(connectivity, bins=10)
    centres = (edges[1:] + edges[:-1])[counts > 0] / 2
    r = correlation(np.log(centres), np.log(counts[counts > 0])) if len(centres) > 3 else 0.0
    return -r * abs(r)


def _modules(adjacency: Floats) -> Ints:
    """Cut the average-linkage tree of the overlaps where the network's modularity is highest."""
    distances = squareform(1 - topological_overlap(adjacency), checks=False)
    counts = np.unique(np.linspace(1, len(adjacency), CUTS).astype(int))
    cuts = cut_tree(linkage(np.maximum(distances, 0), "average"), counts).T
    degrees = adjacency.sum(axis=0)
    excess = adjacency - np.outer(degrees, degrees) / degrees.sum()
    labels = max(cuts, key=lambda cut: excess[cut[:, None] == cut].sum())
    sizes = np.bincount(labels)
    ranks = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    return np.where(sizes[labels] >= LEAST_MODULE, ranks[labels], UNASSIGNED)
