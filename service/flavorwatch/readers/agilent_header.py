"""The header of an Agilent data.ms file, which tells whether the acquisition has ended."""

import os
from dataclasses import dataclass
from pathlib import Path

from flavorwatch.errors import IncompleteError, RefusedError
from flavorwatch.readers import limits
from flavorwatch.readers.labels import Labels
from flavorwatch.readers.paths import SCAN_FILE, signal_files
from flavorwatch.readers.start_times import read_start
from flavorwatch.readers.vendors import MSCONVERT

_MAGIC = b"\x01\x32\x00\x00"
_HEADER_BYTES = 0x200
_SAMPLE, _DATE, _INSTRUMENT, _DIRECTORY, _SCANS = 0x18, 0xB2, 0xD0, 0x104, 0x116
# The method's name is cut to 19 letters. A longer header has all of it too, in UTF-16.
_METHOD, _FIRST_SCAN, _WHOLE_METHOD = 0xE4, 0x10A, slice(0x466, 0x664)
_ENTRY_BYTES = 12  # in the directory: a scan's place, time and total
_OTHER_SPECTRA = ("acqdata/msscan.bin", "analysis.baf", "analysis.tdf", "analysis.yep")


@dataclass(frozen=True)
class Header:
    """One finished signal file. `records` are the bytes that hold its scans."""

    path: Path
    scans: int
    records: range
    labels: Labels


def read_headers(run: Path) -> list[Header]:
    """Return the headers of a .D folder's signal files, or of a lone .ms file."""
    files = signal_files(run) if run.is_dir() else [run]
    if run.is_dir() and SCAN_FILE not in (file.name.lower() for file in files):
        raise _without_scan_file(run)
    return [_read_header(file) for file in files]


def _without_scan_file(folder: Path) -> RefusedError:
    files = [*folder.glob("*"), *folder.glob("*/*")]
    names = {file.relative_to(folder).as_posix().lower() for file in files}
    if names.intersection(_OTHER_SPECTRA):
        return RefusedError(
            f"this is a MassHunter or Bruker folder without a data.ms file; {MSCONVERT}"
        )
    return IncompleteError(
        "the folder has no data.ms file, so no mass spectra; if the run has ended and used the "
        "MS detector, copy the whole folder again"
    )


def _read_header(path: Path) -> Header:
    unfinished = IncompleteError(
        f"{path.name} is cut off before its end; if the run is no longer being acquired, "
        "copy it again, or export it from the instrument's software as ANDI (.cdf)"
    )
    with path.open("rb") as file:
        header, size = file.read(_WHOLE_METHOD.stop), file.seek(0, os.SEEK_END)
        limits.FILE_BYTES.check(size)
        if any(header[:4]) and not _MAGIC.startswith(header[:4]):
            raise RefusedError(f"{path.name} is not ChemStation MS data; {MSCONVERT}")
        if len(header) < _HEADER_BYTES:
            raise unfinished
        # The directory of scans is written last. Places count 16-bit words from one.
        directory = 2 * int.from_bytes(header[_DIRECTORY : _DIRECTORY + 4]) - 2
        scans = int.from_bytes(header[_SCANS : _SCANS + 4])
        end = directory + scans * _ENTRY_BYTES
        if directory < _HEADER_BYTES or not scans or end > size:
            raise unfinished
        file.seek(end - _ENTRY_BYTES)
        if not any(file.read(_ENTRY_BYTES)):
            raise unfinished
    limits.SCANS.check(scans)
    started, sample, instrument = (_text(header, place) for place in (_DATE, _SAMPLE, _INSTRUMENT))
    labels = Labels(
        read_start(started, path), sample, instrument, acquisition_method=_method(header)
    )
    return Header(path, scans, range(_first_scan(header), directory), labels)


def _first_scan(header: bytes) -> int:
    return 2 * int.from_bytes(header[_FIRST_SCAN : _FIRST_SCAN + 2]) - 2


def _method(header: bytes) -> str:
    is_long = _first_scan(header) >= _WHOLE_METHOD.stop
    whole = header[_WHOLE_METHOD].decode("utf-16-le", "replace").partition("\0")[0]
    return (is_long and whole) or _text(header, _METHOD)


def _text(header: bytes, place: int) -> str:
    return header[place + 1 : place + 1 + header[place]].decode("cp1252", "replace")
