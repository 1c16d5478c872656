"""The report of `flavorlab genomic`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from flavorlab.analyses.genomic.study import GenomicComparison
from flavorlab.report.folder import Report, inputs_section
from flavorlab.report.page import Grid, Plot, Section
from flavorlab.report.style import INK, new_figure, plot_style

FILE = "genomic.csv"


def genomic_report(comparisons: Sequence[GenomicComparison], model: str, markers: int) -> Report:
    """Return the accuracy from markers beside that from chemistry."""
    rows = [
        (c.dataset.target_name, source, c.typed, r.mean("r"), r.deviation("r"), r.mean("rmse"))
        for c in comparisons
        for source, r in c.results.items()
    ]
    grid = Grid(("target", "source", "individuals", "r", "r_sd", "rmse"), rows)
    method = (
        f"Genomic is GBLUP on {markers} markers, and metabolomic is {model} on the inputs. Both "
        "train and are tested on the individuals that have markers, in the same folds, with an "
        "individual's rows kept together. Where some have no markers, 'all rows' trains on them "
        "too. Chemistry also carries the season and the ripeness, so a higher r is a better "
        "prediction of this fruit, not of its offspring."
    )
    plot = Plot(_plot(comparisons), "Lines are the SD between repeats.")
    datasets = [comparison.dataset for comparison in comparisons]
    return Report(
        "Genomic against metabolomic prediction",
        datasets[0].source,
        [Section("Accuracy", [method, plot, grid]), inputs_section(datasets)],
        {FILE: grid},
        [grid],
    )


@plot_style()
def _plot(comparisons: Sequence[GenomicComparison]) -> Figure:
    figure = new_figure(1.3 + 0.55 * len(comparisons))
    axes = figure.subplots()
    sources = list(dict.fromkeys(source for c in comparisons for source in c.results))
    height = 0.75 / len(sources)
    for rank, source in enumerate(sources):
        results = {i: c.results[source] for i, c in enumerate(comparisons) if source in c.results}
        places = np.array([*results]) + (rank - (len(sources) - 1) / 2) * height
        means = [result.mean("r") for result in results.values()]
        deviations = np.nan_to_num([result.deviation("r") for result in results.values()])
        axes.barh(places, means, height, xerr=deviations, ecolor=INK, label=source)
    axes.set_yticks(range(len(comparisons)), [c.dataset.target_name for c in comparisons])
    axes.set(xlabel="r, held out")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=len(sources))
    return figure
