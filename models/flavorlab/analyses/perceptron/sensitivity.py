"""Sensitivity about the mean, and the order in which it offers inputs to a classifier."""

import numpy as np

from flavorlab.estimators.classifiers.candidates import Scorer
from flavorwatch.arrays import Floats, Ints

SWEEP_DEVIATIONS = np.linspace(-1.0, 1.0, 9)
# Every rank is a step up to here. Beyond it the steps grow, so a wide table has few.
SINGLE_STEPS = 22


def sensitivity_about_mean(model: Scorer, inputs: int) -> Floats:
    """Return how far each output moves with each standardised input, [inputs, classes].

    One input is swept across a standard deviation each way while the others rest at their means.
    The sensitivity is the output's standard deviation over the input's (Lek et al. 1996).
    """
    responses = [model.scores(step * np.eye(inputs)) for step in SWEEP_DEVIATIONS]
    return np.asarray(np.std(responses, axis=0) / SWEEP_DEVIATIONS.std())


def step_ranks(inputs: int) -> Ints:
    """Return how far down each class's ranking each step of the selection reaches."""
    growing = np.geomspace(min(SINGLE_STEPS, inputs), inputs, 6).round().astype(np.int64)
    return np.union1d(np.arange(1, growing[0]), growing)


def input_steps(sensitivity: Floats) -> list[Ints]:
    """Return the inputs of each step: those that rank first for any class, then second, and on."""
    best_rank = np.argsort(np.argsort(-sensitivity, axis=0), axis=0).min(axis=1)
    return [np.flatnonzero(best_rank < rank) for rank in step_ranks(len(sensitivity))]
