"""Run metrics as mzQC 1.0, in the terms that the PSI-MS vocabulary has for them."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from flavorwatch import __version__, clock
from flavorwatch.analysis.result import Analysis
from flavorwatch.errors import UserError
from flavorwatch.files import replacing
from flavorwatch.ledger.records import SignalRecord, Source
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.results import CompoundStatus
from flavorwatch.readers.paths import ANDI_ENDINGS, MZML_ENDINGS

Element = dict[str, Any]

_VOCABULARIES = {
    "Proteomics Standards Initiative Mass Spectrometry Ontology": "ms",
    "Unit Ontology": "uo",
}


def _term(accession: str, name: str, **more: Any) -> Element:
    return {"accession": accession, "name": name, **more}


_COUNT, _SECOND = _term("UO:0000189", "count unit"), _term("UO:0000010", "second")
_SOFTWARE = _term(
    "MS:1000799",
    "custom unreleased software tool",
    value="flavorwatch",
    version=__version__,
    uri=f"urn:flavorwatch:{__version__}",
)


def write_mzqc(state: LedgerState, path: Path, since: datetime | None) -> int:
    """Write the metrics of the runs that were read, and return how many there were."""
    qualities = [
        {
            "metadata": _metadata(run.run_id, run.source),
            "qualityMetrics": _metrics(state.get(SignalRecord, run.run_id).analysis),
        }
        for run in state.runs.since(clock.micros(since or datetime.min))
        if run.was_read
    ]
    if not qualities:
        raise UserError("There is no run to describe, and mzQC needs one. Check --since.")
    document = {
        "version": "1.0.0",
        "creationDate": f"{clock.now():%Y-%m-%dT%H:%M:%SZ}",
        "description": "Detected data points are peaks of the total ion trace. "
        "Identified ones are the method's compounds that were found.",
        "runQualities": qualities,
        "controlledVocabularies": [
            {"name": name, "uri": f"http://purl.obolibrary.org/obo/{short}.obo"}
            for name, short in _VOCABULARIES.items()
        ],
    }
    with replacing(path, durable=True) as temporary:
        temporary.write_text(json.dumps({"mzQC": document}, indent=1))
    return len(qualities)


def _metadata(run_id: str, source: Source) -> Element:
    # Names must be unique within the file, and a lab's need not be.
    unique = f"{source.file_name} ({run_id}{', simulated' * source.simulated})"
    file = {
        "name": unique,
        "location": Path(source.path).absolute().as_uri(),
        "fileFormat": _format(source.file_name.lower()),
        "fileProperties": [_term("MS:1003151", "SHA-256", value=source.sha256)],
    }
    return {"label": unique, "inputFiles": [file], "analysisSoftware": [_SOFTWARE]}


def _format(name: str) -> Element:
    if name.endswith(MZML_ENDINGS):
        return _term("MS:1000584", "mzML format")
    if name.endswith(ANDI_ENDINGS):
        return _term("MS:1002441", "Andi-MS format")
    return _term("MS:1000560", "mass spectrometer file format")


def _metrics(analysis: Analysis) -> list[Element]:
    start_s, end_s, peaks = analysis.start_s, analysis.end_s, len(analysis.peaks)
    found = sum(each.status is CompoundStatus.FOUND for each in analysis.signals)
    metrics = (
        ("MS:4000059", "number of MS1 spectra", analysis.scan_count, _COUNT),
        ("MS:4000053", "chromatography duration", end_s - start_s, _SECOND),
        ("MS:4000070", "retention time acquisition range", [start_s, end_s], _SECOND),
        ("MS:4000102", "number of detected quantification data points", peaks, _COUNT),
        ("MS:4000103", "number of identified quantification data points", found, _COUNT),
    )
    return [
        _term(accession, name, value=value, unit=unit) for accession, name, value, unit in metrics
    ]
