"""What a model is given for one run, and what it says."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from flavorwatch.method.results import CompoundResult


@dataclass(frozen=True, slots=True)
class Features:
    """All that a model may take from a run. The daemon scores these, and training reads them.

    `bench` has the sample sheet's other columns, as typed.
    """

    compounds: tuple[CompoundResult, ...]
    bench: Mapping[str, str]
    fingerprint: tuple[float, ...]


class PredictionStatus(StrEnum):
    """Whether a prediction has grounds."""

    OK = "ok"
    WITHHELD = "withheld"


@dataclass(frozen=True, slots=True)
class Driver:
    """An input that moved a prediction, and by how much.

    `high` says whether it was above its training median. It is None in format 1 ledgers.
    """

    name: str
    effect: float
    high: bool | None = None


@dataclass(frozen=True, slots=True)
class ClassProbability:
    """The probability that a sample is of one class."""

    label: str
    probability: float


@dataclass(frozen=True, slots=True)
class Prediction:
    """One model's answer for one target. A withheld one has a reason and no numbers.

    `plausible_labels` is the prediction set. `simulated` marks a model trained on simulated data.
    What `probabilities` lacks of 1 is the chance of a class that the model was not trained on.
    A value that is `ranking_only` orders one lab's samples. It has no interval and meets no limit.
    """

    model: str
    model_version: str
    target: str
    status: PredictionStatus
    simulated: bool
    reason: str | None = None
    value: float | None = None
    lower: float | None = None
    upper: float | None = None
    label: str | None = None
    probability: float | None = None
    plausible_labels: tuple[str, ...] = ()
    drivers: tuple[Driver, ...] = ()
    probabilities: tuple[ClassProbability, ...] = ()
    ranking_only: bool = False
