"""A named kind of model, as the registry lists it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from sklearn.base import BaseEstimator


class Task(StrEnum):
    """What a model predicts: a number or a class."""

    REGRESSION = "regression"
    CLASSIFICATION = "classification"


@dataclass(frozen=True)
class ModelEntry:
    """A named model.

    `build(seed)` returns an unfitted estimator that takes raw rows, with NaN where unmeasured. It
    imputes, scales, selects and tunes for itself, so all of that happens inside its fold.
    """

    name: str
    task: Task
    summary: str
    build: Callable[[int], BaseEstimator]
