"""Specifications from a spreadsheet, laid into a method file."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from flavorwatch.errors import UserError
from flavorwatch.method.compound import named
from flavorwatch.method.definition import Compound, Method, Specification
from flavorwatch.method.derived import Derived
from flavorwatch.method.loading import parse_method
from flavorwatch.method.specification import name_key
from flavorwatch.tables.numbers import is_missing
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.settings import MAX_FILE_MB, SettingError
from flavorwatch.tables.table import ROW_NAMES, Table, column_key
from flavorwatch.tables.text import decode, read_bytes, suggestion
from flavorwatch.tables.units import split_unit

_HEADERS = {
    "product": ("product", "product name"),
    "customer": ("customer", "customer name", "client"),
    "compound": ("compound", "analyte", "constituent", "component", "parameter"),
    "quantity": ("quantity",),
    "target": ("target",),
    "model": ("model",),
    "min": ("min", "min.", "minimum", "lower", "lower limit", "LSL"),
    "max": ("max", "max.", "maximum", "upper", "upper limit", "USL"),
    "unit": ("unit", "units"),
    "labels": ("labels",),
    "pass_probability": ("pass_probability",),
}
_KEYS = {column_key(header): key for key, headers in _HEADERS.items() for header in headers}
_NUMBERS = ("min", "max", "pass_probability")
_REMARKS = {"note", "notes", "comment", "comments", "remark", "remarks", "source", "reference"}
_QUANTITIES = {
    **{column_key(each): each for each in ("amount", "height", "area", "odor_activity")},
    **dict.fromkeys(("areapercent", "area%", "%area"), "area_percent"),
}


@dataclass(frozen=True)
class Imported:
    """A method file's new text. Of the specifications that it had, some are `kept` and some not."""

    text: str
    added: list[Specification]
    kept: list[Specification]
    replaced: list[Specification]


def import_specifications(method_file: Path, table_file: Path, *, replace: bool) -> Imported:
    """Add a table's rows to a method. Each takes the place of any limits on the same thing.

    With `replace`, no other specification stays either.
    """
    text = decode(read_bytes(method_file, MAX_FILE_MB), str(method_file), "Save it as UTF-8.")
    method = parse_method(text, str(method_file))
    added = read_specifications(table_file, method)
    subjects = set(map(_subject, added))
    stays = [not replace and _subject(each) not in subjects for each in method.specifications]
    document, tables = (
        tomlkit.parse("\n".join(text.splitlines()).replace("\xa0", " ")),
        tomlkit.aot(),
    )
    for old, is_kept in zip(document.pop("specification", ()), stays, strict=True):
        if is_kept:
            tables.append(dict(old) if isinstance(old, tomlkit.items.InlineTable) else old)
    for each in added:
        tables.append(each.model_dump(mode="json", exclude_defaults=True))
    written = f"{tomlkit.dumps(document).rstrip()}\n\n{tomlkit.dumps({'specification': tables})}"
    parse_method(written, "the new method")
    pairs = list(zip(method.specifications, stays, strict=True))
    return Imported(written, added, [s for s, on in pairs if on], [s for s, on in pairs if not on])


def read_specifications(path: Path, method: Method) -> list[Specification]:
    """Read a table with a row for each limit, or reject it whole with the line and the remedy."""
    table = read_table(path, keys=(*_HEADERS["compound"], "target"), percents=False)
    columns = _columns(table)
    for column in columns.values():
        for row, text in enumerate(table.texts(column)):
            # Elsewhere these mean "no value", which here would drop a limit in silence.
            if text.casefold() in ("#n/a", "nan"):
                raise table.error(row, f"{text} is a formula's error. Mend or delete it.", column)
    cells: dict[str, list[Any]] = {
        key: [None if math.isnan(each) else each for each in table.numbers(column).tolist()]
        if key in _NUMBERS
        else [None if is_missing(each) else each for each in table.texts(column)]
        for key, column in columns.items()
    }
    units = {split_unit(columns[key])[1] for key in ("min", "max") if key in columns} - {None}
    found: dict[tuple[object, ...], tuple[int, Specification]] = {}
    for row in range(len(table)):
        stated = {key: cells[key][row] for key in cells if cells[key][row] is not None}
        try:
            specification = _specification(stated, units, method)
        except ValidationError as error:
            fault = error.errors()[0]
            words = fault.get("ctx", {}).get("error") or f"{fault['loc'][0]}: {fault['msg']}."
            raise table.error(row, str(words)) from error
        except SettingError as error:
            raise table.error(row, str(error)) from error
        first, same = found.setdefault(_subject(specification), (row, specification))
        if same != specification:
            raise table.error(
                row, f"line {table.lines[first]} has other limits on the same thing. Keep one."
            )
    return [specification for _, specification in found.values()]


def _columns(table: Table) -> dict[str, str]:
    """Return the header of each key. One that is not known may be a misspelt limit."""
    place, columns = f"{table.source}, line {table.header_line}", dict[str, str]()
    for header in table.columns:
        key = _KEYS.get(column_key(split_unit(header)[0]))
        if key and columns.setdefault(key, header) != header:
            raise UserError(f"{place}: {columns[key]!r} and {header!r} are both {key}. Keep one.")
        if not key and header != ROW_NAMES and column_key(header) not in _REMARKS:
            raise UserError(
                f"{place}: the column {header!r} is not known. {suggestion(header, _HEADERS)} "
                "Name it notes if it sets nothing."
            )
    return columns


def _specification(stated: dict[str, Any], units: set[str | None], method: Method) -> Specification:
    if "compound" in stated:
        known: list[Compound | Derived] = [*method.compounds, *method.derived]
        stated["compound"] = named(stated["compound"], known).name
    # Certificates print these names, so a table's slip of case must not respell them.
    for key, names in ("product", method.all_products), ("customer", method.all_customers):
        if key in stated:
            stated[key] = {name_key(each): each for each in names}.get(
                name_key(stated[key]), stated[key]
            )
    if "labels" in stated:
        stated["labels"] = stated["labels"].split(";")
    if "quantity" in stated:
        stated["quantity"] = _QUANTITIES.get(column_key(stated["quantity"]), stated["quantity"])
    given = {*filter(None, (*units, stated.pop("unit", None)))}
    if len(given) > 1:
        raise SettingError(f"it has two units, {' and '.join(sorted(given))}. Give one.")
    for unit in given:
        quantity = stated.get("quantity")
        if unit == "%" and not quantity:
            raise SettingError("% may be an area percent or an amount. Add a column quantity.")
        is_area = _QUANTITIES.get(column_key(unit)) == "area_percent"
        if (is_area and not quantity) or (quantity == "area_percent" and (is_area or unit == "%")):
            stated["quantity"] = "area_percent"
        else:
            stated["unit"] = unit
    return Specification.model_validate(stated)


def _subject(each: Specification) -> tuple[object, ...]:
    names = (name_key(name or "") for name in (each.product, each.customer))
    return *names, each.compound, each.quantity, each.unnamed, each.target, each.model
