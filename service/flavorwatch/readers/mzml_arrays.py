"""Arrays that mzML allows and pyopenms does not decode, rewritten as ones that it does."""

import binascii
import re
import zlib

import numpy as np

from flavorwatch.errors import RefusedError
from flavorwatch.readers import limits
from flavorwatch.readers.refusals import damaged
from flavorwatch.readers.vendors import MSCONVERT

_INTEGERS = {b"MS:1000519": "<i4", b"MS:1000522": "<i8"}
_FLOATS, _UNCOMPRESSED, _ZLIB = b"MS:1000523", b"MS:1000576", b"MS:1000574"
# The writer zeroed each number's last bits before zlib, so a reader has nothing more to undo.
_TRUNCATED = b"MS:1003088"
_PREDICTED = re.compile(rb"MS:10030(?:89|90)")
_TERM = re.compile(rb"MS:\d{7}")
_ARRAY = re.compile(rb"(<binaryDataArray[\s>](?:[^<]++|<(?!binary))*+<binary\s*>)([^<]*+)")
_GROUP = re.compile(
    rb"""<referenceableParamGroup\s+id\s*=\s*["']([^"'<]*+)["']\s*>"""
    rb"((?:[^<]++|<(?!/?referenceableParamGroup))*+)"
)
_REFERENCE = re.compile(
    rb"""<referenceableParamGroupRef\s+ref\s*=\s*["']([^"'<]*+)["']\s*"""
    rb"(?:/>|>\s*</referenceableParamGroupRef\s*>)"
)
_MOST_GROUP_BYTES = 2**11


def with_plain_arrays(document: bytes) -> bytes:
    """Return the document with integers as floats, and truncated arrays as the zlib they are."""
    if _PREDICTED.search(document):
        raise RefusedError(
            f"its arrays are packed by delta or linear prediction, which is not read; {MSCONVERT}"
        )
    document = document.replace(_TRUNCATED, _ZLIB)
    groups = {
        name: terms for name, terms in _GROUP.findall(document) if len(terms) < _MOST_GROUP_BYTES
    }
    total = 0

    def as_floats(array: re.Match[bytes]) -> bytes:
        nonlocal total
        head = _REFERENCE.sub(lambda group: groups.get(group[1], group[0]), array[1])
        terms = set(_TERM.findall(head))
        integers = next(iter(terms & _INTEGERS.keys()), None)
        if not integers or not terms & {_ZLIB, _UNCOMPRESSED}:
            return array[0]
        values = _decoded(array[2], _INTEGERS[integers], is_packed=_ZLIB in terms)
        head = head.replace(integers, _FLOATS).replace(_ZLIB, _UNCOMPRESSED)
        limits.STRETCH_BYTES.check(total := total + len(head) + len(values))
        return head + binascii.b2a_base64(values, newline=False)

    return _ARRAY.sub(as_floats, document)


def _decoded(text: bytes, kind: str, *, is_packed: bool) -> bytes:
    try:
        content = binascii.a2b_base64(b"".join(text.split()), strict_mode=True)
        if is_packed and content:
            stream = zlib.decompressobj()
            content = stream.decompress(content, limits.SPECTRUM_BYTES.most + 1)
            limits.SPECTRUM_BYTES.check(len(content))
            if not stream.eof:
                raise damaged("a data array does not decode")
        return np.frombuffer(content, kind).astype("<f8").tobytes()
    except (ValueError, zlib.error):
        raise damaged("a data array does not decode") from None
