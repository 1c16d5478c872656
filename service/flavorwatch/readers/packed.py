"""A run as compact bytes and back, without loss. Ledgers keep these, so a version is for good.

The bytes are `FWRUN`, the version, a CRC-32 of the rest, and one Zstandard frame. The frame holds
a line of JSON and then the arrays that it describes. The JSON follows the fields of `Run`, so a
new field is either kept or raises in `pack`, and it takes its default in older bytes.
"""

import json
import zlib
from dataclasses import fields
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import zstandard

from flavorwatch.chromatography.run import Run, Scans, ScanSegment, SelectedIon
from flavorwatch.readers.packed_arrays import Planes, from_planes, to_planes

_MAGIC = b"FWRUN"
_VERSION = 1
_CHECKSUM = slice(len(_MAGIC) + 1, len(_MAGIC) + 5)
# The names are stored, and so are the names of these classes' fields.
_PARTS = {"run": Run, "scans": Scans, "ion": SelectedIon, "segment": ScanSegment}
_NAMES = {part: name for name, part in _PARTS.items()}


def pack(run: Run) -> bytes:
    """Return a run as bytes. The same run gives the same bytes, under one release of Zstandard."""
    planes: Planes = []
    line = json.dumps(_described(run, planes), separators=(",", ":")).encode() + b"\n"
    size = len(line) + sum(plane.size for plane in planes)
    stream = zstandard.ZstdCompressor(level=1).compressobj(size)
    blocks = [stream.compress(line)]
    for plane in planes:
        # In a block of its own, a plane gets a code that suits it.
        blocks += stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK), stream.compress(plane.tobytes())
    frame = b"".join((*blocks, stream.flush()))
    return _MAGIC + bytes([_VERSION]) + zlib.crc32(frame).to_bytes(4) + frame


def unpack(data: bytes) -> Run:
    """Return the run that was packed. Raises ValueError if the bytes are anything else."""
    if not data.startswith(_MAGIC) or len(data) <= _CHECKSUM.stop:
        raise ValueError("the kept scans are damaged: they do not start as a packed run does")
    if (version := data[len(_MAGIC)]) != _VERSION:
        raise ValueError(f"the kept scans are damaged, or from a later flavorwatch ({version=})")
    frame = memoryview(data)[_CHECKSUM.stop :]
    if zlib.crc32(frame).to_bytes(4) != data[_CHECKSUM]:
        raise ValueError("the kept scans are damaged: their checksum is wrong")
    try:
        content = zstandard.decompress(frame)
        arrays_start = content.index(b"\n") + 1
        planes = np.frombuffer(content, np.uint8, offset=arrays_start)
        run: Run = _restored(json.loads(content[:arrays_start]), planes)
    except (zstandard.ZstdError, LookupError, TypeError) as error:
        raise ValueError(f"the kept scans may be from a later flavorwatch: {error!r}") from error
    return run


def _described(value: Any, planes: Planes) -> Any:
    """Return a value as JSON can hold it, with the content of its arrays added to `planes`."""
    match value:
        case None | str() | int() | float():
            return value
        case np.number() | np.bool_():
            return value.item()
        case tuple():
            return [_described(item, planes) for item in value]
        case np.ndarray():
            return {"array": to_planes(value, planes)}
        case datetime(tzinfo=ZoneInfo(key=str(zone))):
            return {"local": [value.replace(tzinfo=None).isoformat(), zone, value.fold]}
        case datetime():
            return {"time": value.isoformat()}
    if type(value) not in _NAMES:
        raise TypeError(f"a packed run has no way to hold a {type(value).__name__}")
    content = {each.name: _described(getattr(value, each.name), planes) for each in fields(value)}
    return {_NAMES[type(value)]: content}


def _restored(description: Any, planes: Any) -> Any:
    match description:
        case list():
            return tuple(_restored(item, planes) for item in description)
        case {"array": layout}:
            return from_planes(layout, planes)
        case {"local": [text, zone, fold]}:
            return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone), fold=fold)
        case {"time": text}:
            return datetime.fromisoformat(text)
        case dict():
            ((name, content),) = description.items()
            return _PARTS[name](**{key: _restored(item, planes) for key, item in content.items()})
    return description
