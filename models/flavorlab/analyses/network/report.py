"""The report of `flavorlab network`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from flavorlab.analyses.network.alleles import allele_effects
from flavorlab.analyses.network.files import found_by
from flavorlab.analyses.network.picture import network_picture
from flavorlab.analyses.network.scan import PERMUTATIONS, Scan
from flavorlab.analyses.network.study import Edge, Network
from flavorlab.analyses.network.traits import Tier
from flavorlab.report.page import Block, Caution, Grid, Plot, Section, write_page
from flavorlab.report.style import RED, new_figure, plot_style
from flavorwatch.wording import quoted

MAX_DRAWN_EDGES = 300
MAX_DRAWN_QTL_LINKS = 80
MAX_LISTED_EFFECTS = 40


def summary(network: Network) -> str:
    """Return the network's size in a sentence."""
    rows, traits = network.study.values.shape
    directed = sum(edge.directed for edge in network.edges)
    markers = {marker for fit in network.regressions for marker in fit.qtls}
    return (
        f"Edges: {len(network.edges)} ({directed} directed). Traits: {traits}. "
        f"QTLs: {len(markers)}. Individuals: {rows}."
    )


def cautions(network: Network) -> list[str]:
    """Name each rating whose only links to chemistry were explained away by other ratings."""
    study, found = network.study, []
    names, rated = np.array(study.traits, dtype=object), study.tiers == Tier.SENSORY
    for trait in np.flatnonzero(rated):
        parents = list(network.regressions[trait].parents)
        chemistry = names[network.votes.consensus[trait] & ~rated]
        if len(chemistry) and parents and rated[parents].all():
            found.append(
                f"{names[trait]!r} goes with {quoted(chemistry)}, but here only through "
                f"{quoted(names[parents])}. Arrows among ratings are doubtful, as they share their "
                "tasters' errors. To see its own chemistry, --ignore the other ratings."
            )
    return found


def write_report(path: Path, network: Network, source: str, notes: Sequence[str]) -> None:
    """Write the pictures and the tables behind them."""
    sections = [
        Section("The network", _overview(network)),
        Section("What the sensory traits and Brix depend on", _senses(network)),
        Section("QTLs and allele substitutions", _alleles(network)),
        Section("How it was found", [*notes, *_method(network)]),
        Section("All edges", [_edge_grid(network, network.edges)] if network.edges else []),
    ]
    shown = [section for section in sections if section.blocks]
    write_page(path, f"Dependency network of {source}", shown, subtitle=summary(network))


def _overview(network: Network) -> list[Block]:
    if not network.edges:
        return ["No pair of traits is associated more strongly than chance allows."]
    qtl_links = sum(len(fit.qtls) for fit in network.regressions)
    caption = "Thicker lines are stronger dependencies."
    if len(network.edges) > MAX_DRAWN_EDGES:
        caption += f" The {MAX_DRAWN_EDGES} strongest are drawn; network.graphml has them all."
    if qtl_links > MAX_DRAWN_QTL_LINKS:
        caption += f" The {qtl_links} links from QTLs would hide them, and are in network.graphml."
    drawn = network.edges[:MAX_DRAWN_EDGES]
    picture = network_picture(network, drawn, with_qtls=qtl_links <= MAX_DRAWN_QTL_LINKS)
    doubt = (
        "Edges are statistical dependencies, not pathways: hypotheses to test. "
        "Something that was not measured can link two traits, and can turn an arrow."
    )
    if not qtl_links:
        doubt += " Without QTLs, arrows within a tier rest on the traits' correlations alone."
    blocks: list[Block] = [Plot(picture, caption), *map(Caution, [doubt, *cautions(network)])]
    linked = {end for edge in network.edges for end in (edge.source, edge.target)}
    if alone := [name for t, name in enumerate(network.study.traits) if t not in linked]:
        blocks.append(f"Linked to no other trait: {'; '.join(alone)}.")
    return blocks


def _senses(network: Network) -> list[Block]:
    tiers = network.study.tiers
    edges = [edge for edge in network.edges if tiers[edge.target] > Tier.METABOLITE]
    if not 0 < len(edges) < min(len(network.edges), MAX_DRAWN_EDGES):
        return []
    return [
        Plot(network_picture(network, edges, with_qtls=False)),
        _edge_grid(network, sorted(edges, key=lambda edge: edge.target)),
    ]


def _edge_grid(network: Network, edges: Sequence[Edge]) -> Grid:
    names = network.study.traits
    return Grid(
        ("From", "", "To", "Strength", "LOD", "p", "Found by"),
        [
            (
                names[edge.source],
                "→" if edge.directed else "–",
                names[edge.target],
                edge.standardised,
                edge.lod,
                f"{edge.p_value:.0e}",
                found_by(edge),
            )
            for edge in edges
        ],
        "Strength is the change in standard deviations for one standard deviation of the source, "
        "with the other parents and the QTLs held. LOD weighs the arrow against its reverse; it "
        "is a dash where chemistry can only point to Brix or taste.",
        decimals=2,
    )


def _alleles(network: Network) -> list[Block]:
    blocks: list[Block] = []
    if network.scan:
        caption = f"The line is the 5% genome-wide threshold, from {PERMUTATIONS} permutations."
        blocks.append(Plot(_scan_plot(network.scan, network), caption))
    if effects := allele_effects(network):
        rows = [(e.route, e.direct, e.total, e.total_sd) for e in effects]
        caption = (
            "The largest effects of one step up in a marker's genotype code, on the scale that "
            f"nodes.csv gives. All {len(effects)} are in allele_effects.csv."
        )
        header = ("From marker to trait, by the main route", "Direct", "Total", "In SD")
        blocks.append(Grid(header, rows[:MAX_LISTED_EFFECTS], caption, decimals=2))
    return blocks


@plot_style()
def _scan_plot(scan: Scan, network: Network) -> Figure:
    figure = new_figure(2.8)
    axes = figure.subplots()
    axes.plot(scan.profile, linewidth=1)
    found = np.flatnonzero(
        [any(m in fit.qtls for fit in network.regressions) for m in scan.markers]
    )
    axes.plot(found, scan.profile[found], "o", color=RED, label="QTL, given those found before it")
    axes.axhline(scan.threshold, color=RED, linestyle="--", linewidth=0.8)
    axes.set(xlabel="marker, in the genotype table's order", ylabel="−log10 p")
    axes.legend()
    return figure


def _method(network: Network) -> list[Block]:
    settings, votes = network.settings, network.votes
    agreed = sum(bool(votes.consensus[edge.source, edge.target]) for edge in network.edges)
    steps = [
        (f"Neighbourhood lasso, StARS at {settings.stars_threshold:g}", votes.stars.sum() // 2),
        (f"PC skeleton at {settings.pc_level:g}", votes.pc.sum() // 2),
        ("Stability selection, between tiers", votes.stability.sum() // 2),
        ("Consensus: found by two of these", votes.consensus.sum() // 2),
    ]
    if settings.false_share is not None:
        dropped = votes.consensus.sum() // 2 - agreed
        steps.append((f"Dropped at a false discovery rate of {settings.false_share:g}", dropped))
        steps.append(("Added by the likelihood test", len(network.edges) - agreed))
    unsure = sum(not edge.directed for edge in network.edges)
    steps.append((f"Left undirected, with a LOD of {settings.min_lod:g} or less", unsure))
    return [Grid(("Step", "Edges"), steps)]
