"""Rows for the terminal."""

import io
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TextIO

from flavorwatch.wording import printable

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Nothing is cut or wrapped, so the output can be searched."""
    values = list(rows)
    cells = [list(header), *([_text(value) for value in row] for row in values)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row[i], int | float) for row in values) for i in range(len(header))]
    cells.insert(1, ["-" * min(width, 40) for width in widths])
    for row in cells:
        padded = (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        )
        print("  ".join(padded).rstrip())


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.5g}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case list():
            return ", ".join(map(_text, value))
        case dict():
            return "{" + ", ".join(f"{key}: {_text(each)}" for key, each in value.items()) + "}"
    return printable(str(value))


class _Guarded(io.TextIOWrapper):
    def write(self, text: str, /) -> int:
        super().write(_CONTROLS.sub(lambda control: printable(control[0]), text))
        return len(text)


def guard_terminal() -> None:
    """Spell out control characters in all messages, and in all output that goes to a terminal.

    A file's name can hold codes that would rewrite the screen. Piped rows stay exact.
    """
    if sys.stderr:
        sys.stderr = _guarded(sys.stderr)
    if sys.stdout and sys.stdout.isatty():
        sys.stdout = _guarded(sys.stdout)


def _guarded(stream: TextIO) -> TextIO:
    return _Guarded(stream.buffer, stream.encoding, "backslashreplace", line_buffering=True)
