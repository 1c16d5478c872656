"""The report of `flavorlab compare`."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix

from flavorlab.analyses.class_report import draw_class_matrix
from flavorlab.analyses.compare.study import Comparison, called
from flavorlab.report.folder import Report, inputs_section
from flavorlab.report.page import Block, Caution, Grid, Plot, Section
from flavorlab.report.style import BLUE, GREY, ORANGE, new_figure, plot_style
from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.folds import is_grouped
from flavorlab.validation.significance import chance_accuracy

FILES = SCORES, PREDICTIONS = "scores.csv", "predictions.csv"
NOTABLE_DROP = 0.05
FEW_ROWS = 30
METHOD = (
    "Imputation, scaling and tuning are fitted inside each training fold, and every model gets the "
    "same folds. r is the mean over folds of the correlation within a fold, as in the paper. It "
    "misses an error that a fold shares, so with --group r_pooled leads. The other metrics pool "
    "the held-out rows. SD is the spread between repeats, which shows how much the folds matter, "
    "not how another harvest would differ.",
    "A model trails the best if its squared error, or its rate of wrong classes, is higher by a "
    "one-sided paired t-test at 5% over the rows or groups. The best of many close scores is "
    "partly luck, so expect a little less of it on new samples.",
)


def comparison_report(comparisons: Sequence[Comparison]) -> Report:
    """Return the report."""
    datasets = [comparison.dataset for comparison in comparisons]
    group = datasets[0].grouped_by
    sections = [Section(c.dataset.target_name, _blocks(c)) for c in comparisons]
    passes = comparisons[0].results[comparisons[0].best].passes
    independent = (
        "Rows were taken as independent. If some share a genotype, a panel or a fruit, these "
        "figures are too high for new ones: name that column with --group."
    )
    method: list[Block] = (
        [*METHOD] if is_grouped(datasets[0].groups) else [*METHOD, Caution(independent)]
    )
    scores = [row for comparison in comparisons for row in _scores(comparison)]
    predictions = [row for comparison in comparisons for row in _predictions(comparison)]
    return Report(
        "Models compared",
        f"{datasets[0].source}: {len(passes)} × {passes[0].folds.max() + 1}-fold nested "
        "cross-validation" + (f", grouped by {group}" if group else ""),
        [*sections, Section("Method", method), inputs_section(datasets)],
        {
            SCORES: Grid(("model", "target", "repeat", "metric", "value"), scores),
            PREDICTIONS: Grid(
                ("model", "target", "line", "fold", "observed", "predicted"), predictions
            ),
        },
        [_ranking(comparison, brief=True) for comparison in comparisons],
        [caution for comparison in comparisons for caution in _cautions(comparison)],
    )


def _blocks(comparison: Comparison) -> list[Block]:
    best, dataset = comparison.results[comparison.best], comparison.dataset
    verdict = (
        f"{comparison.best} leads on {len(dataset.rows)} rows, with {comparison.metric} = "
        f"{best.mean(comparison.metric):.3f}."
    )
    if best.passes[0].classes is not None:
        verdict += f" Always naming the largest class gives {chance_accuracy(dataset.target):.3f}."
    return [
        verdict,
        *map(Caution, _cautions(comparison)),
        Plot(_plot(comparison), "Large dots are means and small ones repeats."),
        _ranking(comparison, brief=False),
    ]


def _cautions(comparison: Comparison) -> Iterator[str]:
    dataset, best, metric = comparison.dataset, comparison.best, comparison.metric
    name, result = dataset.target_name, comparison.results[best]
    if len(dataset.rows) < FEW_ROWS:
        yield f"With {len(dataset.rows)} rows of {name!r}, the scores and their order are rough."
    hoped = comparison.random.get(best, result).mean(metric)
    if hoped > result.mean(metric) + NOTABLE_DROP:
        yield (
            f"For {name!r}, {best} falls from {metric} = {hoped:.2f} "
            f"in random folds to {result.mean(metric):.2f} in grouped ones. Expect the lower "
            f"figure on a new {dataset.grouped_by}."
        )
    floors = {"r2": 0.0} if metric != "accuracy" else {metric: chance_accuracy(dataset.target)}
    if any(result.mean(score) <= floor for score, floor in floors.items()):
        yield f"For {name!r}, even {best} errs no less than a guess that ignores the inputs."
    for model, own in comparison.results.items():
        both = [own, comparison.random.get(model, own)]
        if failure := both[0].failure or both[1].failure:
            yield f"{model} failed on {name!r}: {failure}"
        elif not all(outcome.converged for one in both for outcome in one.outcomes):
            yield f"{model} did not converge in every fold of {name!r}."


def _ranking(comparison: Comparison, *, brief: bool) -> Grid:
    metric = comparison.metric
    others = [name for name in comparison.results[comparison.best].metrics if name != metric]
    if brief:
        others = ["r2", "bias"] if metric == "r_pooled" else []
    random = [f"{metric}, random folds"] if comparison.random else []
    rows = [
        [
            model,
            result.mean(metric),
            result.deviation(metric),
            *(comparison.random[model].mean(metric) for _ in random),
            *map(result.mean, others),
            "failed" if result.failure else "yes" if comparison.trails_best(model) else "no",
        ]
        for model, result in comparison.results.items()
    ]
    lead = f"{metric}, grouped" if random else metric
    caption = comparison.dataset.target_name if brief else ""
    return Grid(("model", lead, "SD", *random, *others, "trails the best"), rows, caption)


def _scores(comparison: Comparison) -> Iterator[tuple[object, ...]]:
    # A suffix, not a column, so that whoever averages `r` never mixes the two kinds of folds.
    for suffix, results in ("", comparison.results), ("_random_folds", comparison.random):
        for model, result in results.items():
            for metric, values in result.metrics.items():
                for repeat, value in enumerate(values, start=1):
                    yield model, comparison.dataset.target_name, repeat, metric + suffix, value


def _predictions(comparison: Comparison) -> Iterator[tuple[object, ...]]:
    dataset = comparison.dataset
    for model, result in comparison.results.items():
        for first in result.passes[:1]:
            for row in zip(dataset.lines, first.folds + 1, first.truth, called(first), strict=True):
                yield model, dataset.target_name, *row


@plot_style()
def _plot(comparison: Comparison) -> Figure:
    models = [model for model, result in comparison.results.items() if not result.failure]
    figure = new_figure(max(3.6, 1 + 0.21 * len(models)))
    left, right = figure.subplots(1, 2, width_ratios=(5, 4))
    series = (
        (comparison.results, BLUE, "grouped folds"),
        (comparison.random, ORANGE, "random folds"),
    )
    for results, colour, label in series[: 2 if comparison.random else 1]:
        for place, model in enumerate(models):
            values = results[model].metrics.get(comparison.metric, np.empty(0))
            left.plot(values, np.full(len(values), place), ".", color=colour, alpha=0.4)
        means = [results[model].mean(comparison.metric) for model in models]
        left.plot(means, range(len(models)), "o", color=colour, markersize=6.5, label=label)
    left.set_yticks(range(len(models)), models)
    left.set(xlabel=comparison.metric, ylim=(len(models) - 0.5, -0.5))
    if comparison.random:
        left.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
    _draw_held_out(right, comparison.results[comparison.best].passes[0])
    right.set_title(f"{comparison.best}, first repeat")
    right.set_box_aspect(1)
    right.set_anchor("N")
    return figure


def _draw_held_out(axes: Axes, held_out: HeldOut) -> None:
    if held_out.classes is None:
        axes.axline((held_out.truth.mean(),) * 2, slope=1, color=GREY, linewidth=1)
        axes.plot(held_out.predicted, held_out.truth, "o", alpha=0.55, markeredgewidth=0)
    else:
        shares = confusion_matrix(held_out.truth, called(held_out), normalize="true")
        draw_class_matrix(axes, shares, held_out.classes.tolist(), ".0%")
    axes.set(xlabel="predicted, held out", ylabel="observed")
