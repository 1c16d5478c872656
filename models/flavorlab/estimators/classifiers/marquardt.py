"""Levenberg-Marquardt training of a perceptron, on the arrays of `backpropagation`."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from flavorlab.estimators.classifiers.backpropagation import backward, forward
from flavorwatch.arrays import Floats, Ints

FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING, DAMPING_FACTOR = 1.0, 1e-6, 1e10, 10.0


def jacobian(weights: Floats, sizes: Ints, logistic: bool, signals: Floats) -> Floats:
    """Return the derivatives [weights, outputs * samples] of the outputs now in `signals`."""
    outputs, samples = sizes[-1], signals.shape[1]
    deltas = np.zeros((outputs, *signals.shape))
    for output in range(outputs):
        deltas[output, output - outputs - 1] = 1.0
        backward(weights, sizes, logistic, signals, deltas[output])
    bounds = np.cumsum([0, *(sizes + 1)])
    by_unit = np.ascontiguousarray(deltas.transpose(1, 0, 2))
    blocks = [
        by_unit[middle : end - 1, None] * signals[None, start:middle, None]
        for start, middle, end in zip(bounds, bounds[1:], bounds[2:], strict=False)
    ]
    return np.vstack([block.reshape(-1, outputs * samples) for block in blocks])


def levenberg_marquardt(
    weights: Floats, sizes: Ints, logistic: bool, signals: Floats, targets: Floats, epochs: int
) -> None:
    """Lower the squared error on `targets` [outputs, samples], changing `weights` in place."""

    def errors_at(trial: Floats) -> Floats:
        forward(trial, sizes, logistic, signals)
        return (signals[-sizes[-1] - 1 : -1] - targets).ravel()

    errors, damping = errors_at(weights), FIRST_DAMPING
    # The same step can be solved among the weights or among the errors; take the smaller system.
    among_weights = weights.size <= errors.size
    for _ in range(epochs):
        slopes = jacobian(weights, sizes, logistic, signals)
        gram = slopes @ slopes.T if among_weights else slopes.T @ slopes
        while damping <= MOST_DAMPING:
            damped = gram.copy()
            damped.flat[:: len(gram) + 1] += damping + 1e-12 * gram.trace()
            factor = cho_factor(damped.T, lower=True, overwrite_a=True, check_finite=False)
            solved = cho_solve(factor, slopes @ errors if among_weights else errors, False, False)
            trial = weights - (solved if among_weights else slopes @ solved)
            trial_errors = errors_at(trial)
            if trial_errors @ trial_errors < errors @ errors:
                break
            damping *= DAMPING_FACTOR
        else:
            return
        weights[:], errors = trial, trial_errors
        damping = max(damping / DAMPING_FACTOR, LEAST_DAMPING)
