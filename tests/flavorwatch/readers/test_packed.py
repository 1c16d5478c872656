import base64
import gzip
import subprocess
import sys
from dataclasses import fields, is_dataclass, replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from flavorwatch.chromatography.run import Run, Scans, ScanSegment, SelectedIon
from flavorwatch.readers.formats import read_run
from flavorwatch.readers.packed import pack, unpack

# Ledgers hold bytes like these. They must unpack to this run in every later release.
VERSION_1 = (
    "RldSVU4BgPqM/Si1L/1g0gJkDACmV0cjQIk4B8A6gIRl/Q7dQJBvsgHWOQLyUQP97y7UBr15RwEhEAE8AD8APQCMHe7Z"
    "/aXh17IXtSiFX4sbSQ0FXrhYSM9uXWf2VNbX0eDzS8NMihZfX4SFBTZNzIHrGsPHHvjH+ovTHwGIdYeT2h+Jdfik5kDL"
    "z0YLnwpFlFFSEUZJrDucs4zHJuexB/aVwkyKFofD4UXpeXa3MhyahF+LCMvw2bosBwFvXZwYvva8ISCyZbWq0aBBwJ6z"
    "EYJj8NlXXYkKqC5VFkILlA4oOtAoVa4xc6CdWkx42FPR3d0oiVKJSkWUAN0KXbJbEW0wWuMKUvRkFKLePhkkWYcOT4z/"
    "SKxjLNw48Tq0zKLoGnwqGkQl1qEDLYM5Bj1vMCCYr3MtIICimUHyAVBM7sUTUIIcLVBAFTkVrhbilKPJV6iyLdA5TcQz"
    "gDqjHf1YeM8FM5wMKAyQwdMEh7vIwCrEyGhEtsWV78aDWLfxMNMvgEEuxk0WEwcI+BhOTiol1LjCpQxgaOjKAvLOLphH"
    "UAIYAAAAAAAYAAAAAAAYAAAAAAAYAAAAAAAYAAAAAAAYAAAAAAAYAAD4AggYAAA/QEAgAAAABAQIIAAAAAAAACAAAAAA"
    "AAAgAAAAAAAAIAAAzWYAZiAAAMxmAGYgAADMZgBmIAAAzGYAZiAAAMxmAGYgAACMhkAGIAAARExXYSAAAEBAQEBAAAAA"
    "AQEB/QEBAUAAAAAAAAD/AAAAQAAAlnADAJfoBAFAAAAAEQAAAP0AAEAAAAABAAAAAAAAQgAAABAAAJrNEAAAmcwQAACZ"
    "zBAAAJnMEAAAmcwQAACZzBAAAPkCEAAAP0AQAAAAVRAAAABVEAAAAFUQAAAAVRAAAABDEAAAAN4QAADgsxEAAD9B"
)
VERSION_1_RUN = Run(
    Scans(
        np.array([1.5, 2.25, 3.0]),
        np.array([0, 4, 4, 8]),
        np.array([41.1, 57.05, 93.0, 136.2] * 2),
        np.array([150, 70000, 3, 0, 151, 65000, 4, 1], np.float32),
    ),
    (35.0, 350.0),
    (SelectedIon(93.0, np.array([1.6, 2.35]), np.array([0.5, 1e9 / 3])),),
    datetime.fromisoformat("2026-03-02T09:30:00+01:00"),
    "Château 7",
    "5977",
    (2.6,),
    True,
    (ScanSegment(1.5, 2.25, 35.0, 350.0), ScanSegment(3.0, 3.0, 40.0, 350.0)),
)


