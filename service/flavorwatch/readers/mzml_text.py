"""An mzML file as a series of small, whole documents that are safe to give to pyopenms.

A large file is cut between spectra, so that memory follows its data and not its text.
pyopenms never sees a file's own prolog: whatever the encoding, no DOCTYPE can reach it.
"""

import codecs
import json
import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from isal import igzip, isal_zlib

from flavorwatch.errors import RefusedError
from flavorwatch.readers import limits
from flavorwatch.readers.mzml_markup import plain, prefixes
from flavorwatch.readers.refusals import cut_off, damaged, zero_filled
from flavorwatch.readers.vendors import MSCONVERT

BLOCK_BYTES = 8 * limits.MB
_HEAD_BYTES, _END_BYTES = 2**12, 2**16
_GZIP_MAGIC = b"\x1f\x8b"
_SMALLEST_GZIP_BYTES = 20
_PROLOG = re.compile(rb"(?:\s++|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
_START_TAG = re.compile(rb"<([\w:.-]{1,60})[\s/>]")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_SPECTRUM_LIST = re.compile(rb"<spectrumList\b[^<>]*>")
_SPECTRUM_END = b"</spectrum>"


def check_ends(path: Path) -> None:
    """Raise if the file's first and last bytes show that it is not mzML, or not all there."""
    with path.open("rb") as file:
        head = file.read(_END_BYTES)
        file.seek(max(file.seek(0, os.SEEK_END) - _END_BYTES, 0) // 4 * 4)
        tail = file.read(_END_BYTES + 4)
    if _GZIP_MAGIC.startswith(head[:2]):
        if len(head) < _SMALLEST_GZIP_BYTES:
            raise cut_off()
        if not any(tail[-64:]):
            raise zero_filled()
        return
    encoding = json.detect_encoding(head)
    _, root = _find_root(head.decode(encoding, "replace").encode())
    # The byte order mark tells the decoder which way round the tail is.
    _check_end((head[:4] + tail).decode(encoding, "replace").encode(), root)


def documents(path: Path) -> Iterator[tuple[bytes, str]]:
    """Yield the run's spectra in documents that have no prolog, each with its text's encoding."""
    blocks = _blocks(path)
    first = next(blocks, b"")
    start, root = _find_root(first)
    declared = _DECLARED_ENCODING.match(first)
    encoding = declared[1].decode() if declared else "utf-8"
    root, dropped = root.rpartition(b":")[2], prefixes(first[start : start + _HEAD_BYTES])
    closing = b"</spectrumList></run></mzML>" + (b"" if root == b"mzML" else b"</indexedmzML>")
    pending, known = plain(first[start:], dropped)
    for block in blocks:
        opening, cut = (
            _SPECTRUM_LIST.search(pending, 0, known),
            pending.rfind(_SPECTRUM_END, 0, known),
        )
        # What follows the spectra, which is their index, stays with the last of them.
        if opening and cut > 0 and b"</spectrumList>" not in pending[cut:known]:
            cut += len(_SPECTRUM_END)
            yield b"".join((memoryview(pending)[:cut], closing)), encoding
            pending = pending[: opening.end()] + pending[cut:]
        limits.SPECTRUM_BYTES.check(len(pending))
        pending, known = plain(pending + block, dropped)
    _check_end(pending[max(known - _END_BYTES, 0) : known], root)
    yield pending, encoding


def _blocks(path: Path) -> Iterator[bytes]:
    """Yield the text without gzip or a byte order mark, and with one byte for each ASCII letter."""
    blocks = _unpacked_blocks(path)
    first = next(blocks, b"")
    encoding = json.detect_encoding(first)
    blocks = chain([first], blocks)
    if encoding != "utf-8":
        blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding, "replace"))
    for block in blocks:
        if b"\0" in block:
            raise zero_filled()
        yield block


def _unpacked_blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        is_packed = file.peek(2).startswith(_GZIP_MAGIC)
        stream = igzip.open(file) if is_packed else file  # type: ignore[no-untyped-call]
        try:
            while block := stream.read(BLOCK_BYTES):
                limits.UNPACKED_BYTES.check(stream.tell())
                yield block
        except EOFError:
            raise cut_off() from None
        except (igzip.BadGzipFile, isal_zlib.error):  # type: ignore[misc]
            raise damaged("its gzip compression does not unpack") from None


def _find_root(text: bytes) -> tuple[int, bytes]:
    """Return the place and name of the root element."""
    prolog = _PROLOG.match(text)
    start = prolog.end() if prolog else 0
    rest = text[start : start + 100]
    if rest.upper().startswith(b"<!DOCTYPE HTML"):
        raise RefusedError("this is a web page, not mzML; download or export the run again")
    if rest.startswith(b"<!DOCTYPE"):
        raise RefusedError(
            "the file has a DOCTYPE declaration, which mzML never needs and which is unsafe to "
            "read; export the run again"
        )
    if tag := _START_TAG.match(rest):
        allowed = b"", *prefixes(text[start : start + _HEAD_BYTES])
        if any(tag[1].removeprefix(prefix) in (b"mzML", b"indexedmzML") for prefix in allowed):
            return start, tag[1]
        raise RefusedError(
            f"this is XML of another kind (<{tag[1].decode()}>), not mzML; "
            f"if it is a run, {MSCONVERT}"
        )
    if rest and not any(rest):
        raise zero_filled()
    if not rest or (rest.startswith(b"<") and len(text) < _END_BYTES) or rest.endswith(b"\0" * 32):
        raise cut_off()
    raise RefusedError(f"the content is not mzML, despite the name; if it is a run, {MSCONVERT}")


def _check_end(tail: bytes, root: bytes) -> None:
    if tail.endswith(b"\0"):
        raise zero_filled()
    if not re.search(rb"</%b\s*>" % re.escape(root), tail):
        raise cut_off()
