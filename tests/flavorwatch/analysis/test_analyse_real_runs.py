import numpy as np
import pytest
from support.signals import flags, signals

from flavorwatch.analysis.analyse import analyse
from flavorwatch.method.loading import load_method
from flavorwatch.readers.formats import read_run
from flavorwatch.tables.reading import read_table


def analysis_of(path):
    return analyse(read_run(path), None)[0]


def test_the_ladder_is_numbered_unaided(data):
    analysis = analysis_of(data / "runs/openchrom/alkanes-c10-c34.mzML")
    minutes = {rung.carbons: rung.rt_s / 60 for rung in analysis.alkanes}
    assert list(minutes) == list(range(10, 35))
    assert [minutes[n] for n in (10, 12, 20, 34)] == pytest.approx(
        [1.558, 2.255, 6.463, 11.99], abs=0.006
    )
    tallest = sorted(analysis.peaks, key=lambda peak: -peak.height)[:30]
    assert {rung.rt_s for rung in analysis.alkanes} <= {peak.rt_s for peak in tallest}
    assert analysis.findings == ()


def test_the_vendors_large_terpene_peaks(data):
    analysis = analysis_of(data / "runs/terpenes/terpenes.mzML.gz")
    vendor = read_table(data / "runs/terpenes/vendor_peaks.csv")
    errors = []
    for rt_s, height in zip(vendor.numbers("rt_s"), vendor.numbers("height"), strict=True):
        peak = min(analysis.peaks, key=lambda peak, rt_s=rt_s: abs(peak.rt_s - rt_s))
        if height > 20_000 and abs(peak.rt_s - rt_s) < 3:
            errors.append(abs(peak.height / height - 1))
    assert len(errors) >= 62
    assert np.count_nonzero(np.array(errors) < 0.1) >= 55
    assert len(analysis.peaks) <= 300
    assert analysis.findings == ()


def test_dialects_give_the_same_peaks(data):
    folder = data / "runs/dialects/same"
    clean = np.array([(p.rt_s, p.height) for p in analysis_of(folder / "clean.mzML").peaks])
    for path in folder.iterdir():
        analysis = analysis_of(path)
        times_s, heights = np.transpose([(p.rt_s, p.height) for p in analysis.peaks])
        assert times_s == pytest.approx(clean[:, 0], abs=0.1), path.name
        assert heights == pytest.approx(clean[:, 1], rel=0.02), path.name
        assert analysis.findings == ()


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("dialects/flagged/nan-at-an-apex.mzML", "damaged_scans"),
        ("dialects/flagged/saturated.mzML", "saturated"),
        ("dialects/flagged/signal-lost-for-20-s.mzML", "signal_gap"),
        ("piper/T5F8.mzML.gz", "no_signal"),
    ],
)
def test_faulty_runs_are_flagged(data, name, flag):
    assert flags(read_run(data / "runs" / name)) == [flag]


@pytest.mark.parametrize(
    ("number", "status"),
    [(2, "found"), (8, "found"), (9, "not_detected"), (16, "not_detected"), (18, "found")],
)
def test_the_sequence(data, number, status):
    method = load_method(data / "runs/sequence/method.toml")
    run = read_run(data / f"runs/sequence/220223{number:03}.mzML.gz")
    standard, analyte = signals(run, method)
    assert standard.rt_s == pytest.approx(390.5, abs=0.3)
    assert analyte.status == status
    assert flags(run, method) == []
