"""A table that says which biochemical class each compound is in."""

from collections.abc import Sequence
from pathlib import Path

from flavorlab.data.dataset import class_labels
from flavorwatch.errors import UserError
from flavorwatch.scoring.inputs import header_input
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.reading import read_table
from flavorwatch.wording import listing

NO_CLASS = ("", "unknown")


def read_classes(path: Path | None, column: str | None, inputs: Sequence[str]) -> list[str]:
    """Return each input's class, or "" for none. Compounds match across their usual spellings."""
    if path is None:
        return [""] * len(inputs)
    table = read_table(path)
    key = table.find("compound", "metabolite", "name") or table.columns[0]
    others = [header for header in table.columns if header != key]
    column = column or table.find("class") or (others[0] if len(others) == 1 else None)
    if column is None:
        raise UserError(
            f"{table.source} has no column 'class'. Add one, or name it with --class-column. "
            f"It has {listing(table.columns, 12)}."
        )
    labels = class_labels(table.texts(column)).tolist()
    classes: dict[str, str] = {}
    for row, (name, label) in enumerate(zip(table.texts(key), labels, strict=True)):
        if not name or label.casefold() in NO_CLASS:
            continue
        if classes.setdefault(compound_key(name), label) != label:
            raise table.error(row, f"{name!r} is in another class above. Keep one of them.", key)
    keys = [(compound_key(name), compound_key(header_input(name).name)) for name in inputs]
    found = [classes.get(whole) or classes.get(unitless, "") for whole, unitless in keys]
    if not any(found):
        raise UserError(
            f"{table.source} gives no input a class. Its column {key!r} must hold the table's "
            f"column names, such as {inputs[0]!r}."
        )
    return found
