"""The report of `flavorlab perceptron`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import mannwhitneyu

from flavorlab.analyses.class_data import ClassData
from flavorlab.analyses.class_report import (
    cautions,
    draw_class_matrix,
    score_plot,
    score_table,
    source_section,
    subtitle,
)
from flavorlab.analyses.class_samples import ClassSamples
from flavorlab.analyses.components import Components, principal_components
from flavorlab.analyses.perceptron import tables
from flavorlab.analyses.perceptron.study import PerceptronStudy
from flavorlab.estimators.classifiers.perceptron import Algorithm
from flavorlab.estimators.preparation import prepared
from flavorlab.report.folder import Report
from flavorlab.report.page import Block, Caution, Grid, Plot, Section
from flavorlab.report.style import BLUE, GREY, new_figure, plot_style
from flavorlab.validation.significance import permutation_p

MOST_INPUTS_SHOWN = 25
SIGNIFICANCE = 0.05
FILES: dict[str, Callable[[ClassData, PerceptronStudy], Grid]] = {
    "accuracy.csv": lambda _, study: tables.accuracies(study),
    "subsamplings.csv": lambda _, study: tables.subsamplings(study),
    "designs.csv": lambda _, study: tables.designs(study),
    "sensitivity.csv": lambda s, study: tables.sensitivities(study, s.inputs, s.samples.classes),
    "selection.csv": lambda _, study: tables.steps(study),
    "confusion.csv": lambda s, study: tables.confusion(study, s.samples.classes),
    "permutations.csv": lambda _, study: tables.permutations(study),
    "pca_scores.csv": lambda s, _: score_table(_components(s.samples), s.samples),
}


def perceptron_report(source: ClassData, study: PerceptronStudy) -> Report:
    """Return the page and the tables."""
    sections = _sections(source, study)
    return Report(
        f"Classing {source.target} by perceptron",
        subtitle(source),
        sections,
        {name: table(source, study) for name, table in FILES.items()},
        [replace(tables.accuracies(study), caption=_summary(study))],
        cautions(sections),
    )


def _summary(study: PerceptronStudy) -> str:
    text = (
        f"The chosen perceptrons class {_accuracy(study):.1%} of external rows rightly, "
        f"over {len(study.outcomes)} splits"
    )
    if not study.null_accuracies.size:
        return f"{text}."
    return (
        f"{text}; with shuffled labels, {study.null_accuracies.mean():.1%} (P = {_p(study):.2g})."
    )


def _sections(source: ClassData, study: PerceptronStudy) -> list[Section]:
    samples, inputs, classes = source.samples, source.inputs, source.samples.classes
    search: list[Block] = [tables.designs(study)]
    algorithms = [design.algorithm for design in study.designs]
    if algorithms.count(Algorithm.MARQUARDT) < algorithms.count(Algorithm.RESILIENT):
        search.append("Levenberg-Marquardt was left out for networks too large for it.")
    return [
        Section(
            "How well the classes are told apart",
            [
                _summary(study),
                tables.accuracies(study),
                "Each split deals 70% of each class's samples to training, 10% to internal "
                "validation and 20% to external validation, with replicates kept together. The "
                "design and the inputs are chosen without the external rows.",
                Plot(
                    _confusion_plot(study, classes),
                    "The mean confusion matrix of the chosen perceptrons on their selected inputs.",
                ),
            ],
        ),
        Section("Could it be chance?", _significance(study)),
        Section(
            "Which inputs matter",
            [
                Plot(
                    _sensitivity_plot(study, inputs, classes),
                    "Left: how far each class's output moves as one input varies about its mean. "
                    "Right: the share of splits that selected the input.",
                ),
                Plot(
                    _selection_plot(study),
                    "Inputs are added in order of their best rank for any class.",
                ),
            ],
        ),
        Section("The search over designs", search),
        Section(
            "Principal components",
            [
                Plot(
                    score_plot(_components(samples), samples),
                    "Principal components of the standardised logarithms.",
                )
            ],
        ),
        source_section(source),
    ]


def _accuracy(study: PerceptronStudy) -> float:
    return float(np.mean([outcome.accuracy for outcome in study.outcomes]))


def _p(study: PerceptronStudy) -> float:
    return permutation_p(_accuracy(study), study.null_accuracies)


def _components(samples: ClassSamples) -> Components:
    return principal_components(prepared().fit_transform(samples.rows))


def _significance(study: PerceptronStudy) -> list[Block]:
    null = study.null_accuracies
    if not null.size:
        return ["No permutations were run."]
    rank_p = mannwhitneyu([o.accuracy for o in study.outcomes], null, alternative="greater").pvalue
    blocks: list[Block] = [
        f"The whole procedure was repeated on {len(null)} shufflings of the samples' labels. "
        f"P = {_p(study):.2g} is the share of them that reached the mean accuracy; it cannot be "
        f"less than {1 / (len(null) + 1):.2g}. The paper's Mann-Whitney test gives {rank_p:.2g}, "
        "which overstates the evidence, because the splits share their samples.",
        Plot(_null_plot(study)),
    ]
    if _p(study) > SIGNIFICANCE:
        blocks.insert(0, Caution("These results do not show that the classes can be told apart."))
    return blocks


@plot_style()
def _confusion_plot(study: PerceptronStudy, classes: Sequence[str]) -> Figure:
    figure = new_figure(2.2 + 0.25 * len(classes), min(3.6 + 0.45 * len(classes), 9))
    axes = figure.subplots()
    draw_class_matrix(axes, tables.mean_confusion(study), classes, ".0%")
    axes.set(xlabel="Predicted", ylabel="True")
    return figure


@plot_style()
def _null_plot(study: PerceptronStudy) -> Figure:
    figure = new_figure(2.6)
    axes = figure.subplots()
    true = [outcome.accuracy for outcome in study.outcomes]
    axes.hist(
        study.null_accuracies, 25, range=(0, 1), color=GREY, alpha=0.8, label="Shuffled labels"
    )
    axes.hist(true, 25, range=(0, 1), color=BLUE, alpha=0.8, label="True labels")
    axes.set(xlabel="Accuracy on the external rows", ylabel="Splits")
    figure.legend(loc="outside right upper")
    return figure


@plot_style()
def _sensitivity_plot(
    study: PerceptronStudy, inputs: Sequence[str], classes: Sequence[str]
) -> Figure:
    rows = tables.sensitivities(study, inputs, classes).rows[:MOST_INPUTS_SHOWN]
    values = np.array([row[1:] for row in rows], dtype=float)
    figure = new_figure(1.3 + 0.2 * len(rows))
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(2, 1))
    figure.colorbar(left.imshow(values[:, 1:], cmap="Blues", vmin=0, aspect="auto"))
    left.set_xticks(range(len(classes)), classes, rotation=30, ha="right")
    left.set_yticks(range(len(rows)), [str(row[0]) for row in rows])
    left.grid(visible=False)
    left.set_title("Sensitivity")
    right.barh(range(len(rows)), values[:, 0], color=BLUE)
    right.set(xlim=(0, 1), title="Selected")
    return figure


@plot_style()
def _selection_plot(study: PerceptronStudy) -> Figure:
    _, sizes, internal = np.array(tables.steps(study).rows, dtype=float).T
    figure = new_figure(2.6)
    axes = figure.subplots()
    axes.plot(sizes, internal, marker="o")
    axes.set(xlabel="Inputs, on average", ylabel="Internal accuracy")
    axes.set_xscale("log" if sizes[-1] > 200 else "linear")
    return figure
