"""Checks on binary arrays, which pyopenms unpacks without bound and decodes without checking."""

import binascii
import random
import re
import zlib

from flavorwatch.readers import limits
from flavorwatch.readers.refusals import damaged

_NOT_BASE64 = re.compile(rb"<binary>[A-Za-z0-9+/= \t\r\n]*+[^<]")
_NO_COMPRESSION = b"MS:1000576"
_STRIDE_BYTES = 2**16
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def check_base64(document: bytes) -> None:
    """Refuse stray characters, which would become numbers. Compressed arrays have a checksum."""
    first_arrays_end = document.find(b"</binaryDataArrayList>")
    if document.find(_NO_COMPRESSION, 0, first_arrays_end) >= 0 and _NOT_BASE64.search(document):
        raise damaged("a data array is not valid base64")


def check_packing(document: bytes) -> None:
    """Refuse a document whose arrays would exhaust the memory, before pyopenms unpacks them.

    Unpacking them all twice would add half to the cost of a read. So one byte is picked in
    each stride, and the array that holds it stands for the stride. No large array escapes that,
    and nor do many small ones.
    """
    rng = random.Random(len(document))
    total, end = 0.0, 0
    for stride_start in range(0, len(document), _STRIDE_BYTES):
        probe = stride_start + rng.randrange(_STRIDE_BYTES)
        if not end <= probe < len(document):
            continue
        start = document.rfind(b">", 0, probe) + 1
        end = document.find(b"<", start)
        if probe < end:
            size = _unpacked_size(document[start:end])
            limits.SPECTRUM_BYTES.check(size)
            total += size * max(1, _STRIDE_BYTES / (end - start))
            limits.STRETCH_BYTES.check(total)


def _unpacked_size(text: bytes) -> int:
    """Return the size of a compressed array, as far as the limit, and 0 for any other text."""
    size = 0
    try:
        packed = binascii.a2b_base64(text + b"==")
        if packed.startswith(_ZSTD_MAGIC):
            return _zstd_size(packed)
        stream = zlib.decompressobj()
        while packed and not stream.eof and size <= limits.SPECTRUM_BYTES.most:
            size += len(stream.decompress(packed, limits.MB))
            packed = stream.unconsumed_tail
    except (binascii.Error, zlib.error):
        pass
    return size


def _zstd_size(frame: bytes) -> int:
    """Return the size in a Zstandard frame's header (RFC 8878), or else the most it can hold."""
    descriptor = int.from_bytes(frame[4:5])
    single_segment = descriptor >> 5 & 1
    width = (single_segment, 2, 4, 8)[descriptor >> 6]
    start = 6 - single_segment + (0, 1, 2, 4)[descriptor & 3]
    return int.from_bytes(frame[start : start + width], "little") if width else len(frame) * 2**15
