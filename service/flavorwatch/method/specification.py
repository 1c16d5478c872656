"""A method's `[[specification]]`."""

import unicodedata
from functools import lru_cache
from typing import Literal, Self

from pydantic import Field, model_validator

from flavorwatch.method.compound import Name
from flavorwatch.tables.settings import Section, SettingError

_PASS_PROBABILITY = 0.8


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Return a product's or a customer's name without regard to case, spacing or a full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


class Specification(Section):
    """The limits within which a sample passes, on a compound, a model's target or unnamed peaks.

    `compound` may name a derived value. With no `product` or `customer`, it is for all of them.
    """

    product: Name | None = None
    customer: Name | None = None
    compound: Name | None = None
    quantity: Literal["amount", "area_percent", "height", "area", "odor_activity"] = "amount"
    unnamed: Literal["largest", "sum"] | None = None
    target: str | None = None
    model: str | None = None
    min: float | None = None
    max: float | None = None
    unit: str | None = None
    labels: tuple[str, ...] = ()
    pass_probability: float = Field(default=_PASS_PROBABILITY, ge=0.5, le=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if ";" in (self.customer or ""):
            raise SettingError(
                "a specification is for one customer. Repeat it for each.", "customer"
            )
        if [self.compound, self.target, self.unnamed].count(None) != 2:
            raise SettingError(
                "a specification is on one thing. Give either compound or target, or unnamed."
            )
        is_plain = self.quantity in ("amount", "area_percent") and not (self.labels or self.model)
        if self.unnamed and not is_plain:
            raise SettingError(
                "unnamed peaks are limited in area percent. Give only max.", "unnamed"
            )
        if self.compound and (self.labels or self.model):
            raise SettingError("labels and model go with a target, not a compound. Delete them.")
        if self.compound and self.pass_probability != _PASS_PROBABILITY:
            raise SettingError(
                "pass_probability goes with a target, not a compound. Delete it.",
                "pass_probability",
            )
        if self.target and self.quantity != "amount":
            raise SettingError(
                "quantity goes with a compound, not a target. Delete it.", "quantity"
            )
        if self.unit and (self.target or self.quantity != "amount"):
            raise SettingError("unit goes with a compound's amount. Delete it.", "unit")
        if (self.min is None and self.max is None) != bool(self.labels):
            raise SettingError("a specification has one kind of limit. Give min or max, or labels.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise SettingError("min is above max, so nothing could pass. Swap them.", "min")
        return self
