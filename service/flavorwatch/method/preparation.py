"""How a sample was prepared, and so what an amount in the vial is in the sample."""

import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from flavorwatch.tables.numbers import is_missing, parse_number
from flavorwatch.tables.table import column_key
from flavorwatch.tables.units import conversion_factor, is_unit, split_ratio, split_unit

# A bare "weight" or "volume" is as likely the fruit's or the juice's, so it stays a bench value.
_COLUMNS = {
    **dict.fromkeys(["df", "multiplier", "folddilution"], "dilution"),
    "samplemass": "mass_g",
    "sampleweight": "mass_g",
    "extractvolume": "volume_ml",
    "finalvolume": "volume_ml",
}
_UNITS = {"mass_g": "g", "volume_ml": "mL"}
_DILUTION = re.compile(r"(sample|total|final)?dil(n|ut|ution)?(f|fac|fact|factor|fold|x)?")
_WITH_UNIT = re.compile(r"([\d.,]+)\s*([^\d\s.,].*)")


@dataclass(frozen=True, slots=True)
class Preparation:
    """The mass taken, the volume of its extract, and the factor by which that was diluted."""

    dilution: float = 1.0
    mass_g: float | None = None
    volume_ml: float | None = None

    def scale(self, unit: str | None, nominal_mass_g: float | None) -> tuple[float, str | None]:
        """Return what multiplies a vial's amount in `unit`, and the unit of the product.

        Raise a ValueError if the mass cannot be used, since ignoring it gives a wrong amount.
        """
        if self.mass_g is None:
            return self.dilution, unit
        if nominal_mass_g:
            return self.dilution * nominal_mass_g / self.mass_g, unit
        if unit is None:
            raise ValueError("A sample mass needs the compound's unit. Add unit to the method.")
        above, below = split_ratio(unit)
        if not below and any(conversion_factor(above, base) for base in ("g", "mol")):
            return self.dilution / self.mass_g, f"{above}/g"
        if not (per_ml := conversion_factor("mL", below)):
            raise ValueError(
                f"An amount in {unit} cannot be corrected for sample mass. "
                "Add nominal_mass_g, the mass for which the calibration holds, to the method."
            )
        if self.volume_ml is None:
            raise ValueError(
                f"An amount in {unit} needs a volume to become one per gram. "
                "Add the column 'extract volume (mL)' to the sheet."
            )
        return self.dilution * self.volume_ml * per_ml / self.mass_g, f"{above}/g"


def preparation_of(values: Mapping[str, str]) -> Preparation:
    """Return what a sheet's row says of its preparation. A wrong value raises a ValueError."""
    stated: dict[str, float] = {}
    # ChemStation writes both a multiplier and a dilution, and leaves the unused one at 1.
    has_both = "multiplier" in map(str.casefold, values)
    for column, text in values.items():
        field, unit = _meaning(column)
        if field and not is_missing(text):
            number = _quantity(column, text, field, unit)
            if has_both and (field, number) == ("dilution", 1):
                continue
            if not math.isclose(stated.setdefault(field, number), number):
                raise ValueError(f"{column} disagrees with another column. Keep one of them.")
    return Preparation(**stated)


def is_preparation(column: str) -> bool:
    """Tell whether a sheet's column gives a dilution, a sample mass or an extract's volume."""
    return preparation_field(column) is not None


def preparation_field(column: str) -> str | None:
    """Return the field of `Preparation` that a sheet's column gives, if any."""
    return _meaning(column)[0]


def number_and_unit(text: str, unit: str | None) -> tuple[float, str | None]:
    """Return a cell's number with its own unit, as in `25 mg`, or else with its column's."""
    if (match := _WITH_UNIT.fullmatch(text)) and is_unit(match[2]):
        return parse_number(match[1]), match[2]
    return parse_number(text), unit


@lru_cache(maxsize=4096)
def _meaning(column: str) -> tuple[str | None, str | None]:
    name, unit = split_unit(column)
    key = column_key(re.sub(r"\(.*\)|\[.*\]|\.", "", name))
    # Taken for a bench value, a misspelt dilution would leave every amount too low.
    misspelt = difflib.get_close_matches(key, ("dilution", "dilutionfactor"), cutoff=0.87)
    if misspelt or _DILUTION.fullmatch(key):
        return "dilution", None
    return _COLUMNS.get(key), unit


def _quantity(column: str, text: str, field: str, unit: str | None) -> float:
    if field == "dilution":
        if re.search("[:/+]", text.lower().replace("e+", "e")):
            raise ValueError(f"{text!r} is read differently between labs. Write 10 for tenfold.")
        number = parse_number(text.strip("xX× "))
    else:
        number, unit = number_and_unit(text, unit)
        if not (factor := conversion_factor(unit or "", _UNITS[field])):
            example = f"{split_unit(column)[0]} ({_UNITS[field]})"
            raise ValueError(f"{text!r} needs its unit. Name the column as in {example!r}.")
        number *= factor
    if not 1e-12 < number < 1e12:
        raise ValueError(f"{column} cannot be {text}. Write a number above 0, or leave it empty.")
    return number
