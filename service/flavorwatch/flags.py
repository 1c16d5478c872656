"""What can be wrong with a run that was read."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Flag(StrEnum):
    """The words in `runs.flags`."""

    NO_SIGNAL = "no_signal"
    SATURATED = "saturated"
    DAMAGED_SCANS = "damaged_scans"
    SIGNAL_GAP = "signal_gap"
    CUT_SHORT = "cut_short"
    HIGH_BACKGROUND = "high_background"
    RETENTION_DRIFT = "retention_drift"
    METHOD_MISMATCH = "method_mismatch"
    ATYPICAL = "atypical"
    NO_LADDER = "no_ladder"
    INTERNAL_STANDARD_MISSING = "internal_standard_missing"
    INTERNAL_STANDARD_WEAK = "internal_standard_weak"
    OUTSIDE_CALIBRATION = "outside_calibration"
    NOT_A_LADDER = "not_a_ladder"
    AMBIGUOUS_NAME = "ambiguous_name"
    NO_METHOD = "no_method"
    UNREADABLE_START_TIME = "unreadable_start_time"


# The one concerns a single amount, and the other only the run's place in the sequence.
_SPARE_THE_SIGNAL = Flag.OUTSIDE_CALIBRATION, Flag.UNREADABLE_START_TIME


@dataclass(frozen=True, slots=True)
class Finding:
    """A flag, with a sentence that says what was seen."""

    flag: Flag
    detail: str


def faults(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings that put all of a run's numbers in doubt."""
    return [finding for finding in findings if finding.flag not in _SPARE_THE_SIGNAL]
