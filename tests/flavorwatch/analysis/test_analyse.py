import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.signals import OIL, compound_of, emptied, flags, method_of, method_with, retimed

from flavorwatch.analysis.analyse import analyse
from flavorwatch.chromatography.run import Run, Scans
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak

METHOD = method_of(OIL)


@pytest.mark.parametrize("method", [None, METHOD])
@pytest.mark.parametrize(
    ("peaks", "instrument", "expected"),
    [
        (OIL, {}, []),
        (OIL, {"noise_counts": 0}, []),
        (OIL, {"scan_interval_s": 0.5, "relative_noise": 0.05, "empty_scan_share": 0.01}, []),
        (OIL, {"bleed_counts": 1e7}, []),
        (OIL, {"background_counts": 0, "threshold_counts": 0}, []),
        (OIL[3:5], {}, []),
        ((), {}, ["no_signal"]),
        ((), {"threshold_counts": 1e9}, ["no_signal"]),
        (OIL, {"saturation_counts": 3e5}, ["saturated"]),
        (OIL, {"background_counts": 2e7, "noise_counts": 1000}, ["high_background"]),
    ],
)
def test_faults_that_need_no_method(peaks, instrument, expected, method):
    assert flags(simulate_run(peaks, Instrument(**instrument)), method) == expected


def test_damaged_scans():
    assert flags(replace(simulate_run(OIL), damaged_s=(20.0,))) == ["damaged_scans"]


def test_gaps():
    run = simulate_run(OIL)
    times_s = run.scans.times_s
    holed = emptied(run, (times_s > 110) & (times_s < 118))
    assert flags(holed) == ["signal_gap"]
    assert flags(holed, method_of(OIL, detector_off_s=[[110, 118]])) == []
    assert flags(retimed(run, lambda t: t + 10 * (t > 570))) == ["signal_gap"]
    assert flags(emptied(run, times_s > 570)) == ["signal_gap"]
    assert flags(emptied(run, times_s < 30)) == []


def test_a_saturated_solvent_peak_is_no_fault_of_the_compounds():
    run = simulate_run([TruePeak("solvent", 20, 1e9), *OIL], Instrument(saturation_counts=5e6))
    assert (flags(run), flags(run, METHOD)) == (["saturated"], [])


@pytest.mark.parametrize(
    ("instrument", "settings", "expected"),
    [
        ({"end_s": 500}, {}, ["cut_short"]),
        ({"end_s": 570}, {"run_length_s": 600}, ["cut_short"]),
        ({}, {"run_length_s": 600, "background_limit": 6000}, []),
        ({}, {"background_limit": 4000}, ["high_background"]),
        ({"drift_s": 8}, {}, []),
        ({"drift_s": 8}, {"drift_limit_s": 5}, ["retention_drift"]),
        ({"drift_s": 25}, {}, ["retention_drift"]),
        ({"stretch": -0.15}, {}, ["retention_drift"]),
        ({"scan_range_mz": (300, 500)}, {}, ["no_signal"]),
    ],
)
def test_faults_against_the_method(instrument, settings, expected):
    run = simulate_run(OIL, Instrument(**instrument))
    assert flags(run, method_of(OIL, **settings)) == expected


@pytest.mark.parametrize("ions", [0, 1, 3])
def test_another_sample_type_does_not_fit(ions):
    rng = np.random.default_rng(0)
    other = [TruePeak(f"other {i}", rt_s, 1e6) for i, rt_s in enumerate(rng.uniform(30, 580, 14))]
    assert flags(simulate_run(other), method_of(OIL, ions)) == ["method_mismatch"]


def test_a_weak_injection_shows_against_typical_heights():
    method = method_with(*(compound_of(p, typical_height=p.height / 5) for p in OIL))
    weak = [replace(peak, height=peak.height / 30) for peak in OIL]
    assert (flags(simulate_run(OIL), method), flags(simulate_run(weak), method)) == (
        [],
        ["atypical"],
    )


def test_internal_standard_and_ladder():
    method = method_with(compound_of(OIL[1], internal_standard=OIL[0].name), compound_of(OIL[0]))
    assert flags(simulate_run(OIL[:1]), method) == []
    assert flags(simulate_run(OIL[1:]), method) == ["internal_standard_missing"]
    by_index = method_with(compound_of(OIL[0], rt_s=None, retention_index=1000))
    assert flags(simulate_run(OIL), by_index) == ["no_ladder"]


def test_summary():
    analysis, _ = analyse(simulate_run(OIL, Instrument(drift_s=4)), METHOD)
    assert analysis.retention_shift_s == pytest.approx(4, abs=0.1)
    assert analysis.background == pytest.approx(5130, rel=0.02)
    assert sum(analysis.fingerprint) == pytest.approx(1, abs=1e-4)
    assert analysis.fingerprint[207] > 0 == analysis.fingerprint[208]
    sim = simulate_run(OIL, Instrument(scan_range_mz=None, sim_mz=(93.0,)))
    assert analyse(sim, None)[0].fingerprint == ()


@given(
    arrays(
        float,
        st.tuples(st.integers(8, 90), st.just(2)),
        elements=st.sampled_from([0, 1, 150, 1e3, 3e4, 1e6, 1e30]),
    ),
    st.sampled_from([0.005, 0.3, 20]),
)
def test_any_counts_give_plain_finite_numbers(matrix, interval_s):
    times_s = 200 + interval_s * np.arange(len(matrix))
    run = Run(Scans.from_matrix(times_s, np.array([57.0, 93.0]), matrix, matrix > 0), (50, 100))
    middle_s = float(times_s[len(matrix) // 2])
    ions = {
        "quantifier_mz": 93,
        "qualifier_mz": [57],
        "spectrum": [[57, 40], [93, 100]],
        "width_s": 2,
    }
    method = method_with(
        {"name": "a", "rt_s": middle_s, **ions}, {"name": "b", "rt_s": middle_s / 2}
    )
    record = asdict(analyse(run, method)[0])
    json.dumps(record, allow_nan=False)
    assert "np." not in repr(record)
