"""A table's columns as the numbers that a model takes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.scoring.inputs import Input, Quantity, header_input
from flavorwatch.tables.table import Table
from flavorwatch.wording import listing

_ANY_KIND = (Quantity.UNSTATED, Quantity.BENCH)


class Columns(Protocol):
    """A data frame or a mapping: it gives each column's values by its name."""

    def __getitem__(self, name: str, /) -> Iterable[Any]: ...


def table_of(columns: Any) -> Table:
    """Return `Columns` as a table whose lines count from 1. None and NaN are empty cells."""
    names = list(columns if isinstance(columns, Mapping) else columns.columns)
    cells = tuple([_cell(value) for value in columns[name]] for name in names)
    if len(set(map(len, cells))) != 1:
        raise UserError("The table needs columns of one length. Give each a value for each sample.")
    return Table("the table", tuple(map(str, names)), cells, tuple(range(1, len(cells[0]) + 1)))


def _cell(value: object) -> str:
    text = str(value)
    return "" if text in ("None", "nan", "<NA>") else text


@dataclass(frozen=True)
class TableReadings:
    """`rows` has a column for each input, and `headers` the table's column for it, if any."""

    rows: Floats
    headers: tuple[str | None, ...]


def read_columns(inputs: Sequence[Input], table: Table, unit: str | None) -> TableReadings:
    """Match columns to inputs by name or synonym. `unit` goes for amounts that state none."""
    stated = {header: header_input(header) for header in table.columns}
    by_key = defaultdict(list)
    for name, column in stated.items():
        for key in {name, *column.keys}:
            by_key[key].append(name)

    def column_of(wanted: Input) -> str | None:
        named: list[str] = next((by_key[key] for key in wanted.keys if key in by_key), [])
        fitting = [header for header in named if _fits(wanted, stated[header].quantity)]
        if len(fitting) > 1 or (named and not fitting):
            raise UserError(
                f"{table.source} has {listing(map(repr, named))} for {wanted.name}, and the model "
                f"takes one column, as {wanted.kind}. Delete or rename the others."
            )
        return fitting[0] if fitting else None

    headers = tuple(map(column_of, inputs))
    if not any(headers):
        raise UserError(
            f"{table.source} has none of the model's inputs: {listing(e.name for e in inputs)}. "
            "Give each sample a row, and name the columns after the compounds."
        )
    rows = np.full((len(table), len(inputs)), np.nan)
    for index, (wanted, header) in enumerate(zip(inputs, headers, strict=True)):
        if header:
            given = stated[header].unit or (unit if wanted.quantity is Quantity.AMOUNT else None)
            try:
                rows[:, index] = table.numbers(header) * wanted.factor_from(given)
            except ValueError as error:
                raise UserError(f"{table.source}: {error}") from error
        if header and wanted.relative_to:
            standard = column_of(wanted.model_copy(update={"name": wanted.relative_to}))
            sizes = table.numbers(standard or wanted.relative_to)
            rows[:, index] /= np.where(sizes > 0, sizes, np.nan)
    return TableReadings(rows, headers)


def _fits(wanted: Input, quantity: Quantity) -> bool:
    return wanted.quantity in _ANY_KIND or quantity in (Quantity.UNSTATED, wanted.quantity)
