"""The amounts that a sheet's row says a calibrant or a QC holds."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.levels import calibrated, is_level, level_amounts
from flavorwatch.method.preparation import number_and_unit, preparation_of
from flavorwatch.tables.numbers import is_missing
from flavorwatch.tables.units import conversion_factor, split_unit


def known_amounts(method: Method, values: Mapping[str, str]) -> dict[str, float]:
    """Return the readable known amounts by compound, in the units of the run's results."""
    amounts = {}
    for compound, column in amount_columns(method, values):
        with suppress(ValueError):
            amounts[compound.name] = known_amount(method, compound, values, column)
    return amounts


def amount_columns(method: Method, values: Mapping[str, str]) -> Iterator[tuple[Compound, str]]:
    """Yield each compound that a row gives an amount of, with the column that gives it.

    A column that is named after the compound, with or without a unit, outranks the row's level.
    """
    given = set()
    for column, text in values.items():
        compound = method.find(column) or method.find(split_unit(column)[0])
        if compound and not is_missing(text):
            given.add(compound.name)
            yield compound, column
    if level := next(filter(is_level, values), None):
        amounts = level_amounts(method.levels, method.compounds, values[level])
        if amounts is not None:
            held = [each for each in method.compounds if each.name in amounts.keys() - given]
        else:
            # So that each curve says why it lacks this calibrant.
            held = [] if given else calibrated(method.compounds)
        yield from ((compound, level) for compound in held)


def known_amount(
    method: Method, compound: Compound, values: Mapping[str, str], column: str
) -> float:
    """Return one known amount, or raise a ValueError that says what is wrong with it."""
    if is_level(column):
        if (amounts := level_amounts(method.levels, method.compounds, values[column])) is None:
            raise ValueError(f"The method has no level {values[column]}. Add it under [levels].")
        return amounts[compound.name]
    amount, unit = number_and_unit(values[column], split_unit(column)[1])
    if amount < 0:
        raise ValueError(f"Its known amount, {values[column]}, is negative. Correct the sheet.")
    _, wanted = preparation_of(values).scale(method.unit_of(compound), method.nominal_mass_g)
    if unit is None or wanted is None:
        return amount
    if factor := conversion_factor(unit, wanted):
        return amount * factor
    raise ValueError(f"Its known amount is in {unit}, which cannot become {wanted}. Use one unit.")
