import base64
import gzip
import re
import shutil
import subprocess
import zlib
from dataclasses import replace

import numpy as np
import pytest

from flavorwatch.errors import IncompleteError, RefusedError
from flavorwatch.readers import mzml_text
from flavorwatch.readers.formats import read_run
from flavorwatch.readers.spectra import take
from flavorwatch.simulate.mzml import mzml_bytes

TIME = re.compile(rb'<cvParam cvRef="MS" accession="MS:1000016"[^>]*? value="([^"]*)"[^>]*>')
BINARY = re.compile(rb"(?<=<binary>)[^<]+")
SPECTRUM = re.compile(rb"<spectrum .*\n")


def with_times(mzml, attributes, per_second=1.0, mark=b"."):
    def tag(match):
        value = (b"%r" % (float(match[1]) * per_second)).replace(b".", mark)
        return b"<cvParam %b value='%b' accession='MS:1000016'/>" % (attributes, value)

    return TIME.sub(tag, mzml)


def with_companions(mzml, old, new):
    """Follow each spectrum with an altered copy."""
    return SPECTRUM.sub(lambda match: match[0] + match[0].replace(old, new), mzml)


def indexed(mzml):
    return mzml.replace(b"<mzML", b"<indexedmzML><mzML") + b"</indexedmzML>"


def prefixed(mzml):
    return re.sub(rb"<(/?)(?=\w)", rb"<\1ms:", mzml).replace(b"xmlns=", b"xmlns:ms=")


def commented(mzml):
    aside = b'<!-- <run id="a"> </spectrum> </spectrumList> <binary>! %b -->' % (b"." * 1600)
    return re.sub(rb"(?=<softwareList|<binaryDataArray |<spectrum )", aside, mzml)


def wrapped(mzml, line_end=b"&#13;\n"):
    return BINARY.sub(lambda text: re.sub(rb"(.{76})", rb"\1" + line_end, text[0]), mzml)


def truncated(mzml):
    packed = BINARY.sub(
        lambda text: base64.b64encode(zlib.compress(base64.b64decode(text[0]))), mzml
    )
    return packed.replace(b'1000576" name="no', b'1003088" name="truncation and zlib')


DIALECTS = {
    "prefix": prefixed,
    "prefix in an index": lambda x: indexed(x).replace(
        x[x.index(b"<mzML") :], prefixed(x[x.index(b"<mzML") :])
    ),
    "comments within": commented,
    "instructions": lambda x: x.replace(b"<binaryDataArray ", b"<?note <run ?><binaryDataArray "),
    "wrapped": wrapped,
    "wrapped in hexadecimal": lambda x: wrapped(x, b"&#xD;&#x0a;"),
    "escaped plus": lambda x: x.replace(b"+", b"&#43;"),
    "cdata": lambda x: BINARY.sub(rb"<![CDATA[\g<0>]]>", x),
    "truncated": truncated,
    "gzip": gzip.compress,
    "indexed": indexed,
    "one line": lambda x: x.replace(b"\n", b""),
    "byte order mark": lambda x: b"\xef\xbb\xbf" + x,
    "utf-16": lambda x: x.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
    "latin-1": lambda x: x.decode().replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "stray byte": lambda x: x.replace(b'id="scan=', b'id="\xe9='),
    "comments": lambda x: x.replace(b"<mzML", b"<!-- <a> --><mzML") + b"<!-- end -->",
    "milliseconds": lambda x: with_times(x, b'unitAccession="UO:0000028"', 1000),
    "old minutes": lambda x: with_times(x, b'unitAccession="MS:1000038"', 1 / 60),
    "named minutes": lambda x: with_times(x, b'unitName="Minutes"', 1 / 60),
    "decimal commas": lambda x: with_times(x, b'unitAccession="UO:0000031"', 1 / 60, b","),
    "old number": lambda x: x.replace(b'version="1.1.0"', b'version="1.0.0"'),
    "level 0": lambda x: x.replace(b'level" value="1"', b'level" value="0"'),
    "wrong count": lambda x: x.replace(b'List count="80"', b'List count="2000000000"'),
    "written twice": lambda x: with_companions(x, b"", b""),
    "ms2": lambda x: with_companions(x, b'level" value="1"', b'level" value="2"'),
    "uv": lambda x: with_companions(x, b"MS:1000579", b"MS:1000804"),
}


