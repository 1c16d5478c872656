import json
import subprocess
import sys
from dataclasses import asdict, replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flavorwatch.chromatography.run import Scans
from flavorwatch.chromatography.signature import Signature, same_injection, signature_of
from flavorwatch.readers.formats import read_run
from flavorwatch.readers.spectra import repair, scan_of_each_point, take
from flavorwatch.simulate.instrument import Instrument, simulate_run
from flavorwatch.simulate.peaks import TruePeak

OIL = [TruePeak("limonene", 60, 1e6), TruePeak("linalool", 100, 3e4)]
INSTRUMENT = Instrument(end_s=200)


def injection(peaks=OIL, seed=0, **settings):
    return simulate_run(peaks, replace(INSTRUMENT, **settings), seed=seed)


def exported(run, *exports):
    for export in exports:
        run = replace(run, scans=export(run.scans))
    return run


def is_same(first, second):
    a, b = signature_of(first), signature_of(second)
    assert same_injection(a, b) == same_injection(b, a)
    return a.key == b.key and same_injection(a, b)


def whole_counts(scans):
    return replace(scans, counts=np.rint(scans.counts))


def numpress(scans):
    """Short logged floats: 16 bits for each count, on a scale set by its scan's largest."""
    owners, logs = scan_of_each_point(scans), np.log1p(scans.counts.astype(float))
    scales = np.floor(0xFFFF / np.maximum.reduceat(logs, scans.offsets[:-1]))[owners]
    return replace(scans, counts=np.expm1(np.rint(logs * scales) / scales).astype(np.float32))


def merged_masses(scans):
    counts = np.zeros((scans.times_s.size, 200))
    np.add.at(counts, (scan_of_each_point(scans), (scans.mz // 3).astype(int)), scans.counts)
    return Scans.from_matrix(scans.times_s, 3.0 * np.arange(200), counts, counts > 0)


def whole_seconds(scans):
    return repair(replace(scans, times_s=np.rint(scans.times_s))).scans


def without(*lost):
    return lambda scans: take(scans, np.delete(np.arange(scans.times_s.size), lost))


@given(seed=st.integers(0, 10**6))
@pytest.mark.parametrize("export", [whole_counts, numpress, merged_masses, whole_seconds])
def test_an_export_is_the_same_injection(export, seed):
    run = exported(injection(seed=seed), whole_counts)
    assert is_same(run, exported(run, export))


@pytest.mark.parametrize("export", [whole_counts, numpress, merged_masses, whole_seconds])
def test_so_is_an_export_of_counts_that_are_not_whole(export):
    assert is_same(injection(), exported(injection(), export))


def test_empty_scans_may_be_left_out():
    run = injection(empty_scan_share=0.1)
    assert is_same(run, exported(run, lambda scans: take(scans, np.diff(scans.offsets) > 0)))


def test_one_scan_may_be_lost_but_hides_no_peak():
    run = exported(injection(), whole_counts)
    assert is_same(run, exported(run, without(300)))
    assert not is_same(run, exported(run, without(300, 301)))
    spiked = injection([*OIL, TruePeak("limonene", 150, 50)])
    assert not is_same(run, exported(spiked, whole_counts, without(300)))


@given(rt_s=st.floats(30, 190))
def test_a_peak_far_under_the_noise_makes_another_injection(rt_s):
    spiked = injection([*OIL, TruePeak("limonene", rt_s, 50)])
    assert not is_same(exported(injection(), whole_counts), exported(spiked, whole_counts))


def test_a_small_peak_shows_through_numpress():
    spiked = injection([*OIL, TruePeak("limonene", 150, 200)])
    assert not is_same(exported(injection(), numpress), exported(spiked, numpress))


def test_the_same_peaks_at_other_times_make_another_injection():
    assert not is_same(injection(), injection(drift_s=0.3))


@pytest.mark.parametrize("peaks", [OIL, []])
def test_replicates_and_blanks_differ_and_seldom_share_a_key(peaks):
    signatures = [signature_of(injection(peaks, seed)) for seed in range(100)]
    assert not any(same_injection(a, b) for a, b in combinations(signatures, 2))
    assert len({each.key for each in signatures}) >= 98


@pytest.mark.parametrize("exports", [(), (whole_counts,), (numpress,)])
def test_a_run_without_noise_has_no_signature(exports):
    crowd = [TruePeak("limonene", rt_s, 1e4) for rt_s in range(20, 190, 5)]
    assert signature_of(exported(injection(crowd, noise_counts=0), *exports)) is None


@pytest.mark.parametrize("settings", [{"threshold_counts": 1e9}, {"end_s": 15}])
def test_an_empty_or_brief_run_has_no_signature(settings):
    assert signature_of(injection(**settings)) is None


def test_a_signature_is_small_and_survives_json():
    signature = signature_of(injection())
    text = json.dumps(asdict(signature))
    assert len(text) < 400
    assert same_injection(Signature(**json.loads(text)), signature)


def test_comparing_needs_no_compiler():
    code = "import sys, flavorwatch.chromatography.signature; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("name", ["T1F7.CDF", "T1F7.D", "T10F1.CDF"])
def test_a_real_injection_in_two_formats(data, name):
    converted = read_run(data / "runs" / "piper" / f"{name.partition('.')[0]}.mzML.gz")
    original = read_run(data / "runs" / "formats" / name)
    assert is_same(original, converted)
    assert is_same(original, exported(converted, merged_masses, whole_seconds))


def test_real_dialects_are_one_injection(data):
    runs = [read_run(path) for path in data.glob("runs/dialects/same*/*.mzML")]
    assert [is_same(a, b) for a, b in combinations(runs, 2)] == [True] * 45


def test_real_blanks_are_different_injections(data):
    runs = [read_run(path) for path in data.glob("runs/piper/Blank*")]
    assert len({signature_of(run).key for run in runs}) == len(runs) == 9
