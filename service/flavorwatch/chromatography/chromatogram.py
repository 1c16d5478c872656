"""A trace with its baseline."""

from dataclasses import dataclass

from flavorwatch.arrays import Floats


@dataclass(frozen=True)
class Chromatogram:
    """One trace as it was integrated: without lost scans, and averaged if oversampled."""

    times_s: Floats
    counts: Floats
    baseline: Floats
