"""Files that are exported twice, renamed, copied or overwritten."""

import shutil

import pytest
from support.bench import DAY

from flavorwatch.simulate.peaks import TruePeak


@pytest.mark.parametrize("amendment", [["--set", "dilution=2"], ["--exclude"]])
@pytest.mark.parametrize("name", ["a", "again/a"])
def test_an_amendment_stands_when_the_file_is_converted_again(shipped, amendment, name):
    shipped.amend("a", *amendment)
    before = shipped.query("SELECT * EXCLUDE (changed_at) FROM samples")
    text = (shipped.runs / "a.mzML").read_bytes()
    (shipped.runs / name).parent.mkdir(exist_ok=True)
    (shipped.runs / f"{name}.mzML").write_bytes(text.replace(b"<run ", b"<run  "))
    shipped.process()
    assert shipped.query("SELECT count(export_of) FROM runs") == [(1,)]
    assert shipped.query("SELECT * EXCLUDE (changed_at) FROM samples") == before
    assert shipped.shipping() == set()


def test_a_real_run_in_three_formats_is_one_injection(bench, data):
    files = "formats/T1F7.D", "formats/T1F7.CDF", "piper/T1F7.mzML.gz"
    bench("process", *(data / "runs" / name for name in files))
    assert bench.query("SELECT sample_id, replicates FROM samples") == [("T1F7", 1)]


@pytest.mark.parametrize("hours", [-5, 5])
def test_a_second_export_with_another_start_time_changes_nothing(shipped, hours):
    shipped.write("again/a", at=100 + 60 * hours, seed=100)
    shipped.process()
    assert shipped.query("SELECT replicates, may_ship FROM samples") == [(1, True)]


def test_runs_that_differ_by_one_small_peak_are_two(bench):
    peaks = [TruePeak("linalool", 80, 1e6), TruePeak("taint", 140, 3e3)]
    bench.write("one", peaks=peaks[:1], at=0)
    bench.write("other", peaks=peaks, at=0)
    bench.process()
    assert bench.query("SELECT count(*) FROM samples") == [(2,)]


@pytest.mark.parametrize("name", ["close", "copy/open"])
def test_a_qcs_copy_with_a_shifted_time_is_no_closing_qc(bench, name):
    bench.day(DAY if name == "close" else DAY[:-1], without=["close"])
    bench.write(name, seed=80)
    bench.process()
    assert "qc" in bench.unmet()


@pytest.mark.parametrize("converted", [False, True])
def test_a_misnamed_file_that_is_renamed_leaves_its_old_lot(bench, converted):
    bench.day([*DAY[:-1], "b,B,,", DAY[-1]], without=["b"])
    renamed = (bench.runs / "a.mzML").rename(bench.runs / "b.mzML")
    if converted:
        renamed.write_bytes(renamed.read_bytes().replace(b"<run ", b"<run  "))
    bench.process()
    assert bench.shipping() == {"B"}
    assert "Withdrawn" in bench.certificate("A")


def test_two_files_whose_names_are_swapped_change_lots(bench):
    bench.day([*DAY[:-1], "b,B,,", DAY[-1]], a=30, b=60)
    for old, new in ("a", "x"), ("b", "a"), ("x", "b"):
        (bench.runs / f"{old}.mzML").rename(bench.runs / f"{new}.mzML")
    bench.process()
    assert (bench.amount("A"), bench.amount("B")) == (60, 30)


def test_a_file_that_is_copied_to_another_lots_name_ships_as_neither(bench):
    bench.day([*DAY[:-1], "b,B,,", DAY[-1]], without=["b"])
    shutil.copy(bench.runs / "a.mzML", bench.runs / "b.mzML")
    bench.process()
    assert bench.shipping() == set()


def test_a_folder_that_is_moved_to_an_archive_changes_nothing(shipped):
    shipped.runs = shipped.runs.rename(shipped.folder / "archive")
    shipped.process()
    assert shipped.shipping() == {"A"}


def test_a_name_finds_what_is_spelt_so_however_its_accent_is_encoded(bench):
    bench.day([*DAY[:-1], "b,C,,", "c,Cédrat,,", DAY[-1]])
    assert "Cédrat Released" in bench.certificate("Ce\u0301drat")
    bench.amend("c", "--exclude")
    assert bench.shipping() == {"A", "C"}


def test_two_lots_that_overwrite_one_file_are_no_replicates(shipped):
    assert "withdraws a as A" in shipped.sheet([row.replace("a,A", "a,B") for row in DAY])
    shipped.run("a", "close")
    assert "identity" in shipped.unmet("B")


def test_folders_of_one_name_are_told_apart_by_their_parents(bench):
    for week, lot in ("w1", "A"), ("w2", "B"):
        bench.runs = bench.folder / week / "mon"
        bench.sheet([f"{week}/mon/{row}".replace(",A,", f",{lot},") for row in DAY])
        bench.run(*(row.split(",")[0] for row in DAY))
    assert bench.shipping() == {"A", "B"}
