"""The effect of an allele substitution, followed through the network."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from flavorlab.analyses.network.study import Network


@dataclass(frozen=True)
class AlleleEffect:
    """What one more allele at a marker does to a trait, in that trait's units."""

    marker: str
    trait: str
    direct: float
    total: float
    total_sd: float  # in the trait's standard deviations
    route: str  # the path that carries most of it


def allele_effects(network: Network) -> list[AlleleEffect]:
    """Sum the products of the slopes over every path from each QTL, largest effects first."""
    names, spreads = network.study.traits, network.study.values.std(axis=0)
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(names)))
    graph.add_edges_from((edge.source, edge.target, {"edge": edge}) for edge in network.edges)
    order = list(nx.topological_sort(graph))
    effects = []
    for marker in dict.fromkeys(name for fit in network.regressions for name in fit.qtls):
        totals: dict[int, float] = {}
        strongest: dict[int, tuple[float, str]] = {}
        for trait in order:
            own = network.regressions[trait].qtls.get(marker)
            inward = [e for parent, _, e in graph.in_edges(trait, data="edge") if parent in totals]
            if not own and not inward:
                continue
            direct = own.value if own else 0.0
            totals[trait] = direct + sum(e.slope.value * totals[e.source] for e in inward)
            paths = [(direct, f"{marker} →")] if own else []
            for edge in inward:
                size, route = strongest[edge.source]
                paths.append((size * edge.slope.value, f"{route} {'→' if edge.directed else '–'}"))
            size, route = max(paths, key=lambda path: abs(path[0]))
            strongest[trait] = size, f"{route} {names[trait]}"
            total, route = totals[trait], strongest[trait][1]
            in_sd = total / float(spreads[trait])
            effects.append(AlleleEffect(marker, names[trait], direct, total, in_sd, route))
    return sorted(effects, key=lambda effect: -np.nan_to_num(abs(effect.total_sd)))
