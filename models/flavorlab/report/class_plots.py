"""Plots that the reports on classes share."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flavorlab.insight.components import Components
from flavorlab.insight.samples import Samples
from flavorlab.report.style import COLOURS, INK, new_figure, plot_style
from flavorwatch.arrays import Floats

MARKERS = "os^DvPX"
MOST_CLASSES_WITH_NUMBERS = 14


@plot_style()
def score_plot(components: Components, samples: Samples) -> Figure:
    """Draw the first principal component against the second and the third."""
    figure, labels, classes = new_figure(3.8), samples.labels, samples.classes
    scores = np.pad(components.scores, ((0, 0), (0, 2)))
    shares = np.pad(components.shares, (0, 2))
    for axes, other in zip(figure.subplots(1, 2), (1, 2), strict=True):
        clouds = [
            axes.scatter(
                *scores[labels == name][:, [0, other]].T, c=colour, marker=marker, alpha=0.8
            )
            for name, colour, marker in zip(classes, cycle(COLOURS), cycle(MARKERS))
        ]
        axes.set(xlabel=f"PC1 ({shares[0]:.1%})", ylabel=f"PC{other + 1} ({shares[other]:.1%})")
    figure.legend(clouds, classes, loc="outside right upper", ncols=1 + len(classes) // 20)
    return figure


def draw_class_matrix(axes: Axes, values: Floats, classes: Sequence[str], pattern: str) -> None:
    """Shade a square matrix of values from 0 to 1, and write each by `pattern` if there is room."""
    axes.imshow(values, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    slanted = sum(map(len, classes)) > 40
    axes.set_xticks(
        range(len(classes)), classes, rotation=45 * slanted, ha="right" if slanted else "center"
    )
    axes.set_yticks(range(len(classes)), classes)
    axes.grid(visible=False)
    if len(classes) <= MOST_CLASSES_WITH_NUMBERS:
        for (row, column), value in np.ndenumerate(values):
            if not np.isnan(value):
                colour = "white" if value > 0.55 else INK
                axes.text(column, row, f"{value:{pattern}}", ha="center", va="center", c=colour)
