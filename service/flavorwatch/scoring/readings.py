"""A run's features as the numbers that a model takes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.scoring.inputs import Input, Quantity, header_input
from flavorwatch.scoring.prediction import Features
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.numbers import parse_number
from flavorwatch.tables.table import column_key

Item = TypeVar("Item")
_FROM_SHEET = {Quantity.BENCH, Quantity.AMOUNT, Quantity.UNSTATED}
_OFF_SCALE: dict[str, int] = {
    AmountFlag.SATURATED: 1,
    AmountFlag.ABOVE_CALIBRATION: 1,
    AmountFlag.BELOW_CALIBRATION: -1,
}
_header_input = lru_cache(maxsize=4096)(header_input)


@dataclass(frozen=True)
class Readings:
    """One value an input, NaN where unmeasured. `assumed` says what stood for unstated inputs.

    `off_scale` is +1 for a peak that was too large to measure, -1 for one too small, and else 0.
    `batch` is the sample's season or panel. `gain_fault` says why raw peak sizes are in doubt.
    """

    values: Floats
    assumed: str | None = None
    off_scale: Floats | None = None
    batch: str = ""
    gain_fault: str | None = None


def by_key(named: Sequence[tuple[str, Item]]) -> dict[str, Item]:
    """Index items so that `matching` finds them by their name, or else by a synonym."""
    return {compound_key(name): item for name, item in named} | dict(named)


def matching(wanted: Input, indexed: Mapping[str, Item]) -> Item | None:
    """Return the item that stands for an input."""
    return next((indexed[key] for key in wanted.keys if key in indexed), None)


def sheet_value(values: Mapping[str, str], header: str) -> str:
    """Return a run's cell of a sheet column, however that sheet spelt the header."""
    return next(
        (text for name, text in values.items() if column_key(name) == column_key(header)), ""
    )


def read_features(inputs: Sequence[Input], features: Features) -> Readings:
    """Return a run's value of each input. A ValueError says why one cannot be used."""
    compounds = by_key([(result.compound, result) for result in features.compounds])
    cells = [(_header_input(header), text) for header, text in features.bench.items()]
    bench = by_key([(column.name, (column.unit, text)) for column, text in cells])
    # One kind for the whole run, so that heights never fill in for a few missing amounts.
    calibrated = any(result.unit or result.amount is not None for result in features.compounds)
    unstated = Quantity.AMOUNT if calibrated else Quantity.HEIGHT
    values, off_scale, assumed = np.full(len(inputs), np.nan), np.zeros(len(inputs)), None
    for index, wanted in enumerate(inputs):
        if wanted.mz is not None:
            values[index] = _bin(features.fingerprint, wanted.mz)
        elif wanted.quantity is not Quantity.BENCH and (result := matching(wanted, compounds)):
            quantity = unstated if wanted.quantity is Quantity.UNSTATED else wanted.quantity
            if quantity is not wanted.quantity:
                assumed = f"amounts in {result.unit}" if result.unit else assumed or f"{quantity}s"
            values[index] = _of_compound(wanted, quantity, result, compounds)
            if result.flags:
                off_scale[index] = next(filter(None, map(_OFF_SCALE.get, result.flags)), 0)
        elif wanted.quantity in _FROM_SHEET and (cell := matching(wanted, bench)):
            values[index] = _of_sheet(wanted, *cell)
    return Readings(values, assumed, off_scale * np.isnan(values))


def _bin(fingerprint: Sequence[float], mz: int) -> float:
    if not fingerprint:
        return math.nan
    return fingerprint[mz] if mz < len(fingerprint) else 0.0


def _of_compound(
    wanted: Input,
    quantity: Quantity,
    result: CompoundResult,
    compounds: Mapping[str, CompoundResult],
) -> float:
    value = _size(result, quantity)
    if wanted.relative_to:
        standard = compounds.get(compound_key(wanted.relative_to))
        return value / (_size(standard, quantity) or math.nan) if standard else math.nan
    if quantity is not Quantity.AMOUNT or not value > 0:
        return value
    if wanted.unit and not result.unit:
        raise ValueError(
            f"{wanted.name} has no unit, and the model takes {wanted.unit}. State it in the method."
        )
    return value * wanted.factor_from(result.unit)


def _size(result: CompoundResult, quantity: Quantity) -> float:
    if result.status is CompoundStatus.NOT_DETECTED:
        return 0.0
    size: float | None = getattr(result, quantity)
    sound = result.status is CompoundStatus.FOUND and AmountFlag.SATURATED not in result.flags
    return size if sound and size is not None else math.nan


def _of_sheet(wanted: Input, unit: str | None, text: str) -> float:
    try:
        value = parse_number(text)
    except ValueError as error:
        raise ValueError(f"{wanted.name} on the sample sheet: {error}") from error
    return value if math.isnan(value) else value * wanted.factor_from(unit)