@pytest.mark.parametrize("rewrite", DIALECTS.values(), ids=DIALECTS)
def test_a_dialect_reads_as_the_clean_file(rewrite, run, mzml, read, assert_same):
    assert rewrite(mzml) != mzml
    found = read(rewrite(mzml))
    assert_same(found.scans, run.scans)
    assert replace(found, scans=None) == replace(run, scans=None)
    assert found.acquired_at.utcoffset().total_seconds() == 3600


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'MS:1000127" name="centroid spectrum', b'MS:1000129" name="negative scan'),
        (b'value="500.0"', b'value="300.0"'),
        (b"MS:1000579", b"MS:1000804"),
        (b'level" value="1"', b'level" value="2"'),
    ],
)
def test_scans_of_another_kind_are_left_out(old, new, run, mzml, read, assert_same):
    turns = iter(range(80))
    mixed = SPECTRUM.sub(lambda m: m[0].replace(old, new) if next(turns) % 2 else m[0], mzml)
    assert_same(read(mixed).scans, take(run.scans, np.arange(0, 80, 2)))


@pytest.mark.parametrize("wrap", [bytes, indexed, gzip.compress, prefixed, commented, wrapped])
@pytest.mark.parametrize("block_bytes", [1500, 7001, 50_000])
def test_a_file_read_in_pieces_is_the_same(
    wrap, block_bytes, run, mzml, read, assert_same, monkeypatch
):
    monkeypatch.setattr(mzml_text, "BLOCK_BYTES", block_bytes)
    assert_same(read(wrap(mzml)).scans, run.scans)


def with_integers(mzml, accession, kind, pack, terms=b""):
    """Write the counts as integers, with their terms in place or else as `terms` refer to them."""
    own = b'<cvParam accession="%b" name=""/><cvParam accession="%b" name=""/>' % (
        accession,
        b"MS:1000576" if pack is bytes else b"MS:1000574",
    )

    def array(match):
        counts = np.frombuffer(base64.b64decode(match[2]), "<f4")
        return (terms or own) + match[1] + base64.b64encode(pack(counts.astype(kind).tobytes()))

    floats = rb"<cvParam[^>]*MS:1000521[^>]*><cvParam[^>]*>"
    floats += rb"(<cvParam[^>]*MS:1000515[^>]*><binary>)([^<]*)"
    groups = b'<referenceableParamGroupList count="1"><referenceableParamGroup id="counts">' + own
    groups += b"</referenceableParamGroup></referenceableParamGroupList><sampleList"
    rewritten, count = re.subn(floats, array, mzml.replace(b"<sampleList", groups))
    assert count == 80
    return rewritten


@pytest.mark.parametrize(("accession", "kind"), [(b"MS:1000519", "<i4"), (b"MS:1000522", "<i8")])
@pytest.mark.parametrize("pack", [bytes, zlib.compress])
@pytest.mark.parametrize("terms", [b"", b'<referenceableParamGroupRef ref="counts"/>'])
def test_counts_may_be_integers(accession, kind, pack, terms, run, mzml, read, assert_same):
    found = read(with_integers(mzml, accession, kind, pack, terms))
    assert_same(found.scans, replace(run.scans, counts=np.trunc(run.scans.counts)))


