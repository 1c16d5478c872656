"""Rebuilding a Gaussian process around points that are no sample's, so that it can be shared."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve

from flavorlab.estimators.blend.kernels import squared_distances
from flavorlab.estimators.blend.process import GRID, Process
from flavorwatch.arrays import Floats

CENTRES_PER_ROW = 3
MOST_CENTRES = 1000
# A centre is drawn from the normal distribution of this many neighbouring rows, with this much
# more standard deviation in every score. One distribution for all rows would miss their clusters.
NEIGHBOURS = 8
BLUR = 0.3
LESSONS_PER_CENTRE = 2
# The weight of agreeing with the teacher everywhere, against that of agreeing at one lesson.
SMOOTHING = 0.1


def distil(teacher: Process, random: np.random.Generator) -> Process:
    """Return nearly the same function as a process whose centres are its training rows.

    The new coefficients minimise the squared difference from the teacher at the lessons, which are
    not kept, plus `SMOOTHING` times the squared difference in each kernel's own norm.
    """
    rows = teacher.centres
    centres = _draw_centres(rows, teacher.kernel.smooth_weights, random)
    student, count = replace(teacher, centres=centres), len(centres)
    lessons = _draw_examples(rows, LESSONS_PER_CENTRE * count, random)
    basis, taught = student.basis(lessons), teacher.surfaces(lessons)
    level = basis.mean(axis=0)
    basis -= level
    gram, moments = basis.T @ basis, basis.T @ taught

    among_centres = student.basis(centres)
    for surface in (slice(count), slice(count, None)):
        gram[surface, surface] += SMOOTHING * among_centres[:, surface]
    terms = (teacher.basis(centres) * teacher.coefficients).reshape(count, 2, -1)
    moments += SMOOTHING * terms.sum(axis=2).T.ravel()
    # Centres coincide where inputs are few.
    gram[np.diag_indices_from(gram)] += 1e-12 * gram.diagonal().sum()

    coefficients = solve(gram, moments, assume_a="pos", overwrite_a=True)
    intercept = teacher.intercept + taught.mean() - level @ coefficients
    return replace(student, coefficients=coefficients, intercept=float(intercept))


def _draw_centres(rows: Floats, weights: Floats, random: np.random.Generator) -> Floats:
    anchors = rows[np.arange(min(CENTRES_PER_ROW * len(rows), MOST_CENTRES)) % len(rows)]
    nearest = squared_distances(anchors, rows, weights).argsort(axis=1)[:, :NEIGHBOURS]
    # Shares that sum to one, with these moments, give the neighbours' mean and covariance.
    shares = random.standard_normal(nearest.shape) / np.sqrt(nearest.shape[1])
    shares += 1 / nearest.shape[1] - shares.mean(axis=1, keepdims=True)
    draws = random.normal(np.einsum("cn,cni->ci", shares, rows[nearest]), BLUR)
    return np.asarray(np.clip(np.rint(draws / GRID), -127, 127) * GRID)


def _draw_examples(rows: Floats, count: int, random: np.random.Generator) -> Floats:
    """Return real rows, and rows with up to half of their columns from another row.

    Swapping columns keeps zeros and steps, which an average of rows would blur.
    """
    first, second = rows[random.integers(len(rows), size=(2, count))]
    swapped = random.random(first.shape) < random.uniform(0.0, 0.5, (count, 1))
    return np.vstack([rows[:count], np.where(swapped, second, first)])
