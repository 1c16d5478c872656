"""A picture of a dependency network."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch

from flavorlab.analyses.network.layout import CELLS_PER_NODE, bend, grid_layout
from flavorlab.analyses.network.study import Edge, Network
from flavorlab.analyses.network.traits import Tier
from flavorlab.report.style import BLUE, GREY, INK, PAGE_WIDTH_IN, RED, plot_style

FILLS = {"metabolite": "#e3f1fb", "Brix": "#fbe9b7", "sensory": "#c8ecd9", "QTL": "#eeeeee"}
KINDS = {Tier.METABOLITE: "metabolite", Tier.BRIX: "Brix", Tier.SENSORY: "sensory"}
LINE_CHARACTERS = 13
WORD_CHARACTERS = 22
MAX_SPREAD = 1.5
# The page shrinks a wider picture until its labels cannot be read, so it grows downwards.
MAX_WIDTH_IN = 12
FONT_PT = 9
LEGEND_IN = 0.5


@dataclass(frozen=True)
class _Link:
    source: tuple[str, str]  # label and kind
    target: tuple[str, str]
    strength: float
    directed: bool


@plot_style()
def network_picture(network: Network, edges: Sequence[Edge], *, with_qtls: bool) -> Figure:
    """Draw `edges` and, if asked, every QTL. Traits that none of them reach are left out."""
    study = network.study
    traits = [(name, KINDS[tier]) for name, tier in zip(study.traits, study.tiers, strict=True)]
    links = [_Link(traits[e.source], traits[e.target], e.standardised, e.directed) for e in edges]
    for trait, fit in enumerate(network.regressions if with_qtls else ()):
        for locus in study.qtls.get(trait, ()):
            if slope := fit.qtls.get(locus.name):
                strength = slope.value * locus.terms[:, 0].std() / study.values[:, trait].std()
                links.append(_Link((locus.name, "QTL"), traits[trait], strength, directed=True))
    return _draw(links)


def _wrapped(name: str) -> list[str]:
    """Break a name at its punctuation, and inside a word only if that is very long."""
    lines = [""]
    for part in re.findall(rf".{{1,{WORD_CHARACTERS}}}?(?:[ ._/-]|$)|.{{{WORD_CHARACTERS}}}", name):
        if len(lines[-1]) > 3 and len(lines[-1] + part.rstrip()) > LINE_CHARACTERS:
            lines.append("")
        lines[-1] += part
    return [line.strip() for line in lines]


def _draw(links: Sequence[_Link]) -> Figure:
    nodes = list(dict.fromkeys(node for link in links for node in (link.source, link.target)))
    labels = [_wrapped(name) for name, _ in nodes]
    width_in = 0.3 + 0.058 * max(len(line) for label in labels for line in label)
    height_in = 0.28 + 0.14 * max(map(len, labels))
    pairs = np.array([(nodes.index(link.source), nodes.index(link.target)) for link in links])
    square = np.sqrt(CELLS_PER_NODE * len(nodes) * height_in / width_in)
    columns = max(round(min(square, MAX_WIDTH_IN / width_in)), 3)
    places = width_in * grid_layout(len(nodes), pairs, columns, height_in / width_in)
    places *= np.clip((PAGE_WIDTH_IN - width_in) / max(places.max(), width_in), 1, MAX_SPREAD)

    span = places.max(axis=0)
    size = max(span[0] + width_in, PAGE_WIDTH_IN), span[1] + height_in + LEGEND_IN
    # SVG is drawn at 72 dots an inch. At any other, the arrows would miss the labels' borders.
    figure = Figure(figsize=size, dpi=72)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.set_xlim((span[0] - size[0]) / 2, (span[0] + size[0]) / 2)
    axes.set_ylim(-height_in / 2 - LEGEND_IN, span[1] + height_in / 2)
    texts = [
        axes.text(
            x,
            y,
            "\n".join(label),
            ha="center",
            va="center",
            fontsize=FONT_PT,
            fontstyle="italic" if kind == "QTL" else "normal",
            bbox={"boxstyle": "round,pad=0.25", "fc": FILLS[kind], "ec": GREY, "lw": 0.5},
        )
        for (x, y), label, (_, kind) in zip(places, labels, nodes, strict=True)
    ]
    # Labels take their size when drawn, and the arrows stop at their borders.
    figure.draw_without_rendering()
    half_labels = (np.array([text.get_window_extent().size for text in texts]) / 2 + 5) / figure.dpi
    for link, (source, target) in zip(links, pairs, strict=True):
        colour = GREY if link.source[1] == "QTL" else RED if link.strength < 0 else BLUE
        axes.add_patch(
            FancyArrowPatch(
                places[source],
                places[target],
                patchA=texts[source].get_bbox_patch(),
                patchB=texts[target].get_bbox_patch(),
                shrinkA=0,
                shrinkB=0.5,
                arrowstyle="-|>" if link.directed else "-",
                connectionstyle=f"arc3,rad={bend(places, half_labels, source, target)}",
                mutation_scale=9,
                color=colour,
                linestyle=(0, (3, 1.2)) if link.strength < 0 else "-",
                linewidth=0.4 + 1.8 * min(abs(np.nan_to_num(link.strength)), 1),
            )
        )
    kinds = {kind for _, kind in nodes}
    keys = [
        *(Patch(fc=fill, ec=GREY, label=kind) for kind, fill in FILLS.items() if kind in kinds),
        Line2D([], [], color=BLUE, label="raises"),
        Line2D([], [], color=RED, linestyle="--", label="lowers"),
        Line2D([], [], color=INK, linestyle="", label="no arrowhead: direction unknown"),
    ]
    figure.legend(handles=keys, loc="lower center", ncols=len(keys))
    return figure
