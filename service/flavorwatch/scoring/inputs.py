"""What a model's inputs are, and how a column's header names one."""

import re
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from flavorwatch.tables.names import compound_key
from flavorwatch.tables.units import conversion_factor, split_unit

_SIGNAL_HEADER = re.compile(
    r"(.+?)[\s_(\[]+(?:peak[ _])?(height|area)[ _]?(%|percent)?[)\]]?", re.I
)


class Part(BaseModel):
    """A part of a manifest."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Quantity(StrEnum):
    """What kind of number an input is. A plain table may leave it `UNSTATED`."""

    AMOUNT = "amount"
    HEIGHT = "height"
    AREA = "area"
    AREA_PERCENT = "area_percent"
    BENCH = "bench"
    FINGERPRINT = "fingerprint"
    UNSTATED = "unstated"


class Input(Part):
    """One number that a model takes.

    A height or an area is divided by that of the compound `relative_to`, if there is one.
    `mz` is the nominal mass of a fingerprint's bin.
    """

    name: str
    quantity: Quantity = Quantity.UNSTATED
    unit: str | None = None
    aliases: tuple[str, ...] = ()
    relative_to: str | None = None
    mz: int | None = None

    @property
    def keys(self) -> tuple[str, ...]:
        """What a compound or a column may be called: the name itself, then its `compound_key`s."""
        return (self.name, *map(compound_key, (self.name, *self.aliases)))

    @property
    def kind(self) -> str:
        """The quantity in words: `amount in ng/g`, `height over nonyl acetate`."""
        over = f" over {self.relative_to}" if self.relative_to else ""
        return f"{self.quantity}{over}" + (f" in {self.unit}" if self.unit else "")

    @property
    def is_raw(self) -> bool:
        """Whether it is a peak's size with no internal standard, which follows the injection."""
        return self.quantity in (Quantity.HEIGHT, Quantity.AREA) and not self.relative_to

    def factor_from(self, unit: str | None) -> float:
        """Return what turns a value into this input's unit, taking no unit for the same unit."""
        if unit is None or self.unit is None:
            return 1.0
        if factor := conversion_factor(unit, self.unit):
            return factor
        raise ValueError(
            f"{self.name} is in {unit}, which cannot become the model's {self.unit}. "
            "Give it in that unit."
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.quantity is Quantity.FINGERPRINT) != (self.mz is not None and self.mz >= 0):
            raise ValueError("a fingerprint's bins have a mass, and no other input has")
        return self


def label_key(label: str) -> str:
    """Return what the spellings of a class or a batch share: `Ripe` and `ripe`, 2016 and 2016.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(label.casefold().split()))


def header_input(header: str) -> Input:
    """Return what a header says: `linalool (ng/g)`, `linalool area`, or just `linalool`."""
    if match := _SIGNAL_HEADER.fullmatch(header):
        quantity = Quantity.AREA_PERCENT if match[3] else Quantity(match[2].lower())
        return Input(name=match[1], quantity=quantity)
    name, unit = split_unit(header)
    return Input(name=name, quantity=Quantity.AMOUNT if unit else Quantity.UNSTATED, unit=unit)
