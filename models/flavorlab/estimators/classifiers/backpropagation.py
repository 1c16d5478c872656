"""Numba kernels for a small multilayer perceptron with linear outputs.

`sizes` has the width of each layer, inputs first. `weights` holds one [outputs, inputs + 1] matrix
a layer, end to end, with the bias last. `signals` is [units, samples]: each layer's units and then
a row of ones. With samples along the rows, every loop is long enough to be vectorised.
The matrices are so small that these loops beat BLAS, which first copies them.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from flavorwatch.arrays import Ints
from flavorwatch.jit import kernel

# Arrays of single or of double precision, but not mixed.
Reals = NDArray[np.floating]

# Riedmiller and Braun's (1993) factors, with the first and largest steps of MATLAB's trainrp.
GROWTH, DECAY, FIRST_STEP, LARGEST_STEP = 1.2, 0.5, 0.07, 50.0
INVERSE_FACTORIALS = tuple(1.0 / np.cumprod(np.arange(1.0, 9.0)))


@kernel
def _multiply(matrix: Reals, rows: Reals, product: Reals) -> None:
    """Set `product` to the first rows of `matrix @ rows`, taking four terms in each pass."""
    spare = len(rows) % 4
    for unit in range(len(product)):
        total, factors = product[unit], matrix[unit]
        total[:] = 0
        for j in range(spare):
            for i in range(total.size):
                total[i] += factors[j] * rows[j, i]
        for j in range(spare, len(rows), 4):
            a, b, c, d = factors[j], factors[j + 1], factors[j + 2], factors[j + 3]
            first, second, third, fourth = rows[j], rows[j + 1], rows[j + 2], rows[j + 3]
            for i in range(total.size):
                total[i] += a * first[i] + b * second[i] + c * third[i] + d * fourth[i]


# A sum is vectorised only if its terms may be reordered, which `kernel` does not allow.
@numba.njit(fastmath={"reassoc", "contract"})  # type: ignore[untyped-decorator]
def _row_products(left: Reals, right: Reals, products: Reals) -> None:
    """Set `products` to `left @ right.T`."""
    for row in range(len(left)):
        for column in range(len(right)):
            total = products.dtype.type(0)
            for i in range(left.shape[1]):
                total += left[row, i] * right[column, i]
            products[row, column] = total


@kernel
def squash(values: Reals, logistic: bool) -> None:
    """Apply tanh or the logistic function in place, to within 1e-11.

    A call to the maths library cannot be vectorised and would take most of an epoch, so exp(x)
    is taken as the 256th power of its series at x / 256.
    """
    slope, span, floor = (1.0, 1.0, 0.0) if logistic else (2.0, 2.0, -1.0)
    for i in range(values.size):
        x = min(max(-slope * values[i], -40.0), 40.0) * (1 / 256)
        power = 0.0
        for term in range(7, -1, -1):
            power = (power + INVERSE_FACTORIALS[term]) * x
        power += 1.0
        for _ in range(8):
            power *= power
        values[i] = span / (1.0 + power) + floor


@kernel
def forward(weights: Reals, sizes: Ints, logistic: bool, signals: Reals) -> None:
    """Fill `signals` from its input rows."""
    first_weight = first_unit = 0
    for layer in range(sizes.size - 1):
        below, above = sizes[layer] + 1, sizes[layer + 1]
        matrix = weights[first_weight : first_weight + above * below].reshape(above, below)
        units = signals[first_unit + below : first_unit + below + above]
        _multiply(matrix, signals[first_unit : first_unit + below], units)
        if layer < sizes.size - 2:
            squash(units.reshape(units.size), logistic)
        first_weight += above * below
        first_unit += below


@kernel
def backward(weights: Reals, sizes: Ints, logistic: bool, signals: Reals, deltas: Reals) -> None:
    """Fill the hidden rows of `deltas`, which is laid out like `signals`, from its output rows."""
    last_weight, first_above = weights.size, len(signals) - sizes[-1] - 1
    for layer in range(sizes.size - 2, 0, -1):
        below, above = sizes[layer] + 1, sizes[layer + 1]
        first = first_above - below
        matrix = weights[last_weight - above * below : last_weight].reshape(above, below)
        _multiply(
            matrix.T, deltas[first_above : first_above + above], deltas[first : first_above - 1]
        )
        for unit in range(first, first_above - 1):
            delta, signal = deltas[unit], signals[unit]
            for i in range(signal.size):
                delta[i] *= (signal[i] if logistic else 1.0 + signal[i]) * (1.0 - signal[i])
        last_weight -= above * below
        first_above = first


@kernel
def gather_gradient(sizes: Ints, signals: Reals, deltas: Reals, gradient: Reals) -> None:
    """Sum each weight's derivative over the samples."""
    first_weight = first_unit = 0
    for layer in range(sizes.size - 1):
        below, above = sizes[layer] + 1, sizes[layer + 1]
        _row_products(
            deltas[first_unit + below : first_unit + below + above],
            signals[first_unit : first_unit + below],
            gradient[first_weight : first_weight + above * below].reshape(above, below),
        )
        first_weight += above * below
        first_unit += below


@kernel
def resilient_backpropagation(
    weights: Reals, sizes: Ints, logistic: bool, signals: Reals, targets: Reals, epochs: int
) -> None:
    """Lower the squared error on `targets` [outputs, samples], changing `weights` in place.

    Each weight moves against the sign of its derivative, by a step that grows while the sign
    holds and shrinks when it turns (iRprop-).
    """
    deltas = np.zeros_like(signals)
    gradient, previous = np.zeros_like(weights), np.zeros(weights.size)
    steps = np.full(weights.size, FIRST_STEP)
    first_output = len(signals) - sizes[-1] - 1
    for _ in range(epochs):
        forward(weights, sizes, logistic, signals)
        for output in range(sizes[-1]):
            delta, signal = deltas[first_output + output], signals[first_output + output]
            for i in range(signal.size):
                delta[i] = signal[i] - targets[output, i]
        backward(weights, sizes, logistic, signals, deltas)
        gather_gradient(sizes, signals, deltas, gradient)
        for w in range(weights.size):
            agreement = gradient[w] * previous[w]
            factor = GROWTH if agreement > 0 else DECAY if agreement < 0 else 1.0
            steps[w] = min(steps[w] * factor, LARGEST_STEP)
            previous[w] = 0.0 if agreement < 0 else gradient[w]
            weights[w] -= np.sign(previous[w]) * steps[w]