def bits(value):
    """Return a value in a form that is equal only if every type and every bit is."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if is_dataclass(value):
        return type(value), [bits(getattr(value, each.name)) for each in fields(value)]
    if isinstance(value, tuple):
        return tuple(map(bits, value))
    if isinstance(value, datetime):
        return value.isoformat(), getattr(value.tzinfo, "key", None)
    return repr(value)


def numbers(kind):
    """Any floats at all, whole ones, or a few that repeat as masses do."""
    sizes = st.integers(0, 60)
    whole = st.sampled_from([0.0, -0.0, 1, 255, 256, 2**24, 2**32, -1]) | st.integers(0, 2**24)
    repeated = st.builds(np.tile, arrays(kind, st.integers(0, 9)).map(np.sort), st.integers(2, 9))
    return arrays(kind, sizes) | arrays(kind, sizes, elements=whole) | repeated


offsets = st.timedeltas(timedelta(hours=-23), timedelta(hours=23)).filter(lambda t: t.seconds)
floats, texts = st.floats(), st.none() | st.text(st.characters(exclude_categories=["Cs"]))
RUN_FIELDS = {
    "scans": st.builds(
        Scans, numbers("f8"), arrays("i8", st.integers(0, 9)), numbers("f8"), numbers("f4")
    ),
    "scan_range_mz": st.none() | st.tuples(floats, floats),
    "selected_ions": st.lists(
        st.builds(SelectedIon, floats, numbers("f8"), numbers("f8")), max_size=2
    ).map(tuple),
    "acquired_at": st.none()
    | st.datetimes(timezones=st.none() | st.just(UTC) | st.timezones() | offsets.map(timezone)),
    "sample_name": texts,
    "instrument": texts,
    "damaged_s": st.lists(floats, max_size=3).map(tuple),
    "simulated": st.booleans(),
    "scan_segments": st.lists(st.builds(ScanSegment, *[floats] * 4), max_size=2).map(tuple),
    "acquisition_method": texts,
    "unread_start": texts,
}


def test_every_field_of_a_run_is_tried():
    assert list(RUN_FIELDS) == [each.name for each in fields(Run)]


@settings(max_examples=150)
@given(st.builds(Run, **RUN_FIELDS))
def test_any_run_comes_back_bit_for_bit(run):
    packed = pack(run)
    assert bits(unpack(packed)) == bits(run)
    assert pack(unpack(packed)) == packed


@pytest.mark.parametrize("distinct", [2**16, 2**16 + 1])
def test_masses_at_and_past_the_longest_table(run, distinct):
    mz = np.tile(np.sort(np.random.default_rng(0).uniform(35, 500, distinct)), 2)
    resolved = replace(run, scans=replace(run.scans, mz=mz))
    assert bits(unpack(pack(resolved))) == bits(resolved)


def test_arrays_come_back_as_the_kernels_were_compiled_for_them(run):
    for array in vars(unpack(pack(run)).scans).values():
        assert array.flags.carray


def test_a_file_name_that_is_not_unicode_is_kept(run):
    assert unpack(pack(replace(run, sample_name="lot \udcd6"))).sample_name == "lot \udcd6"


def test_version_1_is_still_read():
    assert bits(unpack(base64.b64decode(VERSION_1))) == bits(VERSION_1_RUN)


@pytest.mark.parametrize("value", [{"a": 1}, [1], np.zeros((2, 2)), np.array(["a"])])
def test_a_value_that_cannot_be_kept_raises(run, value):
    with pytest.raises(TypeError, match="no way to hold"):
        pack(replace(run, instrument=value))


def test_any_cut_any_changed_bit_and_any_addition_raises():
    packed = pack(VERSION_1_RUN)
    cut = [packed[:size] for size in range(len(packed))]
    number = int.from_bytes(packed)
    changed = [(number ^ 1 << bit).to_bytes(len(packed)) for bit in range(8 * len(packed))]
    for damaged in (*cut, *changed, packed + b"\0", packed * 2):
        with pytest.raises(ValueError, match="damaged"):
            unpack(damaged)


def test_unpacking_needs_no_reader_and_no_compiler():
    code = "import sys, flavorwatch.readers.packed; print({'pyopenms', 'numba'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("name", ["T1F7", "T9F2"])
def test_a_real_run_takes_under_a_tenth_of_its_mzml(data, name):
    path = data / "runs" / "piper" / f"{name}.mzML.gz"
    assert len(pack(read_run(path))) < len(gzip.decompress(path.read_bytes())) / 10


@pytest.mark.parametrize(
    "name",
    ["T1F7.CDF", "sim-and-scan.D", "sim-chromatograms-only.mzML", "orbitrap-profile-21-scans.mzML"],
)
def test_real_runs_come_back_bit_for_bit(data, name):
    run = read_run(data / "runs" / "formats" / name)
    assert bits(unpack(pack(run))) == bits(run)
