"""The report of `flavorlab importance`."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from flavorlab.analyses.importance.study import Importance
from flavorlab.report.folder import Report, inputs_section
from flavorlab.report.page import Caution, Grid, Plot, Section
from flavorlab.report.style import GREY, category_colours, new_figure, plot_style

FILE = "importance.csv"
HEADER = ("target", "compound", "class", "importance", "error_rise", "effect", "effect_sd")
LEADERS = 12
WEAK_R2 = 0.1
METHOD = (
    "Importance is the rise in gradient boosting's held-out squared error when a compound is "
    "shuffled, scaled so that the largest is 100; error_rise is the same as a share of the "
    "rating's variance. It takes in thresholds and interactions, and has no sign.",
    "Effect is the posterior mean in BayesA, in standard deviations of the rating for one of the "
    "compound, with the others held fixed. Positive effects enhance the rating.",
    "Correlated compounds share or swap their credit. Both measures are associations, which "
    "suggest what to test by spiking a sample.",
)


def importance_report(results: Sequence[Importance], classes: Sequence[str]) -> Report:
    """Return a plot and a table for each target. `classes` has each input's class, or ""."""
    datasets = [result.dataset for result in results]
    tables = [_rows(result, classes) for result in results]
    sections = [
        Section(
            result.dataset.target_name,
            [
                f"Gradient boosting predicts held-out rows with r = {result.metrics['r']:.2f}.",
                *map(Caution, _cautions(result)),
                Plot(_plot(result, classes), "Lines are one posterior SD either way."),
                Grid(HEADER[1:], [row[1:] for row in rows]),
            ],
        )
        for result, rows in zip(results, tables, strict=True)
    ]
    brief = ("compound", "importance", "effect", "effect_sd")
    return Report(
        "Which compounds matter",
        datasets[0].source,
        [*sections, Section("Method", METHOD), inputs_section(datasets)],
        {FILE: Grid(HEADER, [row for rows in tables for row in rows])},
        [
            Grid(brief, [(r[1], r[3], *r[5:]) for r in rows[:LEADERS]], data.target_name, 2)
            for data, rows in zip(datasets, tables, strict=True)
        ],
        [caution for result in results for caution in _cautions(result)],
    )


def _rows(result: Importance, classes: Sequence[str]) -> list[tuple[object, ...]]:
    columns = result.scaled, result.error_rise, result.effects, result.effect_deviations
    name, inputs = result.dataset.target_name, result.dataset.inputs
    return [
        (name, inputs[j], classes[j], *(column[j] for column in columns))
        for j in np.argsort(-result.error_rise, kind="stable")
    ]


def _cautions(result: Importance) -> Iterator[str]:
    name = result.dataset.target_name
    if result.metrics["r2"] < WEAK_R2:
        yield f"The inputs hardly predict {name!r}, so this order of compounds may be chance."
    if not result.converged:
        yield f"BayesA did not converge for {name!r}, so its effects are rough."


@plot_style()
def _plot(result: Importance, classes: Sequence[str]) -> Figure:
    figure = new_figure(4.8)
    axes = figure.subplots()
    names = list(dict.fromkeys(classes))
    colours = category_colours([name for name in names if name] or names)
    axes.axhline(0, color=GREY, linewidth=1)
    for name in names:
        own = np.array(classes) == name
        x, y, spread = result.scaled[own], result.effects[own], result.effect_deviations[own]
        axes.errorbar(x, y, spread, fmt="none", color=colours[name], alpha=0.3)
        axes.plot(x, y, "o", color=colours[name], markersize=6, label=name or "no class")
    # Numbers stay apart where names would pile up; the legend spells them out.
    leaders = [np.argsort(-size)[: LEADERS // 2] for size in (result.scaled, abs(result.effects))]
    for number, j in enumerate(dict.fromkeys(np.concatenate(leaders)), start=1):
        place = result.scaled[j], result.effects[j]
        axes.annotate(str(number), place, xytext=(4, 3), textcoords="offset points")
        axes.plot([], [], " ", label=f"{number}  {result.dataset.inputs[j]}")
    handles, labels = axes.get_legend_handles_labels()
    skipped = 0 if any(names) else 1
    figure.legend(handles[skipped:], labels[skipped:], loc="outside right upper")
    # A root scale, as the sugars would else press every volatile against the axis.
    roots = (lambda x: np.sign(x) * np.sqrt(abs(x))), (lambda x: x * abs(x))
    axes.set_xscale("function", functions=roots)
    axes.set(xlim=(-0.1, 110), xticks=(0, 1, 5, 10, 25, 50, 100))
    axes.set(xlabel="importance in gradient boosting", ylabel="effect in BayesA")
    return figure
