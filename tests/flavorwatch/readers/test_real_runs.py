import numpy as np
import pytest

from flavorwatch.chromatography.run import Scans
from flavorwatch.errors import RefusedError
from flavorwatch.readers.formats import read_run


def test_dialects_give_the_clean_scans_or_are_refused(data):
    dialects = data / "runs" / "dialects"
    clean = read_run(dialects / "same" / "clean.mzML").scans
    same = list(dialects.glob("same*/*.mzML"))
    assert len(same) == 10
    for path in same:
        scans = read_run(path).scans
        np.testing.assert_allclose(scans.times_s, clean.times_s, atol=1e-4)
        assert path.stem == "one-empty-scan" or np.array_equal(scans.counts, clean.counts)
    for path in dialects.glob("refused/*"):
        with pytest.raises(RefusedError, match=r"cut off|no spectra|another kind"):
            read_run(path)
    assert len(read_run(dialects / "flagged" / "nan-at-an-apex.mzML").damaged_s) == 1


@pytest.mark.parametrize("name", ["T1F7.CDF", "T1F7.D", "T10F1.CDF"])
def test_one_run_is_the_same_in_each_format(name, data, assert_same):
    converted = read_run(data / "runs" / "piper" / f"{name.partition('.')[0]}.mzML.gz")
    assert_same(read_run(data / "runs" / "formats" / name).scans, converted.scans, rtol=1e-6)


@pytest.mark.parametrize(
    "name",
    [
        "comment-run",
        "int32-intensity",
        "namespace-prefix",
        "plain-wrapped-crlf-entity",
        "stamp-year-1",
        "trunc-zlib",
    ],
)
def test_an_unusual_mzml_file_has_the_usual_scans(name, data, assert_same):
    folder = data / "runs" / "oddities"
    found = read_run(folder / f"{name}.mzML.gz")
    assert_same(found.scans, read_run(folder / "one-segment.mzML.gz").scans)
    assert (found.acquired_at is None, found.unread_start) == (name == "stamp-year-1", None)


@pytest.mark.parametrize(
    ("name", "year", "scans", "ions"),
    [
        ("slash-date.D", 2022, 2439, 0),
        ("old-gcms-header.D", 2004, 1531, 0),
        ("andi-finnigan-stamp.CDF", 1990, 100, 0),
        ("andi-flagged-peaks.CDF", 1991, 410, 11),
    ],
)
def test_files_of_other_instruments_and_ages(name, year, scans, ions, data):
    found = read_run(data / "runs" / "oddities" / name)
    assert (found.acquired_at.year, found.scans.times_s.size) == (year, scans)
    assert len(found.selected_ions) == ions


@pytest.mark.parametrize("name", ["stachys/EC81.D/data.ms", "sim-groups/09.D/dataSim.ms"])
def test_agilent_scans_are_those_that_rainbow_reads(name, data, assert_same):
    path = data / "runs" / name
    theirs = pytest.importorskip("rainbow.agilent.chemstation").parse_ms(str(path), 2, 0.05)
    expected = Scans.from_matrix(theirs.xlabels * 60, theirs.ylabels, theirs.data, theirs.data > 0)
    assert_same(read_run(path).scans, expected)


def test_a_clean_scan_with_no_stated_range_is_a_full_scan(data):
    found = read_run(data / "runs" / "oddities" / "clean-scan-no-range.cdf")
    assert (found.scan_range_mz, found.selected_ions) == ((40, 154), ())


@pytest.mark.parametrize(
    ("name", "scans", "ions"),
    [
        ("sim-and-scan.D", 1307, [131, 202]),
        ("sim-chromatograms-only.mzML", 2201, [60, 73, 74]),
        ("non-utf8-attributes.CDF", 2021, [43, 45, 57, 60, 73, 74, 83, 87, 88]),
        ("orbitrap-profile-21-scans.mzML", 21, []),
    ],
)
def test_scans_and_selected_ions(name, scans, ions, data):
    found = read_run(data / "runs" / "formats" / name)
    assert (found.scans.times_s.size, [ion.mz for ion in found.selected_ions]) == (scans, ions)
