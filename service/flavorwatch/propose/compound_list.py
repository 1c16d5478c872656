"""A chemist's list of compounds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.libraries.indices import INDEX_COLUMNS, NAME_COLUMNS
from flavorwatch.method.results import Alkane
from flavorwatch.method.retention_index import retention_time
from flavorwatch.propose.references import MASSES
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.table import Table

_TIME_HEADER = re.compile(
    r"(?:rt|ret(?:ention)?[\W_]*time|time)[\W_]*(?:(s|sec|seconds)|(min|mins|minutes))?\W*", re.I
)
_QUANTIFIER_COLUMNS = ("quantifier_mz", "quantifier", "quant ion", "target ion", "m/z", "mz")
_QUALIFIER_COLUMNS = ("qualifier_mz", "qualifiers", "qualifier", "qualifier ions")
_TEXT_COLUMNS = {
    "cas": ("cas", "cas number", "cas no", "cas#"),
    "internal_standard": ("internal_standard", "istd"),
    "unit": ("unit", "units"),
}


@dataclass(frozen=True)
class Listed:
    """A row of the list. `ions_mz` has the quantifier first, and `settings` go into the method."""

    name: str
    rt_s: float | None
    retention_index: float | None
    ions_mz: tuple[float, ...]
    settings: dict[str, str]


def read_compound_list(
    path: Path, span_s: tuple[float, float], ladder: Sequence[Alkane]
) -> list[Listed]:
    """Read the list. `span_s`, which the runs cover, settles the unit of times that state none."""
    table = read_table(path, keys=NAME_COLUMNS)
    names = table.texts(table.find(*NAME_COLUMNS) or "compound")
    times_s, indices = _times_s(table, span_s), _numbers(table, INDEX_COLUMNS)
    quantifiers = _numbers(table, _QUANTIFIER_COLUMNS)
    qualifiers = _texts(table, _QUALIFIER_COLUMNS)
    texts = {key: _texts(table, columns) for key, columns in _TEXT_COLUMNS.items()}
    listed: dict[str, Listed] = {}
    for row, name in enumerate(names):
        if not name or compound_key(name) in listed:
            raise table.error(row, "each row needs a compound name of its own.")
        index, quantifier = indices[row], quantifiers[row]
        ions_mz = (
            (quantifier, *map(float, re.findall(r"\d+(?:\.\d+)?", qualifiers[row])))
            if quantifier
            else ()
        )
        if not all(1 <= mz < MASSES - 1 for mz in ions_mz):
            raise table.error(row, f"an m/z is not within 1 to {MASSES - 2}. Part ions by spaces.")
        rt_s = times_s[row] or (index and retention_time(index, ladder))
        settings = {key: column[row] for key, column in texts.items() if column[row]}
        listed[compound_key(name)] = Listed(name, rt_s, index, ions_mz, settings)
    return list(listed.values())


def _times_s(table: Table, span_s: tuple[float, float]) -> list[float | None]:
    header = next(filter(None, map(_TIME_HEADER.fullmatch, table.columns)), None)
    if header is None:
        return [None] * len(table)
    times = table.numbers(header[0])
    scales = [1] if header[1] else [60] if header[2] else _fitting_scales(times, span_s)
    if len(scales) != 1:
        raise UserError(
            f"{table.source}: {header[0]!r} could be in seconds or minutes. "
            "Name the column rt_s or rt_min."
        )
    return [time * scales[0] if time > 0 else None for time in times.tolist()]


def _fitting_scales(times: Floats, span_s: tuple[float, float]) -> list[int]:
    given = times[times > 0]
    inside = {s: int(np.sum((span_s[0] <= s * given) & (s * given <= span_s[1]))) for s in (1, 60)}
    return [s for s in inside if inside[s] == max(inside.values())] if given.size else [1]


def _numbers(table: Table, columns: Sequence[str]) -> list[float | None]:
    column = table.find(*columns)
    values = table.numbers(column).tolist() if column else [0] * len(table)
    return [value if value > 0 else None for value in values]


def _texts(table: Table, columns: Sequence[str]) -> Sequence[str]:
    column = table.find(*columns)
    return table.texts(column) if column else [""] * len(table)
