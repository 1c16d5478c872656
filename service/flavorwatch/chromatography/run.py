"""One injection as the detector saw it, whatever the format of its file."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np

from flavorwatch.arrays import Floats, Ints, Mask, Singles


@dataclass(frozen=True)
class Scans:
    """Spectra as flat arrays: scan `i` owns `mz[offsets[i]:offsets[i + 1]]`.

    Times rise strictly, m/z rises within a scan, and counts are finite and not negative.
    A scan may be empty, because instruments drop whatever is under their threshold.
    """

    times_s: Floats
    offsets: Ints
    mz: Floats
    counts: Singles

    @classmethod
    def from_matrix(cls, times_s: Floats, mz: Floats, counts: Floats, recorded: Mask) -> Self:
        """Keep the `recorded` cells of a matrix with a row a scan and a column an m/z."""
        offsets = np.concatenate(([0], np.cumsum(np.count_nonzero(recorded, axis=1))))
        rows, columns = np.divmod(np.flatnonzero(recorded), max(mz.size, 1))
        return cls(times_s, offsets, mz[columns], counts[rows, columns].astype(np.float32))


@dataclass(frozen=True)
class SelectedIon:
    """One ion under selected ion monitoring (SIM), at the times when it was monitored."""

    mz: float
    times_s: Floats
    counts: Floats


@dataclass(frozen=True)
class ScanSegment:
    """A stretch of full scans over one mass range, from its first scan's time to its last's."""

    start_s: float
    end_s: float
    low_mz: float
    high_mz: float


@dataclass(frozen=True)
class Run:
    """One injection.

    `scans` gives the total ion trace. They are the full scans, or the SIM scans if the run has
    no others, in which case `scan_range_mz` is None. `selected_ions` holds all the SIM data.
    `acquired_at` is naive if the file names no zone. `damaged_s` has the times of scans that
    were dropped because their values were not numbers. `simulated` runs came from no instrument.
    `scan_segments` is empty unless the file says that the mass range changed during the run.
    Then `scan_range_mz` spans them all. `unread_start` is a start time that the file states, in
    words that could not be read as one time.
    """

    scans: Scans
    scan_range_mz: tuple[float, float] | None
    selected_ions: tuple[SelectedIon, ...] = ()
    acquired_at: datetime | None = None
    sample_name: str | None = None
    instrument: str | None = None
    damaged_s: tuple[float, ...] = ()
    simulated: bool = False
    scan_segments: tuple[ScanSegment, ...] = ()
    acquisition_method: str | None = None
    unread_start: str | None = None
