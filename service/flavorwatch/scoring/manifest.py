"""What a bundle says of itself, in `manifest.json`."""

import json
from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, ValidationError, model_validator

from flavorwatch.errors import UserError
from flavorwatch.scoring.anchors import Anchors
from flavorwatch.scoring.classes import ClassProfiles
from flavorwatch.scoring.domain import Domain
from flavorwatch.scoring.gain import NoiseLevel
from flavorwatch.scoring.inputs import Input, Part

FORMAT = 2
MANIFEST_FILE = "manifest.json"
CONFIDENCE = 0.9

# A bare name, which cannot lead out of the bundle's folder.
ModelFile = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*\.onnx$")]


class Tolerance(Part):
    """How a model did on held-out rows that had `unmeasured` of its inputs hidden at random.

    `loss` is the fall in r, or in accuracy. `margin` is the half width of the interval, or the
    least probability of a plausible class; it is None if no known answers were at hand.
    """

    unmeasured: NonNegativeInt
    loss: float
    margin: NonNegativeFloat | None


class BatchResult(Part):
    """How a model did on one batch that was left out."""

    name: str
    bias: float
    coverage: float


class Errors(Part):
    """Standard deviations of a numeric target, and of the two parts of a model's held-out error.

    `shared` is the part that a whole batch has in common, and None if no batches were known.
    """

    target: NonNegativeFloat
    within: NonNegativeFloat
    shared: NonNegativeFloat | None = None
    worst_batch: BatchResult | None = None


class Check(Part):
    """A simulated row, with None where unmeasured, and the model's outputs when it was exported."""

    row: tuple[float | None, ...]
    outputs: tuple[float, ...]


class Predictor(Part):
    """One ONNX file, which gives a target from the named inputs, in their order.

    Its output has a probability for each of `classes`, or else the value in `column`. `effects`
    has each input's typical effect on a prediction. `tolerances` rise from the usual case.
    `samples` counts the training rows, and `groups` those that were held out together.

    The fields after `checks` came with format 2. `withheld` is why it never answers, if so.
    `follows_gain` marks a model whose answers change much if every raw peak is doubled.
    """

    target: str
    classes: tuple[str, ...] = ()
    model: str
    file: ModelFile
    sha256: str
    column: NonNegativeInt = 0
    samples: NonNegativeInt
    groups: NonNegativeInt | None = None
    accuracy: dict[str, float]
    tolerances: tuple[Tolerance, ...] = Field(min_length=1)
    inputs: tuple[str, ...] = Field(min_length=1)
    effects: tuple[NonNegativeFloat, ...]
    domain: Domain
    checks: tuple[Check, ...] = Field(min_length=1)
    composition: str = ""
    withheld: str | None = None
    errors: Errors | None = None
    class_profiles: ClassProfiles | None = None
    follows_gain: bool = False
    ranking_only: bool = False
    anchors: Anchors | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        lists = self.inputs, self.effects, self.domain.extents, *(c.row for c in self.checks)
        if profiles := self.class_profiles:
            if len(profiles.centres) != len(self.classes):
                raise ValueError("its classes and their profiles differ in number")
            lists = *lists, profiles.weights, *profiles.centres
        if len(set(map(len, lists))) > 1:
            raise ValueError("its inputs, effects, extents and check rows differ in length")
        widths = {len(check.outputs) for check in self.checks}
        if len(widths) > 1 or self.column >= min(widths) or len(self.classes) not in {0, *widths}:
            raise ValueError("its classes or its column do not match its outputs")
        return self


class Provenance(Part):
    """Where a bundle came from. `validation` says how its accuracy was measured."""

    source: str
    validation: str = ""
    credit: str = ""
    software: str = ""
    created: str = ""


class Manifest(Part):
    """The predictors of one target are its forms, best first. `method` is a method file's text.

    `warnings` are those of training, and `adaptation_notes` those of the latest adapting.
    `batch_column` is the sample sheet's column for a season or a panel. `learnt_from` has, for each
    target, the ids of the ledger runs whose true values it was trained or anchored on.
    """

    format: int = 1
    name: str = Field(min_length=1)
    description: str = ""
    simulated: bool
    provenance: Provenance
    method: str | None = None
    inputs: tuple[Input, ...]
    predictors: tuple[Predictor, ...] = Field(min_length=1)
    warnings: tuple[str, ...] = ()
    adaptation_notes: tuple[str, ...] = ()
    batch_column: str | None = None
    noise: NoiseLevel | None = None
    learnt_from: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(predictor.target for predictor in self.predictors))

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = {each.name for each in self.inputs}
        if len(names) < len(self.inputs):
            raise ValueError("two inputs share a name")
        if unknown := {name for each in self.predictors for name in each.inputs} - names:
            raise ValueError(f"the input {min(unknown)!r} is not described")
        return self


def parse_manifest(content: bytes, source: str) -> Manifest:
    """Read a manifest, or say what is wrong with it."""
    try:
        stated = json.loads(content)
        version = stated.get("format") if isinstance(stated, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise UserError(
                f"{source} is in bundle format {version}, and this flavorwatch reads up to "
                f"format {FORMAT}. Upgrade flavorwatch."
            )
        return Manifest.model_validate(stated)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'as a whole'}: {first['msg']}"
    except ValueError as error:
        fault = str(error)
    raise UserError(f"{source} is not a valid manifest ({fault}). Copy or train the bundle again.")
