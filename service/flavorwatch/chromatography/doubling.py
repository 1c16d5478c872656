"""Whether a profile is two peaks of one shape, as isomers give, and not one peak of any shape."""

import math

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.fitting import levelled, refine
from flavorwatch.chromatography.profiles import LOG_SIGMA, TAILING, TIME, WIDTH_IN_SIGMAS
from flavorwatch.chromatography.window import weighting

_SIGMA = -math.log(WIDTH_IN_SIGMAS)
# Each term's expected value, standard deviation, least and most, in widths of the whole profile.
_ANY_SHAPE = np.array(
    [[[0, _SIGMA, 0.2, 0.01]], [[1, 1, 5, 1]], [[-2, _SIGMA - 1, -4, 0]], [[2, _SIGMA + 1, 6, 1]]]
)
_PLAIN_SHAPES = _ANY_SHAPE.repeat(2, axis=1)
_PLAIN_SHAPES[1, :, TAILING:] = 0.2, 0.02
# Two peaks must cut the chi-square by this factor, counting from a level that noise alone reaches.
_FAR_BETTER, _NOISE_SQUARES = 2.0, 20.0
# Two of an odd shape, as on a column that tails, must cut it by this much.
_BEYOND_DOUBT = 15.0
# A second peak that is smaller or nearer than this, in heights and widths, may be a mere tail.
_LEAST_RATIO, _LEAST_APART = 0.25, 0.55
# How far the two may be from the plain tailing and foot, and from each other's width.
_PLAIN, _ALIKE_LOG_SIGMA = (0.25, 0.1), 0.25


def doubled_at_s(times_s: Floats, trace: Floats, noise: float, width_s: float) -> list[float]:
    """Return the two apexes of a profile with a height of about 1, or nothing if it is single."""
    body = np.maximum(trace - 0.1, 0)
    centre_s = float(body @ times_s / max(body.sum(), 1e-300))
    times = (times_s - centre_s) / width_s
    frame, noises = weighting(times, noise * np.sqrt(0.2 + np.maximum(trace, 0))[:, None])
    counts = levelled(trace[None] / noises, frame).T.copy()
    squares = float(np.vdot(counts, counts)) + _NOISE_SQUARES
    of_one = squares - refine(counts, times, frame, _ANY_SHAPE[0].copy(), _ANY_SHAPE, 0.5)[0]
    if of_one < _FAR_BETTER * _NOISE_SQUARES:
        return []
    shapes = _PLAIN_SHAPES[0].copy()
    shapes[:, TIME], shapes[:, LOG_SIGMA] = (-0.3, 0.25), _SIGMA - 0.35
    gain, shapes, heights, _ = refine(counts, times, frame, shapes, _PLAIN_SHAPES, 0.5)
    width = WIDTH_IN_SIGMAS * math.exp(shapes[:, LOG_SIGMA].mean())
    distinct = np.ptp(shapes[:, TIME]) > _LEAST_APART * width
    alike = heights.min() > _LEAST_RATIO * heights.max()
    alike &= np.ptp(shapes[:, LOG_SIGMA]) < _ALIKE_LOG_SIGMA
    # An overloaded or a tailing peak is also fitted better by two, but by two odd ones.
    plain = (abs(shapes.mean(axis=0) - _PLAIN_SHAPES[0, 0])[TAILING:] < _PLAIN).all()
    if distinct and alike and (_FAR_BETTER if plain else _BEYOND_DOUBT) * (squares - gain) < of_one:
        return sorted((centre_s + width_s * shapes[:, TIME]).tolist())
    return []
