import re
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from flavorwatch.chromatography.run import ScanSegment
from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.mzml import mzml_bytes

RUN = simulate_run([], Instrument(start_s=10, end_s=310, scan_interval_s=1))
# The narrow range lies away from the start, the middle and the end.
LOWS_MZ = np.repeat([35.0, 39, 35], [30, 30, 240])
SEGMENTS = (
    ScanSegment(10, 39, 35, 500),
    ScanSegment(40, 69, 39, 500),
    ScanSegment(70, 309, 35, 500),
)


def test_mzml_states_its_segments(read):
    scan = count()
    lows = rb'(?<=lower limit" value=")35.0'
    content = re.sub(lows, lambda _: b"%g" % LOWS_MZ[next(scan)], mzml_bytes(RUN))
    assert (read(content).scan_range_mz, read(content).scan_segments) == ((35, 500), SEGMENTS)


@pytest.mark.parametrize(
    ("lows_mz", "segments"),
    [(LOWS_MZ, SEGMENTS), (35, ()), (35 + np.arange(300) % 3, ()), (LOWS_MZ - 9999, ())],
    ids=["stated", "constant", "restless", "unstated"],
)
def test_andi_states_its_segments(read, andi_bytes, lows_mz, segments):
    content = andi_bytes(RUN.scans, mass_range_min=lows_mz, mass_range_max=500)
    assert read(content, "run.cdf").scan_segments == segments


def test_the_spans_of_the_ions_seen_are_no_segments(read, andi_bytes):
    mz = RUN.scans.mz.copy()
    mz[RUN.scans.offsets[:-1]] = LOWS_MZ
    content = andi_bytes(replace(RUN.scans, mz=mz), mass_range_min=LOWS_MZ, mass_range_max=281)
    assert read(content, "run.cdf").scan_segments == ()


def test_real_segments(data):
    one, two = (
        read_run(data / "runs" / "oddities" / f"{name}.mzML.gz").scan_segments
        for name in ("one-segment", "two-scan-segments")
    )
    assert (one, [(round(s.start_s), s.low_mz) for s in two]) == ((), [(700, 50), (740, 150)])
