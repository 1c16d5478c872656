"""The tables of `flavorlab perceptron`."""

from collections.abc import Sequence

import numpy as np

from flavorlab.analyses.perceptron.sensitivity import step_ranks
from flavorlab.analyses.perceptron.study import PerceptronStudy
from flavorlab.estimators.classifiers.perceptron import Design
from flavorlab.report.page import Grid
from flavorwatch.arrays import Floats

DESIGN_COLUMNS = ("hidden units", "activation", "algorithm")


def accuracies(study: PerceptronStudy) -> Grid:
    """Return each model's accuracy on the external rows."""
    outcomes = study.outcomes
    compared = [o for o in outcomes if not np.isnan(o.default_accuracy)]
    models = {
        "Perceptron with 4 and 13 hidden units, all inputs": [
            o.published_accuracy for o in outcomes
        ],
        "Chosen perceptron, all inputs": [o.all_inputs_accuracy for o in outcomes],
        "Chosen perceptron, selected inputs": [o.accuracy for o in outcomes],
        "The same procedure on shuffled labels": list(study.null_accuracies),
        "Chosen perceptron, selected inputs, first splits": [o.accuracy for o in compared],
        "Default classifier, first splits": [o.default_accuracy for o in compared],
    }
    return Grid(
        ("model", "accuracy", "SD", "splits"),
        [(name, np.mean(a), np.std(a), len(a)) for name, a in models.items() if a],
        "The share of external rows classed rightly: mean and standard deviation over the splits.",
    )


def subsamplings(study: PerceptronStudy) -> Grid:
    """Return what each subsampling chose and scored."""
    return Grid(
        (
            *("subsampling", *DESIGN_COLUMNS, "inputs", "accuracy"),
            *("accuracy with all inputs", "accuracy of 4-13", "accuracy of default"),
        ),
        [
            (
                *(number, *_design_cells(study.designs[o.design]), len(o.selected), o.accuracy),
                *(o.all_inputs_accuracy, o.published_accuracy, o.default_accuracy),
            )
            for number, o in enumerate(study.outcomes, 1)
        ],
    )


def designs(study: PerceptronStudy) -> Grid:
    """Return the result of the search over designs."""
    internal = np.mean([o.design_accuracies for o in study.outcomes], axis=0)
    chosen = np.array([o.design for o in study.outcomes])
    return Grid(
        (*DESIGN_COLUMNS, "internal accuracy", "share chosen"),
        [
            (*_design_cells(study.designs[i]), internal[i], np.mean(chosen == i))
            for i in np.argsort(-internal, kind="stable")
        ],
        "Each split takes the design that does best on its internal rows, the simplest if tied.",
    )


def mean_sensitivity(study: PerceptronStudy) -> Floats:
    """Return the sensitivities [inputs, classes], averaged over the subsamplings."""
    return np.asarray(np.mean([o.sensitivity for o in study.outcomes], axis=0))


def sensitivities(study: PerceptronStudy, inputs: Sequence[str], classes: Sequence[str]) -> Grid:
    """Return the inputs, the most sensitive first, and how often each was selected."""
    mean = mean_sensitivity(study)
    times = np.bincount(np.concatenate([o.selected for o in study.outcomes]), minlength=len(inputs))
    return Grid(
        ("input", "share selected", *(f"sensitivity of {name}" for name in classes)),
        [
            (inputs[i], times[i] / len(study.outcomes), *mean[i])
            for i in np.argsort(-mean.max(axis=1), kind="stable")
        ],
    )


def steps(study: PerceptronStudy) -> Grid:
    """Return the internal accuracy as inputs are added."""
    sizes = np.mean([o.step_sizes for o in study.outcomes], axis=0)
    internal = np.mean([o.step_accuracies for o in study.outcomes], axis=0)
    ranks = step_ranks(len(study.outcomes[0].sensitivity))
    return Grid(
        ("rank reached", "mean inputs", "internal accuracy"),
        list(zip(ranks, sizes, internal, strict=True)),
    )


def mean_confusion(study: PerceptronStudy) -> Floats:
    """Return the share of each true class that went to each class, over all the subsamplings."""
    counts = np.sum([o.confusion for o in study.outcomes], axis=0)
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, np.nan))


def confusion(study: PerceptronStudy, classes: Sequence[str]) -> Grid:
    """Return the mean confusion matrix."""
    return Grid(
        ("true class", *classes),
        [(name, *shares) for name, shares in zip(classes, mean_confusion(study), strict=True)],
    )


def permutations(study: PerceptronStudy) -> Grid:
    """Return the accuracy with each shuffling of the labels."""
    return Grid(("permutation", "accuracy"), list(enumerate(study.null_accuracies, 1)))


def _design_cells(design: Design) -> tuple[str, str, str]:
    return " and ".join(map(str, design.hidden)), design.activation, design.algorithm
