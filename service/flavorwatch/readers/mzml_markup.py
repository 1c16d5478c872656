"""XML has many ways to say one thing. The guards round pyopenms need know only the plainest."""

import re
from collections.abc import Iterable

_PREFIX = re.compile(rb"""xmlns:([\w.-]+)\s*=\s*["']http://psi\.hupo\.org/ms/mzml["']""")
_ASIDE = re.compile(
    rb"<(?:!--.*?(?:-->|(\Z))|\?.*?(?:\?>|(\Z))|!\[CDATA\[(.*?)(?:]]>|(\Z)))", re.DOTALL
)
_CHARACTER = re.compile(rb"&#(?:0*(\d{1,3})|x0*([0-9a-fA-F]{1,2}));")
_BASE64 = re.compile(r"[A-Za-z0-9+/= \t\r\n]")


def prefixes(head: bytes) -> set[bytes]:
    """Return the prefixes that a file gives to mzML's namespace, each with its colon."""
    return {prefix + b":" for prefix in _PREFIX.findall(head)}


def plain(text: bytes, dropped: Iterable[bytes]) -> tuple[bytes, int]:
    """Return text without comments, some prefixes and needless escapes, and how far that reaches.

    The text may stop anywhere. A comment that has not ended is left, for when more has come.
    """
    unfinished = b""

    def without_aside(aside: re.Match[bytes]) -> bytes:
        nonlocal unfinished
        if b"" in aside.group(1, 2, 4):
            unfinished = aside[0]
            return b""
        return (aside[3] or b"").replace(b"&", b"&amp;").replace(b"<", b"&lt;")

    if _holds(text, b"<!", b"!") or _holds(text, b"<?", b"?"):
        text = _ASIDE.sub(without_aside, text)
    for prefix in dropped:
        text = text.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
    if _holds(text, b"&#", b"&"):
        text = _CHARACTER.sub(_as_itself, text)
    return text + unfinished, len(text)


def _holds(text: bytes, pair: bytes, rare: bytes) -> bool:
    """Look for two bytes by the rarer one, which is many times as fast."""
    first = text.find(rare)
    return first >= 0 and text.find(pair, max(first - 1, 0), text.rfind(rare) + 2) >= 0


def _as_itself(escape: re.Match[bytes]) -> bytes:
    character = chr(int(escape[1]) if escape[1] else int(escape[2], 16))
    return character.encode() if _BASE64.match(character) else escape[0]
