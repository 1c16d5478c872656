from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.signals import OIL, narrowed

from flavorwatch.analysis.coverage import Coverage
from flavorwatch.chromatography.run import ScanSegment
from flavorwatch.chromatography.survey import survey_run
from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak


def gaps_s(run, mz):
    return {tuple(np.rint(gap)) for gap in Coverage(survey_run(run)).gaps_s(mz)}


def test_a_stated_segment_leaves_out_the_masses_beyond_it():
    segments = ScanSegment(10, 200, 35, 500), ScanSegment(200.3, 600, 100, 300)
    run = replace(simulate_run(OIL), scan_segments=segments)
    assert [gaps_s(run, mz) for mz in (99, 100, 300, 301)] == [
        {(200, 600)},
        set(),
        set(),
        {(200, 600)},
    ]


@pytest.mark.parametrize("span_s", [(10, 200), (200, 400), (400, 600)])
@pytest.mark.parametrize(("range_mz", "lost_mz"), [((50, 500), 43), ((35, 220), 250)])
def test_the_background_shows_a_segment_that_is_not_stated(span_s, range_mz, lost_mz):
    run = narrowed(simulate_run(OIL), ScanSegment(*span_s, *range_mz))
    assert (gaps_s(run, lost_mz), gaps_s(run, 93)) == ({span_s}, set())


@given(
    height=st.floats(1e2, 1e8),
    width_s=st.floats(0.5, 60),
    tailing=st.floats(0, 1),  # with more, a narrow peak's front is itself a step
    background=st.sampled_from([0, 100, 200, 400, 5000]),
)
def test_ions_that_fade_were_still_being_scanned(height, width_s, tailing, background):
    outlier = TruePeak("outlier", 300, height, width_s, tailing, {36.0: 1, 93.0: 1, 400.0: 1})
    run = simulate_run([*OIL, outlier], Instrument(background_counts=background, noise_counts=30))
    assert gaps_s(run, 36) == gaps_s(run, 400) == set()


def test_a_real_segment_shows_without_being_stated(data):
    run = replace(read_run(data / "runs/oddities/two-scan-segments.mzML.gz"), scan_segments=())
    assert (gaps_s(run, 120), gaps_s(run, 150)) == ({(740, 880)}, set())


@pytest.mark.parametrize("name", ["sim-groups/06.D", "piper/T1F7.mzML.gz", "stachys/EC81.D"])
def test_real_runs_with_one_range_cover_it_throughout(data, name):
    run = read_run(data / "runs" / name)
    assert [gaps_s(run, mz) for mz in run.scan_range_mz] == [set(), set()]
