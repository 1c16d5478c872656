import re

import pytest

from flavorwatch.errors import RefusedError
from flavorwatch.readers import openms
from flavorwatch.readers.mzml_form import shortened
from flavorwatch.readers.packed import pack

TERM = b'<cvParam cvRef="MS" accession="MS:%d" name="%b" value="%b"/><scanList'
# Each is a way in which some spectra may be written otherwise, with or without meaning.
EDITS = [
    (b'name="ms level" value="1"', b'name="ms level" value="2"'),
    (b'name="ms level" value="1"', b'value="2" name="ms level"'),
    (b'"MS:1000579" name="MS1 spectrum"', b'"MS:1000582" name="SIM spectrum"'),
    (b'"UO:0000010" unitName="second"', b'"UO:0000031" unitName="minute"'),
    (b"<scanList", TERM % (1000129, b"negative scan", b"")),
    (b"<scanList", TERM % (1000130, b"positive scan", b"")),
    (b"<scanList", TERM % (1000285, b"total ion current", b"1e5")),
    (b"<scanList", TERM % (1000796, b"spectrum title", b"a > 'b'")),
    (b"<scanList", b"<userParam name='x' value=' id=\"1\"'/><scanList"),
    (b"<binary>", b"<binary>\r\n"),
    (b"<binary>", b"<binary>!"),
    (b"><", b">\r\n\t<"),
    (b"</scan>", b""),
    (b'"', b"'"),
]


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_a_run_reads_the_same_in_its_short_form(mzml, read, monkeypatch, old, new):
    def outcome(every):
        parts = re.split(rb"(<spectrum .*</spectrum>)", mzml)
        parts[1 :: 2 * every] = [each.replace(old, new) for each in parts[1 :: 2 * every]]
        try:
            return pack(read(b"".join(parts)))
        except RefusedError as error:
            return str(error)

    short = [*map(outcome, (1, 2, 3, 50))]
    monkeypatch.setattr(openms, "shortened", lambda document: document)
    assert short == [*map(outcome, (1, 2, 3, 50))]


def test_every_spectrum_loses_its_idle_words(mzml):
    assert mzml.count(b"centroid spectrum") > 50
    assert b"centroid spectrum" not in shortened(mzml)


@pytest.mark.parametrize("name", ["piper/T1F7.mzML.gz", "openchrom/reaction-a1.mzML"])
def test_a_real_run_reads_the_same(data, read, monkeypatch, name):
    content, name = (data / "runs" / name).read_bytes(), name.partition("/")[2]
    short = pack(read(content, name))
    monkeypatch.setattr(openms, "shortened", lambda document: document)
    assert short == pack(read(content, name))
