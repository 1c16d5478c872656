"""What an mzML file says about its run before the first spectrum."""

import re
from pathlib import Path
from xml.etree.ElementTree import XML, Element, ParseError

from flavorwatch.errors import RefusedError
from flavorwatch.readers.labels import Labels
from flavorwatch.readers.limits import MB
from flavorwatch.readers.refusals import damaged
from flavorwatch.readers.start_times import read_start
from flavorwatch.readers.vendors import MSCONVERT

SIMULATOR = "flavorwatch_simulator"

_RUN_TAG = re.compile(rb"""<run\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*+>""")
_LONGEST_HEADER_BYTES = 4 * MB
_SAMPLE_NAME = "MS:1000002"
_GENERIC_MODEL = "MS:1000031"


def read_header(document: bytes, encoding: str, path: Path) -> Labels:
    """Return the run's labels, and refuse the version of mzML that pyopenms does not read."""
    mzml = _parse_header(document, encoding)
    if "schema_revision" in mzml.tag:
        raise RefusedError(f"this is mzML 1.0 or older, and only 1.1 is read; {MSCONVERT}")
    run = mzml.find("{*}run")
    if run is None:
        raise damaged("it has no run")
    return Labels(
        read_start(run.get("startTimeStamp", ""), path),
        _sample_name(mzml, run),
        _instrument(mzml),
        simulated=mzml.find(f".//{{*}}software[@id='{SIMULATOR}']") is not None,
    )


def _parse_header(document: bytes, encoding: str) -> Element:
    run_tag = _RUN_TAG.search(document, 0, _LONGEST_HEADER_BYTES)
    if not run_tag:
        raise RefusedError("the file holds no run and no spectra; export it again")
    # Wide encodings were made UTF-8 on the way here.
    encoding = "utf-8" if encoding.lower().startswith(("utf", "ucs")) else encoding
    closing = "</run></mzML>" + ("" if document.startswith(b"<mzML") else "</indexedmzML>")
    try:
        root = XML(document[: run_tag.end()].decode(encoding, "replace") + closing)
    except (ParseError, LookupError, UnicodeError) as error:
        raise damaged(f"its header is not valid XML: {error}") from None
    return next(iter(root.findall("{*}mzML")), root)


def _sample_name(mzml: Element, run: Element) -> str:
    samples = mzml.findall("{*}sampleList/{*}sample")
    if len(samples) > 1:
        samples = [sample for sample in samples if sample.get("id") == run.get("sampleRef")]
    for sample in samples:
        term = sample.find(f"{{*}}cvParam[@accession='{_SAMPLE_NAME}']")
        return sample.get("name") or ("" if term is None else term.get("value", ""))
    return ""


def _instrument(mzml: Element) -> str:
    """Return the model as free text gives it, or else as the vocabulary names it."""
    configuration = mzml.find(".//{*}instrumentConfiguration")
    if configuration is None:
        return ""
    references = {term.get("ref") for term in configuration}
    terms = [*configuration]
    for group in mzml.iterfind(".//{*}referenceableParamGroup"):
        if group.get("id") in references:
            terms += group
    models = [term.get("value") for term in mzml.iterfind(".//*[@name='instrument model']")]
    models += [
        term.get("name")
        for term in terms
        if term.get("accession") not in (None, _GENERIC_MODEL) and not term.get("value")
    ]
    return next(filter(None, models), "")
