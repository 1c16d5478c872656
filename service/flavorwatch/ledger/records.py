"""The kinds of record. Of those that share a kind and a key, the last one is current.

These classes, and those that they hold, are the stored format. A change to any of them, a
default included, needs a new `layout.FORMAT` and a migration. All times are UTC, with no zone.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from flavorwatch.analysis.result import Analysis
from flavorwatch.flags import Finding
from flavorwatch.method.calibration import Curve
from flavorwatch.method.results import CompoundResult
from flavorwatch.release.outcomes import (
    Conformity,
    Content,
    ControlLimit,
    ControlPoint,
    Recovery,
    Release,
    Result,
    Verdict,
)
from flavorwatch.samples.sheet import Role, SheetRow
from flavorwatch.scoring.prediction import Features, Prediction


class Body:
    """What a record says."""

    __slots__ = ()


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
    file-name patterns made of the name.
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


@dataclass(frozen=True, slots=True)
class FileRecord(Body):
    """Keyed by path: the content last seen there. The stamp is absent if it could not be read."""

    run_id: str
    size: int | None
    mtime_ns: int | None


@dataclass(frozen=True, slots=True)
class SignalRecord(Body):
    """Keyed by run: what its scans say under the run's method."""

    analysis: Analysis


@dataclass(frozen=True, slots=True)
class RunRecord(Body):
    """Keyed by run: its signal, interpreted with the sheets, ladder and calibration in force.

    `method` and `models` are versions. `ladder` is the ladder in force, and `identified_by` the one
    by which compounds were identified, if the method gives indices. `basis` is a digest of all that
    the record was derived from, by which a late sheet or calibrant is noticed, and `signal` one of
    the compounds and alkanes in its signal.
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

    def features(self, fingerprint: tuple[float, ...]) -> Features:
        """Return what a model may take from this run, for scoring and training alike."""
        return Features(self.compounds, self.values, fingerprint)


@dataclass(frozen=True, slots=True)
class SheetRecord(Body):
    """Keyed by a digest of its content. Where sheets disagree, the one saved later holds."""

    name: str
    saved_at: datetime
    columns: tuple[str, ...]
    rows: tuple[SheetRow, ...]


@dataclass(frozen=True, slots=True)
class AmendmentRecord(Body):
    """Keyed by run: a person's corrections so far, which outrank the sheets."""

    sample_id: str | None = None
    role: Role | None = None
    values: dict[str, str] = field(default_factory=dict)
    excluded: bool = False


@dataclass(frozen=True, slots=True)
class DecisionRecord(Body):
    """Keyed by sample: a person's release or hold, or with no `release` its withdrawal.

    A release lasts while the evidence that the person saw, digested in `basis`, stays the same.
    """

    release: Release | None
    reason: str
    who: str
    basis: str


@dataclass(frozen=True, slots=True)
class MethodRecord(Body):
    """Keyed by version: a method file's canonical text."""

    name: str
    text: str


@dataclass(frozen=True, slots=True)
class CalibrationRecord(Body):
    """Keyed by a digest of its method and calibrants."""

    method: str
    run_ids: tuple[str, ...]
    curves: tuple[Curve, ...]


@dataclass(frozen=True, slots=True)
class LimitsRecord(Body):
    """Keyed by method name and `until`: control limits for the QCs acquired after that time."""

    method_name: str | None
    since: datetime
    until: datetime
    limits: tuple[ControlLimit, ...]


@dataclass(frozen=True, slots=True)
class CheckRecord(Body):
    """Keyed by run: a QC's verdict, which is absent once the run no longer counts as a QC."""

    verdict: Verdict | None
    reason: str | None = None
    recoveries: tuple[Recovery, ...] = ()
    points: tuple[ControlPoint, ...] = ()


@dataclass(frozen=True, slots=True)
class SampleRecord(Body):
    """Keyed by sample: its state and results, from the runs in `run_ids`.

    `release` is absent once no run belongs to the sample. `basis` digests the evidence.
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


@dataclass(frozen=True, slots=True)
class MaintenanceRecord(Body):
    """Keyed by time and text: work on the instrument, such as a column trim."""

    done_at: datetime
    work: str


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
)


def kind_of(body_type: type[Body]) -> str:
    """Return the word for a kind of record: `run` for `RunRecord`."""
    return body_type.__name__.removesuffix("Record").lower()


@dataclass(frozen=True, slots=True)
class Record:
    """A numbered record: who wrote what, when and why."""

    seq: int
    key: str
    recorded_at: datetime
    who: str
    why: str
    software: str
    body: Body
