"""Laying one row's values over another's, however each spells its columns."""

from collections.abc import Iterable
from functools import lru_cache

from flavorwatch.method.preparation import preparation_field
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.units import conversion_factor, split_unit


def merge_values(layers: Iterable[dict[str, str]]) -> dict[str, str]:
    """Lay columns over one another, however each spells them. An empty value clears a column."""
    return {name: text for name, text in sorted(overlay(layers).items()) if text}


def overlay(layers: Iterable[dict[str, str]]) -> dict[str, str]:
    """Lay columns over one another as `merge_values` does, but keep the empty values."""
    merged: dict[str, str] = {}
    for layer in layers:
        replaced = {column_meaning(name)[0]: name for name in layer}
        merged = {
            name: text
            for name, text in merged.items()
            if name not in layer and not _same_column(name, replaced.get(column_meaning(name)[0]))
        } | layer
    return merged


@lru_cache(maxsize=4096)
def column_meaning(column: str) -> tuple[str, str | None]:
    """Return what a column gives, so that `Dil.` is `dilution`, and its unit."""
    name, unit = split_unit(column)
    return preparation_field(column) or compound_key(name), unit


def _same_column(column: str, namesake: str | None) -> bool:
    if namesake is None:
        return False
    unit, other = column_meaning(column)[1], column_meaning(namesake)[1]
    return unit is None or other is None or conversion_factor(unit, other) is not None
