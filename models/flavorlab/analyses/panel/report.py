"""The tables and the report of `flavorlab panel`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from flavorlab.analyses.panel.study import Curve, Panel
from flavorlab.estimators.entry import Task
from flavorlab.report.folder import Report
from flavorlab.report.page import Block, Caution, Grid, Plot, Section
from flavorlab.report.style import BLUE, GREY, RED, new_figure, plot_style
from flavorlab.validation.crossvalidation import HeldOut
from flavorwatch.arrays import Floats

FILES = ACCURACY, ORDER = "accuracy.csv", "panel.csv"
METRICS = {Task.REGRESSION: ("r2", "R²"), Task.CLASSIFICATION: ("accuracy", "accuracy")}


def _summary(curve: Curve) -> str:
    """Set a panel's accuracy beside that of measuring everything."""
    count, label = len(curve.dataset.inputs), METRICS[curve.dataset.task][1]
    short, full = (_scores(curve, passes).mean() for passes in (curve.chosen, curve.by_size[count]))
    return (
        f"{curve.dataset.target_name}: held-out {label} {short:.2f} with the panel, "
        f"and {full:.2f} with all {count} inputs ({curve.entry.name})."
    )


def panel_report(panel: Panel, source: str, notes: Sequence[str]) -> Report:
    """Return the panel, and its accuracy against its size."""
    accuracy = [
        (curve.dataset.target_name, size, repeat, metric, value)
        for curve in panel.curves
        for size, passes in [*curve.by_size.items(), ("panel", curve.chosen)]
        for repeat, held_out in enumerate(passes, start=1)
        for metric, value in held_out.metrics().items()
    ]
    dataset = panel.curves[0].dataset
    order = [
        (
            rank,
            dataset.inputs[column],
            "yes" if rank <= panel.size else "no",
            panel.fold_shares[column],
        )
        for rank, column in enumerate(panel.order, start=1)
    ]

    caption = (
        "Each fold chose its own panel. A low share means that another compound does as well, "
        "or that this one is there by chance."
    )
    grid = Grid(("Rank", "Compound", "In the panel", "Share of folds"), order, caption, decimals=2)
    sections = [Section("The panel", [*map(Caution, notes), grid])]
    for curve in panel.curves:
        caption = (
            "The compounds were chosen anew in each fold, without the rows on which they were "
            "scored. The band spans the repeats. For the figure in the text, each fold also took "
            "the size that it would have chosen itself."
        )
        blocks: list[Block] = [_summary(curve), Plot(_curve_plot(curve, panel), caption)]
        sections.append(Section(curve.dataset.target_name, blocks))
    files = {
        ACCURACY: Grid(("target", "compounds", "repeat", "metric", "value"), accuracy),
        ORDER: Grid(("rank", "compound", "in_panel", "share_of_folds"), order),
    }
    compounds = "; ".join(panel.compounds)
    findings = [f"The panel: {compounds}", *map(_summary, panel.curves)]
    return Report(f"A short panel for {source}", compounds, sections, files, findings=findings)


def _scores(curve: Curve, passes: Sequence[HeldOut]) -> Floats:
    return np.array([held_out.metrics()[METRICS[curve.dataset.task][0]] for held_out in passes])


@plot_style()
def _curve_plot(curve: Curve, panel: Panel) -> Figure:
    figure, count = new_figure(3.2), len(curve.dataset.inputs)
    axes, sizes = figure.subplots(), range(1, len(panel.order) + 1)
    scores = np.array([_scores(curve, curve.by_size[size]) for size in sizes])
    axes.fill_between(sizes, scores.min(axis=1), scores.max(axis=1), color=BLUE, alpha=0.15, lw=0)
    axes.plot(sizes, scores.mean(axis=1), "o-", color=BLUE)
    full = _scores(curve, curve.by_size[count]).mean()
    axes.axhline(full, color=GREY, linestyle="--", label=f"all {count} inputs")
    axes.axvline(panel.size, color=RED, linestyle=":", label="the panel")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="compounds measured", ylabel=f"held-out {METRICS[curve.dataset.task][1]}")
    axes.legend()
    return figure
