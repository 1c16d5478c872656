"""Inputs that would make a model look better than it is."""

from collections.abc import Sequence

import numpy as np

from flavorlab.data.headers import is_batch, is_design_factor, is_rating
from flavorlab.validation.folds import Target, is_classes
from flavorlab.validation.metrics import correlation
from flavorwatch.arrays import Floats

# No chemistry predicts a panel this well, so such an input is a copy of the target.
_COPY_CORRELATION = 0.98
_FEWEST_PAIRS = 10


def is_no_measurement(header: str) -> bool:
    """Tell whether a header names a panel's rating or a part of the design, such as a batch."""
    return is_rating(header) or is_design_factor(header) or is_batch(header)


def input_cautions(inputs: Sequence[str], rows: Floats) -> list[str]:
    """Name the inputs that only count upwards. A measurement may too, in a sorted table."""
    return [
        f"The input {name!r} looks like an id or a date. If so, add --ignore."
        for name, values in zip(inputs, rows.T, strict=True)
        if (np.diff(values) >= 0).all() and values[0] < values[-1] and (values % 1 == 0).all()
    ]


def copy_cautions(inputs: Sequence[str], rows: Floats, name: str, target: Target) -> list[str]:
    """Name the inputs that give the target away."""
    return [
        f"The input {column!r} all but equals the target {name!r}. If it is a copy, add --ignore."
        for column, values, known in zip(inputs, rows.T, ~np.isnan(rows.T), strict=True)
        if known.sum() >= _FEWEST_PAIRS and _is_copy(values[known], target[known])
    ]


def _is_copy(values: Floats, target: Target) -> bool:
    if is_classes(target):
        return 1 < len(set(values)) == len(set(target)) == len({*zip(values, target, strict=True)})
    return abs(correlation(target, values)) > _COPY_CORRELATION
