"""A table's cells as text, and its columns as numbers on request."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.tables.numbers import (
    Notation,
    is_code,
    is_missing,
    looks_numeric,
    notation_of,
    parse_number,
)
from flavorwatch.tables.text import suggestion

ROW_NAMES = "row name"
_LEADING_ZERO = re.compile(r"\n0\d+\n")
_ESCAPED_FORMULA = re.compile(r"^'(?=[=+\-@])")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]")


def column_key(name: str) -> str:
    """Return what `Sample ID`, `sample_id` and `SAMPLE-ID` share."""
    return re.sub(
        r"[\s_]+|(?<=\w)[-.](?=[^\W\d])", "", unicodedata.normalize("NFKC", name)
    ).casefold()


def clean_text(cell: str) -> str:
    """Return a cell without padding, invisible characters or the CSV writer's formula guard."""
    if cell.isascii() and cell.isprintable() and "'" not in cell:
        return cell.strip()
    cell = unicodedata.normalize("NFC", _CONTROLS.sub("", cell)).replace("\xa0", " ")
    return _ESCAPED_FORMULA.sub("", cell.strip())


@dataclass(frozen=True)
class Table:
    """Named columns. `cells[j][i]` is column `j` of the row on line `lines[i]` of `source`.

    `decimal_comma` says that the file as a whole writes 12,5 for twelve and a half.
    Every method finds its column across letter case, spaces and underscores.
    """

    source: str
    columns: tuple[str, ...]
    cells: tuple[Sequence[str], ...] = field(repr=False)
    lines: tuple[int, ...] = field(repr=False)
    header_line: int = 1
    decimal_comma: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, *names: str) -> str | None:
        """Return the header of the first of these columns that the table has."""
        for name in names:
            if name in self._cells:
                return name
            if header := self._headers.get(column_key(name)):
                return header
        return None

    def column(self, name: str) -> str:
        """Return the header of a column that must be there."""
        if header := self.find(name):
            return header
        raise UserError(f"{self.source} has no column {name!r}. {suggestion(name, self.columns)}")

    def texts(self, column: str) -> tuple[str, ...]:
        """Return a column as typed, so that 007 stays 007. An empty cell is ""."""
        return tuple(map(clean_text, self._cells[self.column(column)]))

    def numbers(self, column: str) -> Floats:
        """Return a column with NaN where missing. Any other non-number is an error."""
        column = self.column(column)
        if (plain := self._plain_numbers(column)) is not None:
            return plain.copy()
        texts, notation = self.texts(column), self.notation(column)
        values = {}
        for text in dict.fromkeys(texts):
            try:
                values[text] = parse_number(text, notation)
            except ValueError as error:
                raise self.error(texts.index(text), str(error), column) from error
        return np.array([values[text] for text in texts], dtype=np.float64)

    def is_numeric(self, column: str) -> bool:
        """Tell whether a column is meant as numbers.

        A few stray words do not make it text: `numbers` then names them, where calling the column
        text would drop a measurement in silence. Codes such as 007 and empty columns are text.
        """
        column = self.column(column)
        if column == ROW_NAMES:
            return False
        if (plain := self._plain_numbers(column)) is not None:
            coded = _LEADING_ZERO.search("\n".join(("", *self._cells[column], "")))
            return not coded and not np.isnan(plain).all()
        counts = Counter(text for text in self.texts(column) if not is_missing(text))
        words = sum(count for text, count in counts.items() if not looks_numeric(text))
        allowed = max(counts.total() // 10, 1 if counts.total() > 2 else 0)
        return bool(counts) and words <= allowed and not any(map(is_code, counts))

    def notation(self, column: str) -> Notation:
        """Return how a column writes its numbers. Where it gives no sign, the file decides."""
        own = notation_of(set(self.texts(column)))
        if self.decimal_comma and not own.decimal:
            return Notation(frozenset(","), own.thousands)
        return own

    def error(self, row: int, message: str, column: str | None = None) -> UserError:
        """Return an error that names a row's line in the file."""
        place = f", column {column!r}" if column else ""
        return UserError(f"{self.source}, line {self.lines[row]}{place}: {message}")

    @cached_property
    def _cells(self) -> dict[str, Sequence[str]]:
        return dict(zip(self.columns, self.cells, strict=True))

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {column_key(header): header for header in self.columns}

    @cached_property
    def _converted(self) -> dict[str, Floats | None]:
        return {}

    def _plain_numbers(self, column: str) -> Floats | None:
        if column not in self._converted:
            self._converted[column] = _convert_at_once(self._cells[column], self.decimal_comma)
        return self._converted[column]


def _convert_at_once(cells: Sequence[str], decimal_comma: bool) -> Floats | None:
    """Convert the usual column, of nothing but plain numbers and gaps, without a look at each."""
    joined = "\t".join(cells)
    # Of what `float` accepts, this leaves out 1_000, inf and digits of other scripts.
    if joined.encode().translate(None, b"0123456789eE+-\t NA" + (b"," if decimal_comma else b".")):
        return None
    if decimal_comma:
        cells = [cell.replace(",", ".") for cell in cells]
    if "" in cells or "NA" in joined:
        cells = ["nan" if cell in ("", "NA") else cell for cell in cells]
    with suppress(ValueError):
        values = np.fromiter(map(float, cells), np.float64, len(cells))
        return None if np.isinf(values).any() else values
    return None
