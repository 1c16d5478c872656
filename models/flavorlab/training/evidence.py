"""One predictor's part of a model's report: accuracy, errors, inputs and limits."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from flavorlab.data.training_set import TrainingSet
from flavorlab.estimators.classifiers.order import reading_order
from flavorlab.report.page import Block, Grid, Plot
from flavorlab.report.style import BLUE, GREY, new_figure, plot_style
from flavorlab.training.predictor import TrainedModel
from flavorlab.validation.conformal import row_errors
from flavorlab.validation.crossvalidation import HeldOut
from flavorwatch.scoring.manifest import CONFIDENCE, Predictor
from flavorwatch.scoring.summary import tolerance_table

_SHOWN_INPUTS, _SHOWN_ERRORS = 15, 8
_MEANINGS = {
    "r_pooled": "Correlation of predicted with true, over all samples",
    "bias": "Mean of predicted less true",
    "r": "Mean correlation within a fold, only for comparing with Colantonio et al. (2022)",
    "r2": "Share of the variance explained",
    "rmse": "Root mean square error",
    "mae": "Mean absolute error",
    "accuracy": "Share given the right class",
    "balanced_accuracy": "The same, with every class counting equally",
    "brier": "Squared error of the probabilities (0 is perfect)",
    "coverage": f"Share whose {CONFIDENCE:.0%} interval or set held the truth",
}


def evidence(trained: TrainedModel, study: TrainingSet) -> list[Block]:
    """Return the blocks of a predictor's section."""
    predictor = trained.predictor
    blocks: list[Block] = []
    if predictor.composition:
        blocks.append(f"What {predictor.model} chose: {predictor.composition}.")
    if trained.passes:
        held = trained.passes[0]
        names = study.names(trained.dataset)
        measures = [(_MEANINGS[key], value) for key, value in predictor.accuracy.items()]
        blocks.append(Grid(["Measure", "Value"], measures, "How well it does on held-out samples"))
        if (errors := predictor.errors) and (worst := errors.worst_batch):
            blocks.append(
                f"The samples of one {study.batch_column} share an error of about "
                f"{errors.shared:.2g}, and differ by {errors.within:.2g} about it. In the worst, "
                f"{worst.name}, the bias was {worst.bias:+.2g} and the interval covered "
                f"{worst.coverage:.0%}."
            )
        elif errors:
            blocks.append(
                "No season, panel or batch was left out, so the interval does not allow for an "
                "error that a whole new one shares. Name its column with --group."
            )
        blocks += (
            _class_errors(held, names) if predictor.classes else _errors(predictor, held, names)
        )
    caption = (
        "Which inputs matter: the typical change in a prediction when one is set to its median. "
        "Inputs that rise and fall together share their credit, and none is shown to be a cause."
    )
    header, rows = tolerance_table(predictor)
    return [
        *blocks,
        Plot(_effects_plot(predictor), caption),
        Grid(header, rows, "Unmeasured inputs: with more than the last row's, it withholds"),
        "It also withholds a run that is far outside the range of its training samples.",
    ]


def _errors(predictor: Predictor, held: HeldOut, names: list[str]) -> Iterator[Block]:
    caption = f"Each sample, predicted without it. The band is the {CONFIDENCE:.0%} interval."
    yield Plot(_agreement_plot(predictor, held), caption)
    worst = np.argsort(-row_errors(held.truth, held.predicted))[:_SHOWN_ERRORS]
    rows = [
        (names[i], held.truth[i], held.predicted[i], held.predicted[i] - held.truth[i])
        for i in worst
    ]
    yield Grid(["Sample", "True", "Predicted", "Error"], rows, "Where it errs most")


def _class_errors(held: HeldOut, names: list[str]) -> Iterator[Block]:
    classes = np.unique(held.truth)
    called = classes[held.predicted.argmax(axis=1)]
    shown = classes[reading_order(classes.tolist())].tolist()
    confusion = []
    for true in shown:
        calls = called[held.truth == true]
        counts = [int((calls == label).sum()) for label in shown]
        confusion.append((true, len(calls), *counts, f"{(calls == true).mean():.0%}"))
    header = ["True class", "Rows", *shown, "Right"]
    yield Grid(header, confusion, "Where it errs: what each true class was called")
    sureness = held.predicted.max(axis=1)
    if wrong := [i for i in np.argsort(-sureness) if called[i] != held.truth[i]]:
        rows = [(names[i], held.truth[i], called[i], sureness[i]) for i in wrong[:_SHOWN_ERRORS]]
        yield Grid(
            ["Sample", "True", "Called", "Probability"], rows, "Its most confident mistakes", 2
        )


@plot_style()
def _agreement_plot(predictor: Predictor, held: HeldOut) -> Figure:
    figure = new_figure(3.8)
    axes = figure.subplots()
    ends, margin = np.quantile(held.predicted, [0, 1]), predictor.tolerances[0].margin or 0.0
    axes.fill_between(ends, ends - margin, ends + margin, color=BLUE, alpha=0.1, linewidth=0)
    axes.plot(ends, ends, color=GREY, linewidth=1)
    axes.plot(held.predicted, held.truth, "o", color=BLUE, alpha=0.7)
    axes.set(xlabel=f"Predicted {predictor.target}", ylabel=f"True {predictor.target}")
    return figure


@plot_style()
def _effects_plot(predictor: Predictor) -> Figure:
    top = np.argsort(predictor.effects)[-_SHOWN_INPUTS:]
    figure = new_figure(0.8 + 0.2 * len(top))
    axes = figure.subplots()
    labels = [predictor.inputs[i][:50] for i in top]
    axes.barh(range(len(top)), np.array(predictor.effects)[top], tick_label=labels, color=BLUE)
    axes.set_xlabel(f"Change in {'log odds' if predictor.classes else predictor.target}")
    axes.grid(axis="y", visible=False)
    return figure
