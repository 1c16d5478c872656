"""The report of `flavorlab variance`."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from flavorlab.analyses.variance.study import Share
from flavorlab.report.folder import Report
from flavorlab.report.page import Grid, Plot, Section
from flavorlab.report.style import category_colours, new_figure, plot_style

FILE = "variance.csv"
HEADER = ("target", "class", "compounds", "share", "share_se", "component", "component_se")
METHOD = (
    "Each class is a random effect whose covariance falls with the distance between two samples "
    "in its standardised compounds. REML gives the variances. All figures are percentages.",
    "Share is the part of the variance among these samples that goes with the class's effect, "
    "under Gaussian kernels; a class that offsets another can fall below 0. Component is the "
    "measure of Colantonio et al. (2022), each variance component over their sum. It understates "
    "the residual, so use it only to compare with that paper.",
    "Correlated classes can stand in for each other, which the standard errors (se) show. A class "
    "that differs between seasons or panels takes their variance too. A share is neither a cause "
    "nor an accuracy: flavorlab compare measures that.",
)
LABELLED_PERCENT = 6


def variance_report(
    source: str, shares: Mapping[str, Sequence[Share]], notes: Sequence[str]
) -> Report:
    """Return the shares of each target, by both measures."""
    rows = [(target, *astuple(share)) for target, own in shares.items() for share in own]
    grid = Grid(HEADER, rows, decimals=1)
    return Report(
        "Variance by class of compounds",
        source,
        [Section("Shares", [Plot(_plot(shares)), grid]), Section("Method", [*METHOD, *notes])],
        {FILE: grid},
        [grid],
    )


@plot_style()
def _plot(shares: Mapping[str, Sequence[Share]]) -> Figure:
    names = list(dict.fromkeys(share.name for own in shares.values() for share in own[:-1]))
    colours = category_colours(names)
    figure = new_figure(1.6 + 0.4 * len(shares))
    panels = {"share": "Share of the variance, %", "component": "The paper's components, %"}
    bars: dict[str, Artist] = {}
    for axes, (measure, title) in zip(
        figure.subplots(1, 2, sharey=True), panels.items(), strict=True
    ):
        for place, own in enumerate(shares.values()):
            widths = np.maximum([getattr(share, measure) for share in own], 0)
            fills = [colours[share.name] for share in own]
            drawn = axes.barh(place, widths, 0.7, widths.cumsum() - widths, color=fills)
            labels = [f"{width:.0f}" if width >= LABELLED_PERCENT else "" for width in widths]
            axes.bar_label(drawn, labels, label_type="center", color="white", weight="bold")
            bars |= {share.name: bar for share, bar in zip(own, drawn, strict=True)}
        axes.set(title=title, xmargin=0, ylim=(len(shares) - 0.5, -0.5))
        axes.set_yticks(range(len(shares)), shares)
        axes.grid(False)
    figure.legend(bars.values(), bars, loc="outside lower center", ncols=min(len(bars), 6))
    return figure
