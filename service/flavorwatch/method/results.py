"""What a method finds in a run."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self


class CompoundStatus(StrEnum):
    """Whether a compound was there. Only `FOUND` has a retention time, height and area."""

    FOUND = "found"
    NOT_DETECTED = "not_detected"
    NOT_MEASURED = "not_measured"
    AMBIGUOUS = "ambiguous"


@dataclass(frozen=True, slots=True)
class IonRatio:
    """A qualifier's measured height over the quantifier's, and the method's if it gives one."""

    mz: float
    measured: float
    expected: float | None = None


@dataclass(frozen=True, slots=True)
class FittedPeak:
    """One of the peaks that were fitted to a quantifier, as `chromatography.profiles` draws it.

    The compound is the sum of those that are its `own`.
    """

    rt_s: float
    height: float
    sigma_s: float
    tailing: float
    foot: float
    own: bool


@dataclass(frozen=True, slots=True)
class PeakEvidence:
    """What a verdict on a peak rests on. Counts are the quantifier's.

    The trace was integrated from `start_s` to `end_s`, over a baseline with these two ends.
    `purity` is the compound's share of that, and `area_error` the standard error of a parted area
    as a share of it. `match` compares its pure spectrum with the method's. `fitted` is empty
    unless the quantifier holds a neighbour too.
    """

    apex_s: float
    start_s: float
    end_s: float
    baseline_start: float
    baseline_end: float
    width_s: float
    ratios: tuple[IonRatio, ...] = ()
    match: float | None = None
    purity: float | None = None
    area_error: float | None = None
    fitted: tuple[FittedPeak, ...] = ()


@dataclass(frozen=True, slots=True)
class CompoundSignal:
    """A compound's peak on its quantifier ion, from the run alone.

    `noise` is the standard deviation of that trace, in counts, where the compound elutes.
    `area_percent` is the compound's share of the area of the sample's own total ion peaks. Beside
    an `area_percent_reason` it is withheld, and is a share of all those peaks, the standard's too.
    `expected_s` is where it was sought, after drift. `parted` says that the height and the area
    are its share of a peak that it has in common with a neighbour. `integrated_by` is the person
    who set its limits, or marked it absent.
    """

    compound: str
    status: CompoundStatus
    reason: str | None = None
    rt_s: float | None = None
    height: float | None = None
    area: float | None = None
    area_percent: float | None = None
    noise: float | None = None
    saturated: bool = False
    expected_s: float | None = None
    parted: bool = False
    evidence: PeakEvidence | None = None
    integrated_by: str | None = None
    area_percent_reason: str | None = None

    def reported(self) -> Self:
        """Return the signal without a share that is withheld."""
        return replace(self, area_percent=None) if self.area_percent_reason else self


@dataclass(frozen=True, slots=True)
class CompoundResult:
    """A compound's signal, with what the ladder, the calibration and the sample sheet add.

    `reason` says why there is no height, or no amount. The limits are in `unit`.
    """

    compound: str
    status: CompoundStatus
    reason: str | None = None
    rt_s: float | None = None
    retention_index: float | None = None
    height: float | None = None
    area: float | None = None
    area_percent: float | None = None
    amount: float | None = None
    unit: str | None = None
    detection_limit: float | None = None
    quantitation_limit: float | None = None
    flags: tuple[str, ...] = ()
    signal_to_noise: float | None = None
    parted: bool = False
    integrated_by: str | None = None
    area_percent_reason: str | None = None


@dataclass(frozen=True, slots=True)
class Alkane:
    """One rung of a ladder: the n-alkane whose retention index is 100 times `carbons`."""

    carbons: int
    rt_s: float
