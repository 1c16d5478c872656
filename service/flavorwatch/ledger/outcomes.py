"""What is concluded of a QC run and of a sample."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from flavorwatch.scoring.prediction import Prediction


class Verdict(StrEnum):
    """The outcome of a comparison with limits. `UNDECIDED` lacks the evidence for either."""

    PASS = "pass"
    FAIL = "fail"
    UNDECIDED = "undecided"


class Release(StrEnum):
    """Whether the runs around a sample vouch for its results."""

    PROVISIONAL = "provisional"
    RELEASED = "released"
    HELD = "held"
    UNCHECKED = "unchecked"


class SampleFlag(StrEnum):
    """The words in `samples.flags`. A flagged sample ships only on a person's release."""

    FOLLOWS_FAILED_QC = "follows_failed_qc"
    REPLICATES_DISAGREE = "replicates_disagree"
    INTERNAL_STANDARD_STRONG = "internal_standard_strong"
    INTERNAL_STANDARD_WEAK = "internal_standard_weak"
    UNEXPECTED_COMPONENT = "unexpected_component"


class GateName(StrEnum):
    """The words in `gates.gate`, in the order in which they are shown."""

    IDENTITY = "identity"
    COMPLETE = "complete"
    QC = "qc"
    SOUND = "sound"
    SPECIFICATION = "specification"
    SCREEN = "screen"
    HOLD = "hold"
    SIGN_OFF = "sign_off"
    LEDGER = "ledger"


class SignOff(StrEnum):
    """Which lots a person must sign: only those released by hand, all, or all and twice."""

    EXCEPTIONS = "exceptions"
    EVERY_LOT = "every_lot"
    TWO_PEOPLE = "two_people"


@dataclass(frozen=True, slots=True)
class Review:
    """A signature on what `basis` digests. `account` is the personal one that it came from."""

    who: str
    account: str | None
    basis: str


@dataclass(frozen=True, slots=True)
class Gate:
    """One condition of shipping. An `overridden` gate is met only by a person's release.

    Where several things stand against it, `reason` joins its `reasons`.
    """

    name: GateName
    met: bool
    reason: str
    overridden: bool = False
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ControlLimit:
    """The centre line and standard deviation of one chart, from `count` reference QCs."""

    measure: str
    mean: float
    sd: float
    count: int


@dataclass(frozen=True, slots=True)
class ControlPoint:
    """One QC run on one chart. `rule` names the rule that it breaks, if any."""

    measure: str
    value: float
    mean: float | None = None
    sd: float | None = None
    rule: str | None = None


@dataclass(frozen=True, slots=True)
class Recovery:
    """A QC run's known amount of one compound, beside the amount that was measured."""

    compound: str
    known: float
    measured: float | None
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Result:
    """One model's target for a sample, over the replicates that gave a prediction."""

    model: str
    target: str
    replicates: int
    simulated: bool
    reason: str | None = None
    value: float | None = None
    lower: float | None = None
    upper: float | None = None
    spread: float | None = None
    label: str | None = None
    probability: float | None = None
    disagree: bool = False
    ranking_only: bool = False


@dataclass(frozen=True, slots=True)
class Content:
    """One compound in a sample, over its replicates. `spread` is that of the amounts.

    A derived value has a `formula`. `reason` says why it, or an odor activity, has no number.
    """

    compound: str
    status: str
    amount: float | None = None
    unit: str | None = None
    spread: float | None = None
    area_percent: float | None = None
    disagree: bool = False
    integrated_by: str | None = None
    formula: str | None = None
    odor_activity: float | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Conformity:
    """How a sample stands against one specification, with `limits` in words.

    `injections` has each replicate's own value or class, in words, if there are several.
    A prediction has the lowest of their probabilities of meeting the limits, and the one that a
    pass needs. `remark` says why it is undecided. `result` is the value in words, rounded so that
    it stays on its side of `min` and `max`. `product` and `customer` are the specification's own.
    """

    subject: str
    limits: str
    verdict: Verdict
    value: float | None = None
    label: str | None = None
    injections: tuple[str, ...] = ()
    probability: float | None = None
    pass_probability: float | None = None
    remark: str | None = None
    result: str | None = None
    product: str | None = None
    customer: str | None = None
    compound: str | None = None
    quantity: str | None = None
    unit: str | None = None
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True, slots=True)
class Shipment:
    """How a lot stands against all the limits of one of its customers."""

    customer: str
    specification: Verdict
    reason: str


@dataclass(frozen=True, slots=True)
class Pair:
    """A sample's prediction, over its replicates, beside its true value or class.

    It is `simulated` if the model or the runs are.
    """

    prediction: Prediction
    true_value: float | None = None
    true_label: str = ""
    simulated: bool = False

    @property
    def true(self) -> float | str:
        return self.true_label if self.true_value is None else self.true_value

    @property
    def subject(self) -> str:
        """The key of the agreement that it counts in."""
        return f"{self.prediction.model_version}/{self.prediction.target}"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the verdict on several comparisons, all of which must pass."""
    return max(
        verdicts, key=(Verdict.PASS, Verdict.UNDECIDED, Verdict.FAIL).index, default=Verdict.PASS
    )
