import gzip
import hashlib
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flavorwatch.chromatography.run import Scans
from flavorwatch.errors import IncompleteError, RefusedError
from flavorwatch.readers.formats import content_hash, is_complete, read_run

NAMES = ["run.mzML", "run.mzML.gz", "run.CDF", "DATA.MS"]


@pytest.fixture(scope="module")
def contents(run, mzml, andi_bytes, agilent_bytes):
    files = [mzml, gzip.compress(mzml, mtime=0), andi_bytes(run.scans), agilent_bytes(run.scans)]
    return dict(zip(NAMES, files, strict=True))


@pytest.mark.parametrize("name", NAMES)
def test_each_format_gives_the_same_scans(name, contents, run, tmp_path, assert_same):
    path = tmp_path / f"lot #7 é 100% {name}"
    path.write_bytes(contents[name])
    assert is_complete(path)
    assert content_hash(path) == hashlib.sha256(contents[name]).hexdigest()
    assert_same(read_run(path).scans, run.scans, rtol=0.05 if name == "DATA.MS" else 1e-7)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("preallocated", [False, True])
def test_a_file_being_written_is_incomplete_at_every_length(name, preallocated, contents, read):
    whole = contents[name]
    for size in [*range(0, 700, 3), *range(700, len(whole) - 70, 397), len(whole) - 70]:
        with pytest.raises(IncompleteError):
            read(whole[:size].ljust(len(whole) * preallocated, b"\0"), name)


@pytest.mark.parametrize("name", ["run.mzML", "run.CDF", "DATA.MS"])
def test_a_cut_off_file_is_known_without_reading_it(name, contents, tmp_path):
    (tmp_path / name).write_bytes(contents[name][:-4])
    assert not is_complete(tmp_path / name)


def test_an_indexed_file_is_complete_only_after_its_index(mzml, tmp_path):
    path = tmp_path / "run.mzML"
    path.write_bytes(mzml.replace(b"<mzML", b"<indexedmzML><mzML"))
    assert not is_complete(path)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=150)
@given(rng=st.randoms(use_true_random=True))
def test_a_corrupted_file_is_refused_or_keeps_the_promises_of_scans(name, contents, read, rng):
    content = bytearray(contents[name])
    for _ in range(rng.randint(1, 4)):
        place = rng.randrange(rng.choice([700, len(content)]))
        content[place : place + rng.choice([1, 1, 1, 0, 9])] = rng.randbytes(1)
    with suppress(RefusedError):
        scans = read(bytes(content), name).scans
        assert (np.diff(scans.times_s) > 0).all()
        assert np.isfinite(scans.counts).all()
        assert (scans.counts >= 0).all()
        assert scans.offsets[-1] == scans.mz.size == scans.counts.size
        assert all((np.diff(mz) >= 0).all() for mz in np.split(scans.mz, scans.offsets))


def test_andi_scale_factors_labels_and_falling_masses(run, andi_bytes, read, assert_same):
    order = np.concatenate(
        [p[::-1] for p in np.split(np.arange(run.scans.mz.size), run.scans.offsets)]
    )
    falling = replace(run.scans, mz=run.scans.mz[order], counts=run.scans.counts[order])
    found = read(andi_bytes(falling, mass_scale=0.25), "run.cdf")
    assert_same(found.scans, run.scans)
    assert found.sample_name.startswith("lot 7")
    assert found.acquired_at.isoformat() == "2026-03-02T09:30:00+01:00"
    assert not found.simulated


@pytest.mark.parametrize(("stored", "counted"), [(2, 2), (0, 0), (0, -9999), (0, 3)])
def test_andi_flags_are_not_ions(stored, counted, run, andi_bytes, read, assert_same):
    content = andi_bytes(run.scans, flags=stored, flag_count=np.full(80, counted))
    assert_same(read(content, "run.cdf").scans, run.scans, rtol=1e-7)


def test_andi_entries_that_no_count_explains_are_damage(run, andi_bytes, read):
    with pytest.raises(RefusedError, match="where its index says"):
        read(andi_bytes(run.scans, flags=2, flag_count=np.ones(80)), "run.cdf")


@pytest.mark.parametrize(
    ("function", "ions", "is_sim"),
    [
        ("Selected Ion Detection", 8, True),
        ("Mass Scan", 8, False),
        ("Selected Ion Detection", 400, False),
    ],
)
def test_andi_can_mark_sim_whose_zeros_were_left_out(function, ions, is_sim, andi_bytes, read):
    counts = np.random.default_rng(0).poisson(1.5, (80, ions))
    scans = Scans.from_matrix(np.arange(60.0, 140), 50.0 + np.arange(ions), counts, counts > 0)
    found = read(andi_bytes(scans, function=function), "run.cdf")
    assert (found.scan_range_mz is None, len(found.selected_ions)) == (is_sim, ions * is_sim)
    assert found.scans.counts.sum() == counts.sum()


def test_an_old_agilent_header_has_no_kind_and_one_count_of_scans(contents, read, assert_same):
    old = bytearray(contents["DATA.MS"])
    old[4:24], old[0x142:0x144] = bytes(20), bytes(2)
    assert_same(read(old, "old.ms").scans, read(contents["DATA.MS"], "new.ms").scans)


def test_agilent_counts_have_an_exponent_and_a_mass_listed_twice_is_summed(agilent_bytes, read):
    mz, words = np.tile([93.1, 71, 71, 43], 9), np.tile([0xC002, 0x4003, 5, 0], 9)
    scans = read(
        agilent_bytes(Scans(np.arange(60.0, 69), np.arange(0, 37, 4), mz, words)), "a.ms"
    ).scans
    assert (scans.mz.tolist(), scans.counts.tolist()) == ([71, 93.1] * 9, [29, 1024] * 9)


def test_an_agilent_folder_from_acquisition_to_report(contents, tmp_path):
    folder = tmp_path / "lot7.D"
    (folder / "AcqData").mkdir(parents=True)
    assert not is_complete(folder)
    (folder / "AcqData" / "MSScan.bin").write_bytes(b"1")
    with pytest.raises(RefusedError, match=r"MassHunter.*msconvert"):
        read_run(folder)
    (folder / "DATA.MS").write_bytes(contents["DATA.MS"][:2000])
    assert not is_complete(folder)
    unfinished = content_hash(folder)
    (folder / "DATA.MS").write_bytes(contents["DATA.MS"])
    finished = content_hash(folder)
    (folder / "report.txt").write_text("integrated")
    assert content_hash(folder.rename(tmp_path / "other.d")) == finished != unfinished
    found = read_run(tmp_path / "other.d")
    assert (found.sample_name, found.acquired_at.isoformat()) == ("lot 7", "2026-03-02T14:05:00")


@pytest.mark.parametrize(
    ("name", "remedy"), [("a.RAW", "msconvert"), ("a.qgd", "ANDI"), ("a.mzXML", "msconvert")]
)
def test_another_vendors_format_is_refused_with_how_to_convert_it(name, remedy, read):
    with pytest.raises(RefusedError, match=remedy):
        read(b"vendor data", name)


def test_a_missing_file_is_not_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_run(tmp_path / "gone.mzML")


def test_watching_needs_no_heavy_library():
    code = "import sys, flavorwatch.readers.formats; print({'numpy', 'pyopenms'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
