"""The kinds of record. Of those that share a kind and a key, the last one is current.

These classes, and those that they hold, are the stored format. A new format may add fields that
have defaults, and kinds. Any other change would alter old digests. Times are UTC, with no zone.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Generic, TypeVar

from flavorwatch.analysis.result import Analysis
from flavorwatch.chromatography.signature import Signature
from flavorwatch.flags import Finding
from flavorwatch.ledger.choices import Choice, MethodWait, SharedReading
from flavorwatch.ledger.components import Component, Deviation, GoodLot, ScreenStatus, Unnamed
from flavorwatch.ledger.outcomes import (
    Conformity,
    Content,
    ControlLimit,
    ControlPoint,
    Gate,
    Pair,
    Recovery,
    Release,
    Result,
    Review,
    Shipment,
    SignOff,
    Verdict,
)
from flavorwatch.method.calibration import Curve
from flavorwatch.method.corrections import DroppedPoint, Integration
from flavorwatch.method.results import CompoundResult
from flavorwatch.samples.sheet import Role, SheetRow
from flavorwatch.scoring.figures import Agreement
from flavorwatch.scoring.prediction import Features, Prediction


class Body:
    """What a record says."""

    __slots__ = ()


B = TypeVar("B", bound=Body)


class RunStatus(StrEnum):
    """`SUPERSEDED` withdraws the refusal of a file that has since been completed or opened."""

    PROCESSED = "processed"
    REFUSED = "refused"
    SUPERSEDED = "superseded"


@dataclass(frozen=True, slots=True)
class Source:
    """A run's file, and what reading it gave.

    `dated` is false if the file has no start time, so that `acquired_at` is its modification time.
    `transient` marks a refusal that says nothing of the final content. `named` is what the
    file-name patterns made of the name. `renamed` says that the injection has left this name for
    another, and `former_paths` are those that this very file has left.
    """

    path: str
    file_name: str
    sha256: str | None
    acquired_at: datetime
    processed_at: datetime
    status: RunStatus
    dated: bool = False
    reason: str | None = None
    transient: bool = False
    sample_name: str | None = None
    instrument: str | None = None
    simulated: bool = False
    named: SheetRow | None = None
    modified_at: datetime | None = None
    renamed: bool = False
    former_paths: tuple[str, ...] = ()
    acquisition_method: str | None = None


@dataclass(frozen=True, slots=True)
class FileRecord(Body):
    """Keyed by path: the content last seen there. The stamp is absent if it could not be read."""

    run_id: str
    size: int | None
    mtime_ns: int | None
    named: SheetRow | None = None
    renamed: bool = False


@dataclass(frozen=True, slots=True)
class ScansRecord(Body):
    """Keyed by run: what its injection is known by, and the hash and size of its kept scans."""

    signature: Signature | None = None
    sha256: str | None = None
    size: int = 0


@dataclass(frozen=True, slots=True)
class SignalRecord(Body):
    """Keyed by run: what its scans say under the run's method."""

    analysis: Analysis
    shared: tuple[SharedReading, ...] = ()


