"""Agilent .D folders, whose data.ms holds a record of 16-bit words for each scan.

The decoding is our own, because rainbow-api cannot read older headers. The tests compare the two.
"""

import struct
from pathlib import Path

import numpy as np

from flavorwatch.arrays import ranges
from flavorwatch.chromatography.run import Run, Scans
from flavorwatch.readers import limits
from flavorwatch.readers.agilent_header import Header, read_headers
from flavorwatch.readers.assembly import Acquisition, assemble
from flavorwatch.readers.refusals import damaged

# A record begins with its time in ms and its number of points. Each is a mass and a count.
_RECORD = struct.Struct(">2xI6xH4x")
_POINT_BYTES, _CLOSING_BYTES = 4, 10
_STEPS_PER_MZ = 20


def read_agilent(path: Path) -> Run:
    """Read data.ms, and the dataSim.ms that simultaneous SIM adds."""
    main, *sim = read_headers(path)
    found = Acquisition(_spectra(main), sim_spectra=_spectra(sim[0]) if sim else None)
    return assemble(found, main.labels)


def _spectra(header: Header) -> Scans:
    limits.POINTS.check(len(header.records) // _POINT_BYTES)
    content = header.path.read_bytes()
    times_ms, starts, sizes = np.array(_records(content, header)).T
    words = np.frombuffer(content, ">u2", len(content) // 2)
    places = np.repeat(starts // 2, sizes) + 2 * ranges(np.zeros_like(sizes), sizes)
    # The top two bits of a count are a power of eight, by which the rest is multiplied.
    packed = words[places + 1].astype(np.int64)
    counts = (packed & 0x3FFF) << 3 * (packed >> 14)
    # Masses fall within a scan, and one can be listed twice.
    cells = np.repeat(np.arange(sizes.size) << 16, sizes) | words[places]
    cells, cell_of_point = np.unique(cells[counts > 0], return_inverse=True)
    return Scans(
        times_ms / 1000,
        np.searchsorted(cells >> 16, np.arange(sizes.size + 1)),
        (cells & 0xFFFF) / _STEPS_PER_MZ,
        np.bincount(cell_of_point, counts[counts > 0]).astype(np.float32),
    )


def _records(content: bytes, header: Header) -> list[tuple[int, int, int]]:
    """Return each scan's time, the place of its points and their number."""
    records: list[tuple[int, int, int]] = []
    place, end = header.records.start, min(header.records.stop, len(content))
    while header.scans > len(records) and 0 < place <= end - _RECORD.size:
        time_ms, size = _RECORD.unpack_from(content, place)
        records.append((time_ms, place + _RECORD.size, size))
        place += _RECORD.size + size * _POINT_BYTES + _CLOSING_BYTES
    if len(records) < header.scans or place > end:
        raise damaged(f"{header.path.name} does not hold the scans that it lists")
    return records
