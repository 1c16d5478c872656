"""The report of `flavorlab modules`."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from flavorlab.analyses.modules.study import UNASSIGNED, CorrelationNetwork
from flavorlab.report.folder import Report
from flavorlab.report.page import Block, Grid, Plot, Section
from flavorlab.report.style import GREY, RED, category_colours, new_figure, plot_style
from flavorwatch.arrays import Floats

FILES = NODES, EDGES = "modules.csv", "correlations.csv"
MOST_NUMBERED = 120


def modules_report(
    source: str, network: CorrelationNetwork, inputs: Sequence[str], classes: Sequence[str]
) -> Report:
    """Return the network's picture, and its modules, compounds and edges as tables."""
    order = np.lexsort((-network.connectivity, network.modules, network.modules == UNASSIGNED))
    columns = inputs, classes, network.modules, network.connectivity, network.betweenness
    nodes = Grid(
        ("number", "compound", "class", "module", "connectivity", "betweenness"),
        [(j + 1, *(column[j] for column in columns)) for j in order],
        f"Module {UNASSIGNED} holds the compounds that are in none.",
    )
    pairs = sorted(network.graph.edges, key=lambda pair: -abs(network.correlations[pair]))
    edges = Grid(
        ("source", "target", "r", "weight"),
        [
            (inputs[a], inputs[b], r, abs(r) ** network.power)
            for a, b in pairs
            for r in [network.correlations[a, b]]
        ],
    )
    hubs = zip(
        *np.unique(network.modules[order], return_index=True, return_counts=True), strict=True
    )
    modules = Grid(
        ("module", "compounds", "most connected"),
        [(str(module or "none"), size, inputs[order[first]]) for module, first, size in hubs],
    )
    picture: Block = "No two compounds correlate strongly, and beyond chance."
    if pairs:
        picture = Plot(
            _plot(network, classes),
            "Larger dots have more betweenness, thicker lines a stronger correlation, and red "
            "lines a negative one. Compounds without an edge are not drawn.",
        )
    method = (
        f"Each pair weighs |r| to the power {network.power}. Modules are branches of the tree of "
        "topological overlaps, cut where modularity is highest. Edges are the strong correlations "
        "that pass a false discovery rate of 5%, and betweenness is the share of shortest paths "
        "along them that pass through a compound. Compounds can correlate through a season or a "
        "batch as well as through a pathway."
    )
    return Report(
        "Weighted correlation network",
        f"{source}: {len(inputs)} compounds, {len(pairs)} edges",
        [Section("Modules", [picture, modules, method]), Section("Compounds", [nodes])],
        {NODES: nodes, EDGES: edges},
        [modules],
    )


@plot_style()
def _plot(network: CorrelationNetwork, classes: Sequence[str]) -> Figure:
    places = _layout(network)
    linked = np.array([node for node, degree in network.graph.degree if degree])
    strengths = np.array([network.correlations[pair] for pair in network.graph.edges])
    sizes = 130 + 450 * network.betweenness / max(network.betweenness.max(), 1e-12)
    if len(linked) > MOST_NUMBERED:
        sizes *= MOST_NUMBERED / len(linked) / 2
    modules = [f"module {module}" if module else "" for module in network.modules]
    colourings = [modules, classes] if any(classes) else [modules]
    figure = new_figure(6.2 * len(colourings))
    for axes, labels in zip(
        figure.subplots(len(colourings), squeeze=False)[:, 0], colourings, strict=True
    ):
        lines = [places[[a, b]] for a, b in network.graph.edges]
        inks = [GREY if strength > 0 else RED for strength in strengths]
        axes.add_collection(
            LineCollection(lines, colors=inks, linewidths=0.3 + 3 * strengths**4, alpha=0.6)
        )
        names = sorted({labels[node] for node in linked}, key=lambda name: (not name, name))
        colours = category_colours([name for name in names if name])
        for name in names:
            own = linked[np.array(labels)[linked] == name]
            axes.scatter(*places[own].T, sizes[own], colours[name], edgecolors="white", zorder=2)
            axes.plot([], [], "o", color=colours[name], markersize=8, label=name or "none")
        for node in linked if len(linked) <= MOST_NUMBERED else ():
            x, y = places[node]
            axes.text(x, y, str(node + 1), ha="center", va="center_baseline", size=7, color="white")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        axes.set_axis_off()
    return figure


def _layout(network: CorrelationNetwork) -> Floats:
    """Place compounds by their distances along the edges, with each module drawn together."""
    distances = nx.floyd_warshall_numpy(network.graph, weight="length")
    apart = (network.modules[:, None] != network.modules) & (distances > 0)
    joined = np.isfinite(distances)
    distances = np.where(joined, distances, distances[joined].max() * 0.7) + 1.5 * apart
    linked = network.graph.subgraph(node for node, degree in network.graph.degree if degree)
    lengths = {a: {b: distances[a, b] for b in linked} for a in linked}
    places = np.zeros((len(distances), 2))
    for node, place in nx.kamada_kawai_layout(linked, lengths).items():
        places[node] = place
    return places
