"""Calibration levels: the amounts that a method gives for the names in a sheet's Level column."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from flavorwatch.method.compound import Compound, named
from flavorwatch.tables.settings import SettingError

# One amount for every calibrated compound, or amounts by compound.
Levels = dict[str, float | dict[str, float]]

_COLUMN = re.compile(r"((cal(ib(ration)?)?|qc)[\W_]*)?level[\W_]*(name|id|no|number)?\W*", re.I)


def is_level(column: str) -> bool:
    """Tell whether a sheet's column names a level."""
    return bool(_COLUMN.fullmatch(column))


def calibrated(compounds: Sequence[Compound]) -> list[Compound]:
    """Return the compounds that need a curve: those with a unit, and no other way to an amount."""
    standards = {each.internal_standard for each in compounds}
    return [c for c in compounds if c.unit and not c.response_factor and c.name not in standards]


def level_amounts(
    levels: Levels, compounds: Sequence[Compound], name: str
) -> Mapping[str, float] | None:
    """Return a level's amounts by compound, or None if there is no such level."""
    level = next((each for own, each in levels.items() if _key(own) == _key(name)), None)
    if isinstance(level, float):
        return {compound.name: level for compound in calibrated(compounds)}
    return level


def linked_levels(levels: object, compounds: Sequence[Compound]) -> Levels:
    """Return levels as they were typed with their compounds' exact names, or raise their fault."""
    if not isinstance(levels, dict):
        raise SettingError("levels is a section. Write [levels], and under it lines like L1 = 10.")
    linked: Levels = {}
    for name, level in levels.items():
        if _key(name) in map(_key, linked):
            raise SettingError(f"the level {name!r} is given twice. Keep one.", name)
        if not isinstance(level, dict):
            if not calibrated(compounds):
                raise SettingError("no compound has a unit for this amount. Add unit.", name)
            linked[name] = _amount(level, name)
        elif name.isdigit() and all(map(str.isdigit, level)):
            raise SettingError('a name with a point needs quotation marks, as in "0.5".', name)
        else:
            linked[name] = {named(c, compounds, name).name: _amount(level[c], name) for c in level}
    return linked


def _amount(given: object, name: str) -> float:
    if isinstance(given, int | float) and not isinstance(given, bool) and 0 <= given < math.inf:
        return float(given)
    raise SettingError(
        f"the level {name} cannot be {given!r:.40}. Write an amount, without its unit.", name
    )


def _key(name: str) -> str | float:
    """Return what `L1` and `l 1` share, or `0.50` and `0,5`."""
    with suppress(ValueError):
        return float(name.replace(",", "."))
    return re.sub(r"[\s_]", "", name).casefold()
