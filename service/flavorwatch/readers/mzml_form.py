"""A run's spectra are one form, filled in thousands of times. A shorter form halves the parsing.

The form is taken from one spectrum. Any spectrum that differs from it, other than in the blanks,
goes to pyopenms as it was written.
"""

import re
from itertools import count

import numpy as np

from flavorwatch.arrays import Bytes, Ints
from flavorwatch.jit import kernel

_LONGEST_FORM_BYTES = 2**13
_QUOTE, _BRACKET = b'"<'
_BLANK = re.compile(
    rb'( (?:index|id|defaultArrayLength|encodedLength)="|(?<!name="ms level") value="(?!"))[^"<]*'
    rb'|(<binary>)[^"<]*'
)
# The text of a run has no zero bytes, so they can stand round a blank's number.
_NUMBERED = re.compile(rb"\0(\d+)\0")
# What pyopenms assumes anyway, or what no reader here asks it for.
_IDLE_TERMS = {
    "centroid spectrum": 1000127,
    "profile spectrum": 1000128,
    "positive scan": 1000130,
    "total ion current": 1000285,
    "mass spectrum": 1000294,
    "base peak m/z": 1000504,
    "base peak intensity": 1000505,
    "filter string": 1000512,
    "highest observed m/z": 1000527,
    "lowest observed m/z": 1000528,
    "MS1 spectrum": 1000579,
    "preset scan configuration": 1000616,
    "no combination": 1000795,
    "spectrum title": 1000796,
}
_IDLE = re.compile(
    rb"""(?x) (?<=>) \s+ (?=<) | </?scanList\b [^<>]* >
    | <cvParam\s [^<>]* "MS:(?:%b)" [^<>]* />
    | <cvParam\s [^<>]* "MS:1000511" [^<>]* \svalue="1" [^<>]* />
    | \s (?:index|encodedLength|cvRef|unitCvRef)="[^"]*" | \s value="" """
    % b"|".join(b"%d" % number for number in _IDLE_TERMS.values())
)
_ARRAY_TERMS = re.compile(rb"(?<=<binaryDataArray>)(?:<cvParam [^<>\0]*/>){2,}(?=<binary>)")
_RUN, _END = re.compile(rb"<run\s"), b"</spectrum>"


def shortened(document: bytes) -> bytes:
    """Return a document that gives the same spectra, without its index and its idle words."""
    start = max(document.rfind(b"<spectrum ", 0, len(document) // 2), 0)
    end, run = document.find(_END, start), _RUN.search(document, 0, start)
    if not run or end < 0:
        return document
    form = _with_blanks(document[start:end] + _END)
    if len(form) > _LONGEST_FORM_BYTES or b"'" in form:
        return document
    short, groups = _with_groups(_IDLE.sub(b"", form))
    if len(short) >= len(form):
        return document
    index_start = document.find(b"<indexList ", document.rfind(b"</mzML>"))
    stop, ending = (index_start, b"</indexedmzML>") if index_start > end else (len(document), b"")
    text = np.frombuffer(document, np.uint8)[run.start() : stop]
    return b"".join((document[: run.start()], groups, _rewritten(text, form, short).data, ending))


def _with_blanks(spectrum: bytes) -> bytes:
    numbers = count()
    return _BLANK.sub(lambda blank: b"%b\0%d\0" % (blank[1] or blank[2], next(numbers)), spectrum)


def _with_groups(form: bytes) -> tuple[bytes, bytes]:
    """Return a form whose arrays are described in the header, and the text for the header."""
    groups = b""
    for number, terms in enumerate(_ARRAY_TERMS.findall(form)):
        name = b"flavorwatch%d" % number
        form = form.replace(terms, b'<referenceableParamGroupRef ref="%b"/>' % name)
        groups += b'<referenceableParamGroup id="%b">%b</referenceableParamGroup>' % (name, terms)
    return form, b'<referenceableParamGroupList count="0">%b</referenceableParamGroupList>' % groups


def _rewritten(text: Bytes, form: bytes, short: bytes) -> Bytes:
    olds, (*parts, last) = _NUMBERED.split(form)[::2], _NUMBERED.split(short)
    kept = dict(zip(map(int, parts[1::2]), parts[::2], strict=True)) | {len(olds) - 1: last}
    pieces = [piece for number, old in enumerate(olds) for piece in (old, kept.get(number, b""))]
    ends = np.cumsum([0, *map(len, pieces)])
    return _refilled(text, np.frombuffer(b"".join(pieces), np.uint8), ends)


@kernel
def _refilled(text: Bytes, pieces: Bytes, ends: Ints) -> Bytes:
    """Copy text, with each whole form replaced by the short one.

    `pieces` has, in turn, the words before a blank and those of the short form. A blank that the
    short form has no words for is left out.
    """
    out = np.empty(text.size + pieces.size, np.uint8)
    read = written = 0
    while read < text.size:
        i, o = read, written
        for k in range(0, ends.size - 1, 2):
            old, new = pieces[ends[k] : ends[k + 1]], pieces[ends[k + 1] : ends[k + 2]]
            if not _starts(text[i:], old):
                out[written] = text[read]
                i, o = read + 1, written + 1
                break
            i, o = i + old.size, o + _copied(new, out[o:])
            if k + 3 < ends.size:
                blank = _blank(text[i:])
                i, o = i + blank.size, o + (_copied(blank, out[o:]) if new.size else 0)
        read, written = i, o
        # No form starts before the next tag.
        between = _blank(text[read:])
        read, written = read + between.size, written + _copied(between, out[written:])
    return out[:written]


@kernel
def _starts(text: Bytes, words: Bytes) -> bool:
    if text.size < words.size or text[0] != words[0]:
        return False
    # With no early exit, the comparison takes many bytes at a time.
    differences = np.uint8(0)
    for i in range(words.size):
        differences = np.uint8(differences | text[i] ^ words[i])
    return not differences


@kernel
def _blank(text: Bytes) -> Bytes:
    for i in range(text.size):
        if text[i] == _QUOTE or text[i] == _BRACKET:
            return text[:i]
    return text


@kernel
def _copied(source: Bytes, target: Bytes) -> int:
    for i in range(source.size):
        target[i] = source[i]
    return source.size