@dataclass(frozen=True, slots=True)
class RunRecord(Body):
    """Keyed by run: its signal, interpreted with the sheets, ladder and calibration in force.

    `method` and `models` are versions. `ladder` is the ladder in force, and `identified_by` the one
    by which compounds were identified, if the method gives indices. `basis` is a digest of all that
    the record was derived from, by which a late sheet or calibrant is noticed, and `signal` one of
    the compounds and alkanes in its signal.

    `export_of` is the run that stands for the same injection, if another does. `listed` says that
    a sheet lists it, and `doubt` why its label may be another's. `level` is a digest of a
    calibrant's known amounts. `software` worked out its results, if an earlier record had them.
    `corrections` is a digest of a person's corrections to its peaks. `choices` are the methods
    that a sheet may move it to, and it has a `wait`, and a doubt, until it is under its own.
    """

    source: Source
    sample_id: str = ""
    role: Role = Role.SAMPLE
    basis: str = ""
    signal: str | None = None
    values: dict[str, str] = field(default_factory=dict)
    excluded: bool = False
    method: str | None = None
    method_name: str | None = None
    models: tuple[str, ...] = ()
    calibration: str | None = None
    ladder: str | None = None
    identified_by: str | None = None
    background: float | None = None
    retention_shift_s: float | None = None
    findings: tuple[Finding, ...] = ()
    compounds: tuple[CompoundResult, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    export_of: str | None = None
    listed: bool = False
    doubt: str | None = None
    level: str | None = None
    software: str | None = None
    corrections: str | None = None
    choices: tuple[Choice, ...] = ()
    wait: MethodWait | None = None

    def features(self, fingerprint: tuple[float, ...]) -> Features:
        """Return what a model may take from this run, for scoring and training alike."""
        return Features(self.compounds, self.values, fingerprint)


@dataclass(frozen=True, slots=True)
class SheetRecord(Body):
    """Keyed by a digest of its content. Where sheets disagree, the one saved later holds.

    `saved_at` is the file's `modified_at`, unless that is in the future or before an earlier save.
    """

    name: str
    saved_at: datetime
    columns: tuple[str, ...]
    rows: tuple[SheetRow, ...]
    modified_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class WithdrawalRecord(Body):
    """Keyed by sheet: the later save that took its place. With none, it is in force again."""

    replaced_by: str | None


@dataclass(frozen=True, slots=True)
class AmendmentRecord(Body):
    """Keyed by run: a person's corrections so far, which outrank the sheets.

    One that excuses a listed run which never came is keyed by `sheet/file name`.
    """

    sample_id: str | None = None
    role: Role | None = None
    values: dict[str, str] = field(default_factory=dict)
    excluded: bool = False
    excluded_by: str | None = None
    excluded_why: str | None = None


@dataclass(frozen=True, slots=True)
class CorrectionRecord(Body):
    """Keyed by run: a person's corrections so far to the peaks of its injection."""

    integrations: tuple[Integration, ...] = ()
    dropped: tuple[DroppedPoint, ...] = ()


@dataclass(frozen=True, slots=True)
class ReviewRecord(Body):
    """Keyed by sample: its signatures."""

    reviews: tuple[Review, ...] = ()


@dataclass(frozen=True, slots=True)
class SignOffRecord(Body):
    """The lab's one rule on which lots must be signed."""

    rule: SignOff = SignOff.EXCEPTIONS


@dataclass(frozen=True, slots=True)
class LetterheadRecord(Body):
    """What certificates say of the lab. `logo` is a PNG in base 64.

    `fields` are the sheet's columns that they print, if the lab has chosen.
    """

    name: str = ""
    address: str = ""
    logo: str = ""
    fields: tuple[str, ...] | None = None

    @staticmethod
    def key() -> str:
        """Return the key of a ledger's one letterhead."""
        return "letterhead"


@dataclass(frozen=True, slots=True)
class DecisionRecord(Body):
    """Keyed by sample: a person's release or hold, or with no `release` its withdrawal.

    A release lasts while what the person saw, digested in `basis`, stays the same. If it
    `overrides` a hold, that hold returns when it lapses. A hold follows its `run_ids`.
    """

    release: Release | None
    reason: str
    who: str
    basis: str
    run_ids: tuple[str, ...] = ()
    overrides: str | None = None

    @property
    def hold(self) -> str | None:
        """The hold that this is or overrides, in words."""
        is_hold = self.release is Release.HELD
        return f"Held by {self.who}: {self.reason}" if is_hold else self.overrides


@dataclass(frozen=True, slots=True)
class MethodRecord(Body):
    """Keyed by version: a method file's canonical text."""

    name: str
    text: str


@dataclass(frozen=True, slots=True)
class AdoptionRecord(Body):
    """Keyed by method name: the version whose specifications were given last."""

    method: str | None


@dataclass(frozen=True, slots=True)
class CalibrationRecord(Body):
    """Keyed by a digest of its method and calibrants. `unfit` says why any is on no curve."""

    method: str
    run_ids: tuple[str, ...]
    curves: tuple[Curve, ...]
    unfit: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class LimitsRecord(Body):
    """Keyed by method name and `until`: control limits for the QCs acquired after that time."""

    method_name: str | None
    since: datetime
    until: datetime
    limits: tuple[ControlLimit, ...]


@dataclass(frozen=True, slots=True)
class CheckRecord(Body):
    """Keyed by run: a QC's verdict, which is absent once the run is no longer a QC.

    An `excluded` QC keeps its verdict, because its failure still calls for another QC.
    """

    verdict: Verdict | None
    reason: str | None = None
    recoveries: tuple[Recovery, ...] = ()
    points: tuple[ControlPoint, ...] = ()
    excluded: bool = False


@dataclass(frozen=True, slots=True)
class SampleRecord(Body):
    """Keyed by sample: its state and results, from the runs in `run_ids`.

    `release` is absent once no run belongs to the sample. `basis` digests what a person would
    see. `limits_from` has the method versions whose specifications were applied. `revision` and
    `changed_at` are absent from records of format 1, whose own number and time stand in.
    """

    release: Release | None
    basis: str = ""
    reason: str | None = None
    acquired_at: datetime | None = None
    run_ids: tuple[str, ...] = ()
    values: dict[str, str] = field(default_factory=dict)
    simulated: bool = False
    flags: tuple[str, ...] = ()
    specification: Verdict | None = None
    may_ship: bool = False
    results: tuple[Result, ...] = ()
    contents: tuple[Content, ...] = ()
    conformities: tuple[Conformity, ...] = ()
    gates: tuple[Gate, ...] = ()
    limits_from: tuple[str, ...] = ()
    revision: int | None = None
    changed_at: datetime | None = None
    reviewers: tuple[str, ...] = ()
    sign_off: SignOff = SignOff.EXCEPTIONS
    product: str | None = None
    shipments: tuple[Shipment, ...] = ()
    # The runs that a sample had before it was withdrawn.
    former_run_ids: tuple[str, ...] = ()

    @property
    def customers(self) -> tuple[str, ...]:
        """Those to whom its sheet sends it."""
        return tuple(each.customer for each in self.shipments)


@dataclass(frozen=True, slots=True)
class TruthRecord(Body):
    """Keyed by sample: those of its predictions whose true values are on its sheet."""

    pairs: tuple[Pair, ...] = ()
    acquired_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class AgreementRecord(Body):
    """Keyed by `version/target`: how a model agrees with the true values of `sample_ids`.

    Those are the latest that have one, oldest first. It is `in_use` if it scored a recent run.
    """

    model: str
    model_version: str
    target: str
    figures: Agreement
    sample_ids: tuple[str, ...] = ()
    simulated: bool = False
    in_use: bool = False


@dataclass(frozen=True, slots=True)
class MaintenanceRecord(Body):
    """Keyed by time and text: work on the instrument, such as a column trim."""

    done_at: datetime
    work: str


@dataclass(frozen=True, slots=True)
class RepairRecord(Body):
    """Keyed by its range: records that were lost, and for which the ledger was repaired."""

    first: int
    last: int


@dataclass(frozen=True, slots=True)
class ComponentsRecord(Body):
    """Keyed by run: its components, and the times, masses and heights at which one could show.

    `resolved` is a digest of what the scans gave. It is absent if they and the file were gone.
    """

    resolved: str | None = None
    components: tuple[Component, ...] = ()
    span_s: tuple[float, ...] = ()
    mz_range: tuple[float, ...] = ()
    faintest: float = 0.0


@dataclass(frozen=True, slots=True)
class ScreenRecord(Body):
    """Keyed by run: what is in it that should not be. Only a sample's run has a `status`.

    `basis` is a digest of what it was worked out from. `references` counts the good lots, which
    are those of `gold_standard`. Sizes are against `internal_standard`, or with none against the
    whole signal. `reason` says why it was not screened, or else what weakens its screen.
    """

    basis: str = ""
    status: ScreenStatus | None = None
    reason: str | None = None
    gold_standard: str | None = None
    references: int = 0
    internal_standard: str | None = None
    limit_percent: float | None = None
    unexpected: tuple[Deviation, ...] = ()
    missing: tuple[Deviation, ...] = ()
    unnamed: Unnamed | None = None


@dataclass(frozen=True, slots=True)
class ReferenceRecord(Body):
    """Keyed by method name and product: a person's good lots, or with none their withdrawal.

    `limit_percent` replaces the learnt limit.
    """

    method_name: str | None
    product: str | None
    lots: tuple[GoodLot, ...] = ()
    limit_percent: float | None = None


@dataclass(frozen=True, slots=True)
class GoldStandardRecord(Body):
    """Keyed as its `references` are, whose lots here say if they are left out.

    `basis` is a digest of all that is learnt from, and `until` the time of the last lot.
    """

    references: ReferenceRecord
    basis: str = ""
    blank_ids: tuple[str, ...] = ()
    internal_standard: str | None = None
    until: datetime | None = None

    @property
    def run_ids(self) -> list[str]:
        """The runs that count."""
        return [lot.run_id for lot in self.references.lots if not lot.left_out]


@dataclass(frozen=True, slots=True)
class AcceptanceRecord(Body):
    """Keyed by a digest of what it is for: a person's word that a component does no harm.

    It holds up to a size, in one sample or with no `sample_id` in all that have this gold standard.
    The component is that of `run_id`, at its time in a typical good lot.
    """

    gold_standard: str
    sample_id: str | None
    run_id: str
    component: Component
    most_percent: float
    who: str
    withdrawn: bool = False


@dataclass(frozen=True, slots=True)
class LibraryRecord(Body):
    """Keyed by file name: the hash of the ledger's copy of a library, or none once withdrawn."""

    sha256: str | None = None
    spectra: int = 0
    indexed: int = 0


BODIES: tuple[type[Body], ...] = (
    FileRecord,
    SignalRecord,
    RunRecord,
    SheetRecord,
    AmendmentRecord,
    DecisionRecord,
    MethodRecord,
    CalibrationRecord,
    LimitsRecord,
    CheckRecord,
    SampleRecord,
    MaintenanceRecord,
    ScansRecord,
    WithdrawalRecord,
    AdoptionRecord,
    RepairRecord,
    TruthRecord,
    AgreementRecord,
    CorrectionRecord,
    ReviewRecord,
    SignOffRecord,
    LetterheadRecord,
    ComponentsRecord,
    ScreenRecord,
    ReferenceRecord,
    GoldStandardRecord,
    AcceptanceRecord,
    LibraryRecord,
)


def kind_of(body_type: type[Body]) -> str:
    """Return the word for a kind of record: `run` for `RunRecord`."""
    return body_type.__name__.removesuffix("Record").lower()


@dataclass(frozen=True)
class Record(Generic[B]):
    """A numbered record: who wrote what, when and why."""

    seq: int
    key: str
    recorded_at: datetime
    who: str
    why: str
    software: str
    body: B
