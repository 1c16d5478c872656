"""The sections and plots that the reports on classes share."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flavorlab.analyses.class_data import ClassData
from flavorlab.analyses.class_samples import ClassSamples
from flavorlab.analyses.components import Components
from flavorlab.report.page import Block, Caution, Grid, Section
from flavorlab.report.style import COLOURS, INK, new_figure, plot_style
from flavorwatch.arrays import Floats
from flavorwatch.wording import listing

LISTED_COMPONENTS = 10
MARKERS = "os^DvPX"
MOST_CLASSES_WITH_NUMBERS = 14


def subtitle(source: ClassData) -> str:
    """Return where the samples came from."""
    return f"{'SIMULATED DATA: ' if source.simulated else ''}{source.name}"


def source_section(source: ClassData) -> Section:
    """Return the classes' sizes, the inputs, and the runs that were left out."""
    samples = source.samples
    sizes = [
        (name, np.sum(samples.labels == name), len(set(samples.groups[samples.labels == name])))
        for name in samples.classes
    ]
    blocks: list[Block] = [
        *source.notes,
        Grid((source.target, "rows", "groups"), sizes),
        f"Inputs: {listing(source.inputs, 40)}. An id or a batch number among them inflates "
        "every figure: use --ignore.",
    ]
    if source.simulated:
        blocks.insert(0, Caution("These runs are simulated. No figure here holds for real ones."))
    if source.left_out:
        blocks.append(Grid(("run left out", "reason"), source.left_out))
    return Section("The data", blocks)


def cautions(sections: Sequence[Section]) -> list[str]:
    """Return what a page warns of, for the terminal."""
    return [b.text for section in sections for b in section.blocks if isinstance(b, Caution)]


def score_table(components: Components, samples: ClassSamples) -> Grid:
    """Return each sample's scores on the leading components."""
    scores = components.scores[:, :LISTED_COMPONENTS]
    return Grid(
        ("sample", "class", *(f"PC{i + 1}" for i in range(scores.shape[1]))),
        list(zip(samples.names, samples.labels, *scores.T, strict=True)),
    )


@plot_style()
def score_plot(components: Components, samples: ClassSamples) -> Figure:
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