FAULTS = {
    "prediction": lambda x: truncated(x).replace(b"MS:1003088", b"MS:1003089"),
    "array does not": lambda x: with_integers(
        x, b"MS:1000519", "<i4", lambda a: zlib.compress(a)[:-4]
    ),
    "<ms:mzML>": lambda x: prefixed(x).replace(b"psi.hupo.org", b"example.org"),
    "no known unit": lambda x: with_times(x, b""),
    "unit is probably wrong": lambda x: with_times(x, b'unitName="second"', 1 / 60),
    "no retention time": lambda x: TIME.sub(b"", x),
    "no spectra": lambda x: SPECTRUM.sub(b"", x),
    "too few scans": lambda x: SPECTRUM.sub(b"", x, count=79),
    "another kind": lambda x: b"<Sequence/>",
    "not mzML, despite": lambda x: b"time,counts\n1,2\n",
    "mzML 1.0": lambda x: x.replace(b"ms/mzml", b"schema_revision/mzML_1.0.0"),
    "not valid mzML": lambda x: x.replace(b"</scan>", b"</scam>", 1),
    "list of data arrays": lambda x: x.replace(b"<binaryDataArray ", b"<binaryArray ", 1),
    "intensity array": lambda x: x.replace(b"intensity array", b"counts"),
    "not valid base64": lambda x: x.replace(b"<binary>AAAA", b"<binary>A!!A", 1),
    "does not decode": lambda x: x.replace(b"MS:1000576", b"MS:1000574"),
    "does not unpack": lambda x: gzip.compress(x)[:-8] + b"checksum",
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_fault_is_refused_with_its_cause_and_in_silence(reason, mzml, read, capfd):
    with pytest.raises(RefusedError, match=reason) as refusal:
        read(FAULTS[reason](mzml))
    assert not isinstance(refusal.value, IncompleteError)
    assert capfd.readouterr() == ("", "")


def test_a_scan_that_is_not_numbers_is_dropped_and_reported(run, read):
    counts = run.scans.counts.copy()
    counts[run.scans.offsets[40]] = np.nan
    found = read(mzml_bytes(replace(run, scans=replace(run.scans, counts=counts))))
    assert found.damaged_s == (20.0,)
    assert found.scans.times_s.tolist() == [time for time in run.scans.times_s if time != 20]


def chromatogram(accession, mz, times, counts, unit):
    def array(term, values):
        return (
            '<binaryDataArray encodedLength="0"><cvParam accession="MS:1000523"/>'
            f'<cvParam accession="MS:1000576"/><cvParam {term}/>'
            f"<binary>{base64.b64encode(values.tobytes()).decode()}</binary></binaryDataArray>"
        )

    time_term = f'accession="MS:1000595" name="time array" unitAccession="{unit}"'
    count_term = 'accession="MS:1000515" name="intensity array"'
    return (
        f'<chromatogram index="0" id="{mz}" defaultArrayLength="{times.size}">'
        f'<cvParam accession="{accession}"/><precursor><isolationWindow>'
        f'<cvParam accession="MS:1000827" value="{mz}"/></isolationWindow></precursor>'
        f'<binaryDataArrayList count="2">{array(time_term, times)}{array(count_term, counts)}'
        "</binaryDataArrayList></chromatogram>"
    )


def only_chromatograms(mzml, *chromatograms):
    xml = '<chromatogramList count="1" defaultDataProcessingRef="simulation">'
    xml += "".join(chromatograms)
    xml = re.sub("<cvParam (?![^>]*name=)", '<cvParam name="" ', xml) + "</chromatogramList>"
    return re.sub(rb"(?s)<spectrumList.*</spectrumList>", xml.encode(), mzml)


@pytest.mark.parametrize(
    ("unit", "seconds"), [("UO:0000031", 60), ("MS:1000038", 60), ("UO:0000028", 1e-3)]
)
@pytest.mark.parametrize("kind", ["MS:1001472", "MS:1001473"])
def test_ion_chromatograms_become_a_scan_a_cycle(kind, unit, seconds, mzml, read):
    times_s = np.arange(100, 130, 0.5)
    found = read(
        only_chromatograms(
            mzml,
            chromatogram(kind, 93, times_s / seconds, np.full(60, 10.0), unit),
            chromatogram(kind, 71, times_s + 0.2, np.full(60, 5.0), "UO:0000010"),
        )
    )
    assert [ion.mz for ion in found.selected_ions] == [71, 93]
    assert found.scan_range_mz is None
    np.testing.assert_allclose(found.scans.times_s, times_s + 0.1)
    assert found.scans.counts.tolist() == [5, 10] * 60


def test_a_lone_total_ion_trace_is_read_and_measures_no_ion(mzml, read):
    counts = np.arange(60.0)
    trace = chromatogram("MS:1000235", 0, 100 + counts, counts, "UO:0000010")
    found = read(only_chromatograms(mzml, trace))
    assert found.scans.counts.tolist() == counts.tolist()
    assert (found.scan_range_mz, found.selected_ions) == (None, ())


@pytest.mark.skipif(not shutil.which("msconvert"), reason="needs ProteoWizard's msconvert")
@pytest.mark.parametrize("options", ["--64 --noindex", "--32 -z -g", "-n", "-n -z"])
def test_what_msconvert_writes_is_the_same_run(options, run, mzml, tmp_path, assert_same):
    (tmp_path / "run.mzML").write_bytes(mzml)
    command = ["msconvert", "run.mzML", "-o", "out", *options.split()]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    found = read_run(next((tmp_path / "out").iterdir()))
    assert_same(found.scans, run.scans, rtol=1e-3)
    assert found.simulated
