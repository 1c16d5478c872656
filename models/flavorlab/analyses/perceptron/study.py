"""The double cross-validation of Taghadomi-Saberi et al. (2018).

The paper chooses one design and one set of inputs for all its subsamplings, so the rows that
assess a model have helped to choose it. Here every subsampling chooses for itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from joblib import Parallel, delayed

from flavorlab.analyses.class_samples import ClassSamples
from flavorlab.analyses.perceptron.sensitivity import input_steps, sensitivity_about_mean
from flavorlab.analyses.trials import Progress
from flavorlab.estimators.classifiers.committee import DefaultClassifier
from flavorlab.estimators.classifiers.perceptron import (
    Activation,
    Algorithm,
    Design,
    Perceptron,
    train_perceptron,
)
from flavorlab.estimators.preparation import prepared
from flavorlab.validation.significance import shuffled_labels
from flavorlab.validation.subsampling import subsample
from flavorwatch.arrays import Floats, Ints, Mask

ARCHITECTURES = ((4,), (8,), (4, 4), (4, 13))
# Levenberg-Marquardt is left out where its Jacobian would have more entries than this.
LARGEST_JACOBIAN = 400_000
# The default classifier is slower than a whole search, so it is assessed on the first few splits.
DEFAULT_SUBSAMPLINGS = 20


@dataclass(frozen=True)
class SplitResult:
    """What one subsampling chose on its internal rows, and how that did on its external ones.

    `confusion` counts [true, predicted] classes for the chosen design on the chosen inputs.
    """

    design_accuracies: Floats
    design: int
    sensitivity: Floats
    step_sizes: Ints
    step_accuracies: Floats
    selected: Ints
    published_accuracy: float
    all_inputs_accuracy: float
    default_accuracy: float
    confusion: Floats

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())


@dataclass(frozen=True)
class PerceptronStudy:
    """The outcomes with the true labels, and the accuracies with shuffled ones."""

    designs: Sequence[Design]
    outcomes: Sequence[SplitResult]
    null_accuracies: Floats


@dataclass(frozen=True)
class _FitAndScore:
    """Rows to fit on and rows to score, both scaled as the first are."""

    rows: Floats
    codes: Ints
    new_rows: Floats
    truth: Floats
    rng: np.random.Generator

    @classmethod
    def between(
        cls, samples: ClassSamples, fit: Mask, new: Mask, rng: np.random.Generator
    ) -> "_FitAndScore":
        scaled = prepared().fit(samples.rows[fit]).transform(samples.rows)
        truth = np.eye(len(samples.classes))[samples.codes[new]]
        return cls(scaled[fit], samples.codes[fit], scaled[new], truth, rng)

    def run(self, design: Design, inputs: Ints) -> tuple[Perceptron, Floats]:
        classes = self.truth.shape[1]
        network = train_perceptron(self.rows[:, inputs], self.codes, classes, design, self.rng)
        return network, network.scores(self.new_rows[:, inputs])

    def accuracy(self, outputs: Floats) -> float:
        return float(np.mean(outputs.argmax(axis=1) == self.truth.argmax(axis=1)))


def candidate_designs(
    samples: ClassSamples, architectures: Sequence[tuple[int, ...]]
) -> list[Design]:
    """Return each architecture with each activation and algorithm, the simplest first."""
    shape = samples.rows.shape[1], len(samples.classes)
    errors = len(samples.rows) * len(samples.classes)
    designs = [
        design
        for design in (Design(*parts) for parts in product(architectures, Activation, Algorithm))
        if design.algorithm is Algorithm.RESILIENT
        or errors * design.weight_count(*shape) <= LARGEST_JACOBIAN
    ]
    return sorted(designs, key=lambda design: design.weight_count(*shape))


def run_subsampling(
    samples: ClassSamples, designs: Sequence[Design], rng: np.random.Generator, with_default: bool
) -> SplitResult:
    """Choose a design and then its inputs, refit on 80% of the groups, and assess on the rest."""
    split = subsample(samples.codes, samples.groups, rng)
    everything = np.arange(samples.rows.shape[1])

    inner = _FitAndScore.between(samples, split.training, split.internal, rng)
    searched = [inner.run(design, everything) for design in designs]
    design_accuracies = np.array([inner.accuracy(outputs) for _, outputs in searched])
    best = int(design_accuracies.argmax())

    sensitivity = sensitivity_about_mean(searched[best][0], len(everything))
    steps = input_steps(sensitivity)
    distinct = {len(inputs): inputs for inputs in steps}
    by_size = {size: inner.run(designs[best], inputs)[1] for size, inputs in distinct.items()}
    # So few rows tie often, and the squared error then decides.
    merit = {n: (inner.accuracy(o), -np.sum((o - inner.truth) ** 2)) for n, o in by_size.items()}
    selected = distinct[max(merit, key=merit.__getitem__)]

    outer = _FitAndScore.between(samples, ~split.external, split.external, rng)
    predicted = outer.run(designs[best], selected)[1].argmax(axis=1)
    return SplitResult(
        design_accuracies=design_accuracies,
        design=best,
        sensitivity=sensitivity,
        step_sizes=np.array([len(inputs) for inputs in steps]),
        step_accuracies=np.array([merit[len(inputs)][0] for inputs in steps]),
        selected=selected,
        published_accuracy=outer.accuracy(outer.run(Design(), everything)[1]),
        all_inputs_accuracy=outer.accuracy(outer.run(designs[best], everything)[1]),
        default_accuracy=_default_accuracy(samples, split.external) if with_default else np.nan,
        confusion=outer.truth.T @ np.eye(len(samples.classes))[predicted],
    )


def _default_accuracy(samples: ClassSamples, external: Mask) -> float:
    labels, kept = samples.labels, ~external
    model = DefaultClassifier().fit(samples.rows[kept], labels[kept], samples.groups[kept])
    return float(np.mean(model.predict(samples.rows[external]) == labels[external]))


def study_perceptrons(
    samples: ClassSamples,
    architectures: Sequence[tuple[int, ...]],
    subsamplings: int,
    permutations: int,
    seed: int,
    progress: Progress,
) -> PerceptronStudy:
    """Run the whole procedure on each subsampling, and once on each shuffling of the labels."""
    designs = candidate_designs(samples, architectures)
    jobs = []
    for number in range(subsamplings):
        rng = np.random.default_rng([seed, 0, number])
        jobs.append((samples, designs, rng, number < DEFAULT_SUBSAMPLINGS))
    for number in range(permutations):
        rng = np.random.default_rng([seed, 1, number])
        labels = shuffled_labels(samples.labels, samples.groups, rng)
        jobs.append((replace(samples, labels=labels), designs, rng, False))
    outcomes = []
    progress(0, len(jobs))
    for outcome in Parallel(return_as="generator")(delayed(run_subsampling)(*j) for j in jobs):
        outcomes.append(outcome)
        progress(len(outcomes), len(jobs))
    null = np.array([outcome.accuracy for outcome in outcomes[subsamplings:]])
    return PerceptronStudy(designs, outcomes[:subsamplings], null)
