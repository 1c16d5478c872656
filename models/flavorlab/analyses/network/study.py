"""A dependency network, and the steps of Wang et al. (2015) that learn one."""

from dataclasses import dataclass, replace

import numpy as np

from flavorlab.analyses.network.consensus import Votes, collect_votes
from flavorlab.analyses.network.evidence import (
    edge_p_value,
    misfit_pairs,
    with_strong_edges,
    without_weak_edges,
)
from flavorlab.analyses.network.orientation import Orientation, orient
from flavorlab.analyses.network.scan import QTL_LEVEL, Scan, scan_markers
from flavorlab.analyses.network.strengths import Regression, Slope, regress
from flavorlab.analyses.network.traits import Locus, Traits
from flavorwatch.arrays import Mask

MAX_ROUNDS = 12


@dataclass(frozen=True)
class Settings:
    """The thresholds. The first two are the paper's."""

    stars_threshold: float = 0.1
    pc_level: float = 0.05
    # The share of edges that may be false. None keeps the paper's consensus as it is.
    false_share: float | None = 0.05
    min_lod: float = 1.0
    seed: int = 0


@dataclass(frozen=True)
class Edge:
    """A dependency between two traits. If undirected, it is fitted in its likelier direction."""

    source: int
    target: int
    directed: bool
    lod: float | None  # None where the tiers fix the direction
    slope: Slope
    standardised: float
    p_value: float
    methods: tuple[str, ...]  # those of the paper's methods that found it


@dataclass(frozen=True)
class Network:
    """The edges, strongest first, with each trait's equation and what they came from."""

    study: Traits
    settings: Settings
    edges: tuple[Edge, ...]
    regressions: tuple[Regression, ...]
    votes: Votes
    scan: Scan | None


def learn_network(study: Traits, settings: Settings, to_scan: tuple[Locus, ...] = ()) -> Network:
    """Find the edges, direct them and fit their strengths. QTLs come from `to_scan` if given."""
    rng = np.random.default_rng(settings.seed)
    votes = collect_votes(
        study, rng, stars_threshold=settings.stars_threshold, pc_level=settings.pc_level
    )
    scan = scan_markers(study, to_scan, rng) if to_scan else None
    if scan:
        study = replace(study, qtls=scan.qtls)
    orientation = orient(study, votes.consensus, rng)
    if settings.false_share is not None:
        orientation = _revised(study, orientation, settings.false_share, rng)

    spreads = study.values.std(axis=0)
    regressions, edges = [], []
    for target, column in enumerate(orientation.arrows.T):
        parents = np.flatnonzero(column)
        # A scan also finds the QTLs that reach a trait only through its parents.
        regressions.append(regress(study, target, parents, qtl_level=QTL_LEVEL if scan else None))
        for source, slope in regressions[-1].parents.items():
            lod = float(orientation.lods[source, target])
            edges.append(
                Edge(
                    source,
                    target,
                    directed=lod > settings.min_lod,
                    lod=lod if np.isfinite(lod) else None,
                    slope=slope,
                    standardised=float(slope.value * spreads[source] / spreads[target]),
                    p_value=edge_p_value(study, parents, source, target),
                    methods=votes.methods(source, target),
                )
            )
    edges.sort(key=lambda edge: -np.nan_to_num(abs(edge.standardised)))
    return Network(study, settings, tuple(edges), tuple(regressions), votes, scan)


def _revised(
    study: Traits, orientation: Orientation, false_share: float, rng: np.random.Generator
) -> Orientation:
    """Drop edges that fail the likelihood test, add those that pass, and orient again.

    The consensus alone allows neither for the number of pairs nor for shared QTLs, so it finds
    edges in pure noise, and StARS thins a dense network however clear its edges are.
    """

    def directed(arrows: Mask) -> Orientation:
        return orient(study, arrows | arrows.T, rng, hint=orientation.arrows)

    seen = set()
    for _ in range(MAX_ROUNDS):
        seen.add((orientation.arrows | orientation.arrows.T).tobytes())
        kept = without_weak_edges(study, orientation.arrows, false_share)
        grown = with_strong_edges(study, kept, false_share)
        if (grown | grown.T).tobytes() in seen:
            grown |= misfit_pairs(study, grown, false_share)
        if (grown | grown.T).tobytes() in seen:
            break
        orientation = directed(grown)
    # New directions mean new parents, so the last word goes to the test.
    while (
        (kept := without_weak_edges(study, orientation.arrows, false_share)) != orientation.arrows
    ).any():
        orientation = directed(kept)
    return orientation
