"""A network as CSV tables, and as GraphML for Cytoscape."""

from collections.abc import Collection
from dataclasses import asdict, astuple, fields
from pathlib import Path

import networkx as nx
import numpy as np

from flavorlab.analyses.network.alleles import AlleleEffect, allele_effects
from flavorlab.analyses.network.study import Edge, Network
from flavorlab.analyses.network.traits import Tier
from flavorwatch.tables.writing import write_csv

FILES = (
    "edges.csv",
    "nodes.csv",
    "qtl_effects.csv",
    "allele_effects.csv",
    "skeletons.csv",
    "network.graphml",
)
EDGE_COLUMNS = (
    "source",
    "target",
    "directed",
    "coefficient",
    "standard_error",
    "standardised",
    "lod",
    "p_value",
    "found_by",
)


def write_network(folder: Path, network: Network, logged: Collection[str]) -> None:
    """Write every table, even if empty, so that none is left over from an earlier run."""
    names, votes = network.study.traits, network.votes
    edges = [_edge_row(names, edge) for edge in network.edges]
    write_csv(
        folder / "edges.csv",
        EDGE_COLUMNS,
        (
            (source, target, str(directed).lower(), *rest)
            for source, target, directed, *rest in edges
        ),
    )
    nodes = [
        (name, Tier(tier).name.lower(), "log10" if name in logged else "as given", fit.r_squared)
        for name, tier, fit in zip(names, network.study.tiers, network.regressions, strict=True)
    ]
    write_csv(folder / "nodes.csv", ("trait", "kind", "scale", "r_squared"), nodes)
    qtls = [
        (name, marker, *astuple(slope))
        for name, fit in zip(names, network.regressions, strict=True)
        for marker, slope in fit.qtls.items()
    ]
    qtl_columns = ("trait", "marker", "coefficient", "standard_error", "p_value")
    write_csv(folder / "qtl_effects.csv", qtl_columns, qtls)
    write_csv(
        folder / "allele_effects.csv",
        [field.name for field in fields(AlleleEffect)],
        map(astuple, allele_effects(network)),
    )
    graphs = {**asdict(votes), "consensus": votes.consensus}
    write_csv(
        folder / "skeletons.csv",
        ("a", "b", *graphs),
        (
            (names[a], names[b], *(str(graph[a, b]).lower() for graph in graphs.values()))
            for a, b in np.argwhere(np.triu(votes.stars | votes.pc | votes.stability))
        ),
    )

    graph = nx.DiGraph()
    for name, kind, scale, r_squared in nodes:
        graph.add_node(name, name=name, kind=kind, scale=scale, r_squared=r_squared)
    for source, target, *rest in edges:
        known = {k: v for k, v in zip(EDGE_COLUMNS[2:], rest, strict=True) if v is not None}
        graph.add_edge(source, target, kind="dependency", **known)
    for name, marker, *rest in qtls:
        # A marker may share its name with a trait.
        graph.add_node(f"QTL {marker}", name=marker, kind="qtl")
        strengths = dict(zip(qtl_columns[2:], rest, strict=True))
        graph.add_edge(f"QTL {marker}", name, kind="qtl", directed=True, **strengths)
    nx.write_graphml(graph, folder / "network.graphml")


def _edge_row(names: tuple[str, ...], edge: Edge) -> tuple[object, ...]:
    return (
        names[edge.source],
        names[edge.target],
        edge.directed,
        edge.slope.value,
        edge.slope.standard_error,
        edge.standardised,
        edge.lod,
        edge.p_value,
        found_by(edge),
    )


def found_by(edge: Edge) -> str:
    """Name the methods behind an edge. Short of a consensus, the likelihood test added it."""
    return " + ".join(edge.methods if len(edge.methods) > 1 else (*edge.methods, "likelihood"))
