"""One guarded, silent call of pyopenms' mzML parser."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyopenms

from flavorwatch.errors import RefusedError
from flavorwatch.readers.mzml_arrays import with_plain_arrays
from flavorwatch.readers.mzml_form import shortened
from flavorwatch.readers.mzml_packing import check_base64, check_packing
from flavorwatch.readers.mzml_times import with_plain_times
from flavorwatch.readers.refusals import damaged

pyopenms.LogConfigHandler.getInstance().setLogLevel("NONE")
# Files are read in parallel instead: OpenMP is up to three times slower on a busy machine.
pyopenms.OpenMSBuildInfo.setOpenMPNumThreads(1)

# Every byte is valid Latin-1, so no accent in a name can stop pyopenms, which reads only numbers.
_PROLOG = b'<?xml version="1.0" encoding="ISO-8859-1"?>'
# pyopenms reserves memory for whatever number a list states.
_LIST_COUNT = re.compile(rb"""(<(?:spectrum|chromatogram)List\b[^<>]*?count\s*=\s*["'])[^"'<]*""")
# msconvert rewrites mzML 1.0 as 1.1 but keeps the old number, at which pyopenms stops.
_VERSION = re.compile(rb"""(<mzML\b[^<>]*?\sversion\s*=\s*["'])[^"'<]*""")
# pyopenms crashes on a list of arrays that starts with anything else, and trusts its count.
_BROKEN_ARRAY_LIST = re.compile(
    rb"""ArrayList count=(?!["']\d{1,3}["']\s*+(?:/>|>\s*+<(?:binaryDataArray[\s>]|[/!])))"""
)
_STDERR = 2
_STDERR_LOCK = threading.Lock()


def load(document: bytes) -> Any:
    """Return the MSExperiment of a document that has no prolog."""
    document = shortened(document)
    check_packing(document)
    check_base64(document)
    if _BROKEN_ARRAY_LIST.search(document):
        raise damaged("a list of data arrays is not valid mzML")
    document = _with_safe_header(with_plain_times(document))
    try:
        return _parsed(document)
    except RefusedError:
        # Such arrays are rare, and looking for them first would slow every other file.
        return _parsed(with_plain_arrays(document))


def _parsed(document: bytes) -> Any:
    experiment = pyopenms.MSExperiment()
    try:
        with _without_stderr():
            pyopenms.MzMLFile().loadBuffer(document, experiment)
    except (RuntimeError, ValueError) as error:
        # Its own words are no help: most faults read "the file 'memory' could not be found".
        in_array = "binary data" in str(error)
        raise damaged(
            "a data array does not decode" if in_array else "it is not valid mzML"
        ) from error
    return experiment


def _with_safe_header(document: bytes) -> bytes:
    count = _LIST_COUNT.search(document)
    header, rest = (document[: count.end(1)] + b"0", count.end()) if count else (b"", 0)
    return b"".join((_PROLOG, _VERSION.sub(rb"\g<1>1.1.0", header), memoryview(document)[rest:]))


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Hide what OpenMS writes past its own logger when an array does not decode."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere:
        saved = os.dup(_STDERR)
        try:
            os.dup2(nowhere.fileno(), _STDERR)
            yield
        finally:
            os.dup2(saved, _STDERR)
            os.close(saved)
