"""The report of `flavorlab learning-curve`."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from flavorlab.analyses.compare.study import headline_metric
from flavorlab.analyses.learning_curve.study import CurvePoint
from flavorlab.data.dataset import Dataset
from flavorlab.report.folder import Report, inputs_section
from flavorlab.report.page import Grid, Plot, Section
from flavorlab.report.style import new_figure, plot_style

FILE = "learning_curve.csv"
HEADER = ("model", "target", "training_rows", "metric", "value", "sd")
CAPTION = (
    "Every size is tested on the same held-out rows; bars are the SD between repeats. "
    "A curve that still climbs at its end says that more rated samples would help."
)


def learning_curve_report(datasets: Sequence[Dataset], points: Sequence[CurvePoint]) -> Report:
    """Return a plot and a table for each target."""
    sections = []
    for dataset in datasets:
        own = [point for point in points if point.dataset is dataset]
        blocks = Plot(_plot(own, headline_metric(dataset)), CAPTION), _grid(own)
        sections.append(Section(dataset.target_name, blocks))
    return Report(
        "Accuracy against training size",
        datasets[0].source,
        [*sections, inputs_section(datasets)],
        {FILE: _grid(points)},
        [_grid(points)],
        [
            f"{point.model} failed on {point.training_rows:.0f} rows: {point.result.failure}"
            for point in points
            if point.result.failure
        ],
    )


def _grid(points: Sequence[CurvePoint]) -> Grid:
    rows = [
        (p.model, p.dataset.target_name, round(p.training_rows), metric, *_score(p, metric))
        for p in points
        for metric in [headline_metric(p.dataset)]
    ]
    return Grid(HEADER, rows)


def _score(point: CurvePoint, metric: str) -> tuple[float, float]:
    return point.result.mean(metric), point.result.deviation(metric)


@plot_style()
def _plot(points: Sequence[CurvePoint], metric: str) -> Figure:
    figure = new_figure(3.6)
    axes = figure.subplots()
    for model in dict.fromkeys(point.model for point in points):
        curve = [(p.training_rows, *_score(p, metric)) for p in points if p.model == model]
        sizes, means, deviations = zip(*curve, strict=True)
        axes.errorbar(sizes, means, deviations, marker="o", capsize=2, label=model)
    axes.set(xlabel="rows trained on", ylabel=f"{metric}, held out", xlim=(0, None))
    figure.legend(loc="outside right upper")
    return figure
