"""Products and solutions of small matrices. Numba's own would load LAPACK."""

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.jit import kernel


@kernel
def product(left: Floats, right: Floats) -> Floats:
    """Return the matrix product."""
    out = np.zeros((left.shape[0], right.shape[1]))
    for i in range(left.shape[0]):
        for k in range(left.shape[1]):
            factor = left[i, k]
            if factor != 0:
                for j in range(right.shape[1]):
                    out[i, j] += factor * right[k, j]
    return out


@kernel
def transposed(matrix: Floats) -> Floats:
    """Return the transpose, with its rows whole in memory."""
    out = np.empty((matrix.shape[1], matrix.shape[0]))
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            out[j, i] = matrix[i, j]
    return out


@kernel
def eliminate(system: Floats) -> None:
    """Solve normal equations in place, into the columns that follow their square part."""
    size, columns = system.shape
    for pivot in range(size):
        scale = 1 / system[pivot, pivot]
        for column in range(columns):
            system[pivot, column] *= scale
        for row in range(size):
            factor = system[row, pivot]
            if row != pivot and factor != 0:
                for column in range(columns):
                    system[row, column] -= factor * system[pivot, column]
