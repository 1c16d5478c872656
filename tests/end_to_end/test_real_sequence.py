"""Amounts and release on a real sequence, by Marland and Ménard (LRCFS)."""

import gzip
import random
import re

import pytest
from support.lab import Lab


@pytest.fixture(scope="module")
def sequence(data, tmp_path_factory):
    folder = data / "runs" / "sequence"
    reader = Lab(tmp_path_factory.mktemp("reader"), (folder / "method.toml").read_text())
    return folder, reader, [reader.arrival(path) for path in sorted(folder.glob("*.gz"))]


def in_place_of(sequence, number, signal_number, tmp_path):
    """Return the arrival of one run's signal, under another's name and start time."""
    _, reader, arrivals = sequence
    own, other = (
        gzip.decompress(arrivals[n - 1].path.read_bytes()) for n in (number, signal_number)
    )
    start = rb'startTimeStamp="[^"]*"'
    path = tmp_path / arrivals[number - 1].path.name
    # Without its first two scans it is another injection, and no second export.
    other = re.sub(rb"(?s)<spectrum .*?</spectrum>", b"", other, count=2)
    path.write_bytes(gzip.compress(re.sub(start, re.search(start, own)[0], other), 1))
    return reader.arrival(path)


def test_the_extracts_are_provisional_until_the_closing_checks(sequence, lab):
    folder, _, arrivals = sequence
    lab.import_sheet(folder / "samples.csv")
    lab.writer.record(arrivals[:43], "test", "")
    assert list(lab.releases().values()) == ["provisional"] * 15
    lab.writer.record(arrivals[43:], "test", "")
    assert list(lab.releases().values()) == ["released"] * 15


@pytest.mark.parametrize("seed", range(3))
def test_a_wrong_closing_check_holds_them_in_any_order_of_arrival(sequence, lab, tmp_path, seed):
    folder, _, arrivals = sequence
    things = [*arrivals[:45], in_place_of(sequence, 46, 2, tmp_path), folder / "samples.csv"]
    for thing in random.Random(seed).sample(things, len(things)):
        if thing is things[-1]:
            lab.reopen()
            lab.import_sheet(thing)
        else:
            lab.writer.record([thing], "test", "")
    held = "SELECT release, 'check-125 (220223046.mzML.gz) failed' IN reason FROM samples"
    assert lab.query(held) == [("held", True)] * 15
    errors = "SELECT abs(r.measured / r.known - 1) FROM (SELECT recoveries[1] AS r FROM checks)"
    assert sorted(lab.query(errors))[2] < (0.06,)


def test_a_dirty_blank_holds_the_extract_after_it(sequence, lab, tmp_path):
    folder, _, arrivals = sequence
    lab.import_sheet(folder / "samples.csv")
    dirty = in_place_of(sequence, 17, 2, tmp_path)
    lab.writer.record([*arrivals[:16], dirty, *arrivals[17:]], "test", "")
    assert lab.query("SELECT sample_id FROM samples WHERE release = 'held'") == [("extract-18",)]
