from dataclasses import replace

import pytest
from support.signals import OIL, method_of, narrowed, signals, statuses

from flavorwatch.chromatography.run import ScanSegment
from flavorwatch.method.loading import load_method
from flavorwatch.readers.formats import read_run
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak

LIGHT = TruePeak("light", 320, 1e6, spectrum={68.0: 100, 121.0: 60, 136.0: 40})
HEAVY = replace(LIGHT, spectrum={121.0: 100, 68.0: 60, 136.0: 40})


def signal_of(peak, start_s=200, **settings):
    peaks = [*OIL[:3], peak]
    run = narrowed(simulate_run(peaks, Instrument(**settings)), ScanSegment(start_s, 600, 100, 500))
    *before, last = signals(run, method_of(peaks, ratios=True))
    assert [signal.status for signal in before] == ["found"] * 3
    return last


@pytest.mark.parametrize("start_s", [200, 319, 321])
def test_a_quantifier_that_was_not_scanned_for_its_whole_peak_is_not_measured(start_s):
    assert signal_of(LIGHT, start_s).status == "not_measured"


def test_a_qualifier_that_was_not_scanned_is_left_out():
    assert signal_of(HEAVY).area == pytest.approx(HEAVY.area / 2, rel=0.02)


def test_sim_measures_an_ion_that_the_scans_left_out():
    assert signal_of(LIGHT, sim_mz=(68,)).area == pytest.approx(LIGHT.area / 2, rel=0.02)


@pytest.mark.parametrize(
    ("name", "status"), [("one-segment", "found"), ("two-scan-segments", "not_measured")]
)
def test_real_segments(data, name, status):
    folder = data / "runs" / "oddities"
    method = load_method(folder / "segments-method.toml")
    assert statuses(read_run(folder / f"{name}.mzML.gz"), method) == [status]
