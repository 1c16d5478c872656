"""The columns of the worklists that MassHunter, Xcalibur, LabSolutions and their like write."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

from flavorwatch.method.levels import is_level
from flavorwatch.tables.table import Table

_METHOD = re.compile(r"(process(ing)?|da|quant)?method(name)?")
_ACQUISITION_METHOD = re.compile(r"(acq(uisition)?|inst(rument)?)method(file|name)?|methodfile")
_VOLUME = re.compile(r"inj(ection)?vol(ume)?([uμ]l)?")
_VIAL = re.compile(r"(vial|sample)?pos(ition)?|vial(no|number)?")
_OTHER_SETTINGS = re.compile(r"(data|method)?path|tray(name)?|rack|tuningfile")
# What LabSolutions numbers each batch's rows with, unless a person types an id.
_COUNTER = re.compile(r"(STD|UNK)-\d+")


def is_worklist(table: Table) -> bool:
    """Tell whether a table has a column that only an instrument's software writes."""
    return any(
        key == "datafile" or _VOLUME.fullmatch(key) or _ACQUISITION_METHOD.fullmatch(key)
        for key in map(_letters, table.columns)
    )


def is_of_injection(column: str) -> bool:
    """Tell whether a column says how a vial was run, and nothing of what it held."""
    kinds = _METHOD, _ACQUISITION_METHOD, _VOLUME, _VIAL, _OTHER_SETTINGS
    return is_level(column) or any(kind.fullmatch(_letters(column)) for kind in kinds)


def stated_methods(values: Mapping[str, str]) -> tuple[str | None, str | None]:
    """Return what a row gives as its method, and as its acquisition method."""
    method, acquisition = (
        next((text for column, text in values.items() if kind.fullmatch(_letters(column))), None)
        for kind in (_METHOD, _ACQUISITION_METHOD)
    )
    return method, acquisition


def typed_ids(
    table: Table, ids: Sequence[str], names: Sequence[str], roles: Sequence[str]
) -> list[str]:
    """Return a worklist's Sample IDs, but "" for those that its software filled in.

    Those are a count of the rows, the vials' places, or one default for all kinds of vial. Taken
    for ids, they would make replicates of different lots.
    """
    places = [table.texts(each) for each in table.columns if _VIAL.fullmatch(_letters(each))]
    count = tuple(str(number) for number in range(1, len(ids) + 1))
    if any(names) and tuple(ids) in (count, *places):
        return [""] * len(ids)
    roles_of = Counter(key for key, _ in set(zip(ids, roles, strict=True)))
    names_of = Counter(key for key, _ in set(zip(ids, names, strict=True)))
    defaults = {key for key in ids if roles_of[key] > 1 or (key == "1" and names_of[key] > 1)}
    return [
        "" if key in defaults or (name and _COUNTER.fullmatch(key)) else key
        for key, name in zip(ids, names, strict=True)
    ]


def in_folders(files: Sequence[str], folders: Sequence[str]) -> tuple[str, ...]:
    """Return file names with the folders that a worklist gives in another column."""
    return tuple(
        file and str(PureWindowsPath(folder, file))
        for file, folder in zip(files, folders, strict=True)
    )


def _letters(column: str) -> str:
    return re.sub(r"[\W_]", "", column).casefold()
