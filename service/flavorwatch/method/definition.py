"""What a method file says, and what it must not."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from flavorwatch.tables.names import cas_number, compound_key
from flavorwatch.tables.settings import Section, SettingError
from flavorwatch.tables.text import suggestion
from flavorwatch.tables.units import conversion_factor

# On an ordinary column not even the solvent is out by then, so such a time is in minutes.
EARLIEST_RT_S = 30.0
_PASS_PROBABILITY = 0.8
Name = Annotated[str, AfterValidator(lambda name: unicodedata.normalize("NFC", name))]
Mass = Annotated[int, Field(ge=1, le=2000)]


class Compound(Section):
    """One compound: where it elutes, which ions show it and how it becomes an amount."""

    name: Name
    cas: str | None = None
    rt_s: PositiveFloat | None = None
    retention_index: float | None = Field(default=None, ge=100)
    window_s: PositiveFloat | None = None
    quantifier_mz: PositiveFloat | None = None
    qualifier_mz: tuple[PositiveFloat, ...] = ()
    qualifier_ratios: tuple[PositiveFloat, ...] = ()
    ratio_tolerance_percent: PositiveFloat = 30.0
    # Pairs of a nominal mass and its abundance.
    spectrum: tuple[tuple[Mass, PositiveFloat], ...] = ()
    width_s: PositiveFloat | None = None
    foot_width_s: PositiveFloat | None = None
    width_tolerance_percent: PositiveFloat = 15.0
    overload_height: PositiveFloat | None = None
    typical_height: PositiveFloat | None = None
    internal_standard: Name | None = None
    unit: str | None = None
    # For an internal standard: how much of it every vial holds.
    amount: PositiveFloat | None = None
    response_factor: PositiveFloat | None = None
    response: Literal["auto", "height", "area"] = "auto"
    curve: Literal["auto", "linear", "quadratic"] = "auto"
    weighting: Literal["auto", "none", "1/x", "1/x2"] = "auto"
    qc_tolerance_percent: PositiveFloat = 15.0
    qc_stand_in: Name | None = None

    @property
    def keys(self) -> set[str]:
        """The `compound_key`s by which a sheet or a model may refer to this compound."""
        return {compound_key(name) for name in (self.name, self.cas) if name}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rt_s is None and self.retention_index is None:
            raise SettingError(f"{self.name!r} has no time. Add rt_s or retention_index.")
        if self.cas and not cas_number(self.cas):
            raise SettingError(f"{self.cas!r} is not a valid CAS number. Check its digits.", "cas")
        if self.qualifier_mz and self.quantifier_mz is None:
            raise SettingError("qualifiers need a quantifier. Add quantifier_mz.", "qualifier_mz")
        if len({self.quantifier_mz, *self.qualifier_mz}) <= len(self.qualifier_mz):
            raise SettingError("an ion cannot confirm itself. List each ion once.", "qualifier_mz")
        if len(self.qualifier_ratios) not in (0, len(self.qualifier_mz)):
            raise SettingError(
                f"{len(self.qualifier_ratios)} ratios for {len(self.qualifier_mz)} qualifiers. "
                "Give one for each qualifier_mz.",
                "qualifier_ratios",
            )
        if len(dict(self.spectrum)) < len(self.spectrum):
            raise SettingError("the spectrum has a mass twice. List each once.", "spectrum")
        if self.foot_width_s and not self.foot_width_s > (self.width_s or self.foot_width_s):
            raise SettingError("foot_width_s needs a smaller width_s. Give both.", "foot_width_s")
        return self


class Specification(Section):
    """The limits within which a sample passes, on one compound or one model's target."""

    compound: Name | None = None
    quantity: Literal["amount", "area_percent", "height", "area"] = "amount"
    target: str | None = None
    model: str | None = None
    min: float | None = None
    max: float | None = None
    labels: tuple[str, ...] = ()
    pass_probability: float = Field(default=_PASS_PROBABILITY, ge=0.5, le=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.compound is None) == (self.target is None):
            raise SettingError("a specification is on one thing. Give either compound or target.")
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
        if (self.min is None and self.max is None) != bool(self.labels):
            raise SettingError("a specification has one kind of limit. Give min or max, or labels.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise SettingError("min is above max, so nothing could pass. Swap them.", "min")
        return self


class Method(Section):
    """The compounds that a lab measures under one set of GC-MS conditions.

    Internal standards, QC stand-ins and specifications hold their compound's exact name, however
    it was typed.
    """

    name: Name
    fast_gc: bool = False
    mz_tolerance: PositiveFloat | None = None
    drift_limit_s: PositiveFloat | None = None
    background_limit: PositiveFloat | None = None
    run_length_s: PositiveFloat | None = None
    detector_off_s: tuple[tuple[NonNegativeFloat, PositiveFloat], ...] = ()
    first_alkane: PositiveInt | None = None
    nominal_mass_g: PositiveFloat | None = None
    calibration_tolerance_percent: PositiveFloat = 15.0
    replicate_tolerance_percent: PositiveFloat = 20.0
    blank_limit_percent: PositiveFloat = 10.0
    qc_within_h: PositiveFloat = 24.0
    compounds: tuple[Compound, ...] = Field(alias="compound")
    specifications: tuple[Specification, ...] = Field(default=(), alias="specification")

    def find(self, name: str) -> Compound | None:
        """Return the compound with this name, synonym or CAS number."""
        return self._by_key.get(compound_key(name))

    def standard_for(self, compound: Compound) -> Compound | None:
        """Return a compound's internal standard."""
        return self.find(compound.internal_standard) if compound.internal_standard else None

    def is_standard(self, compound: Compound) -> bool:
        """Tell whether a compound is added to the vials, and so has no amount to be found."""
        return compound.name in self.standards

    def unit_of(self, compound: Compound) -> str | None:
        """Return the unit of a vial's amount, which a response factor takes from its standard."""
        standard = self.standard_for(compound) if compound.response_factor else None
        return compound.unit or (standard.unit if standard else None)

    @cached_property
    def standards(self) -> frozenset[str]:
        """The names of the internal standards."""
        return frozenset(filter(None, (each.internal_standard for each in self.compounds)))

    @cached_property
    def _by_key(self) -> dict[str, Compound]:
        return {key: compound for compound in self.compounds for key in compound.keys}

    @field_validator("compounds")
    @classmethod
    def _link_compounds(cls, compounds: tuple[Compound, ...]) -> tuple[Compound, ...]:
        if not compounds:
            raise SettingError("the method has no compounds. Add a [[compound]].")
        _check_distinct(compounds)
        linked = list(compounds)
        for index, compound in enumerate(compounds):
            if name := compound.internal_standard:
                standard = _named(name, compounds, index, "internal_standard")
                _check_standard(compound, standard, index)
                linked[index] = compound.model_copy(update={"internal_standard": standard.name})
            if name := compound.qc_stand_in:
                stand_in = _named(name, compounds, index, "qc_stand_in")
                _check_stand_in(compound, stand_in, index)
                linked[index] = linked[index].model_copy(update={"qc_stand_in": stand_in.name})
        return tuple(linked)

    @field_validator("specifications")
    @classmethod
    def _link_specifications(
        cls, specifications: tuple[Specification, ...], info: ValidationInfo
    ) -> tuple[Specification, ...]:
        linked = list(specifications)
        for index, limits in enumerate(specifications):
            if limits.compound and "compounds" in info.data:
                compound = _named(limits.compound, info.data["compounds"], index, "compound")
                linked[index] = limits.model_copy(update={"compound": compound.name})
        return tuple(linked)

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        for index, compound in enumerate(self.compounds):
            if fault := compound.rt_s and self._time_fault(compound.rt_s):
                raise SettingError(fault, "compound", index, "rt_s")
        if any(start >= end for start, end in self.detector_off_s):
            raise SettingError("a gap ends before it starts. Write [from, to].", "detector_off_s")
        return self

    def _time_fault(self, rt_s: float) -> str | None:
        if rt_s < EARLIEST_RT_S and not self.fast_gc:
            return (
                f"rt_s = {rt_s:g} looks like minutes. Write seconds ({60 * rt_s:g}), "
                "or put fast_gc = true at the top if it really elutes that early."
            )
        if self.run_length_s and rt_s > self.run_length_s:
            return f"rt_s is after run_length_s ({self.run_length_s:g}). Give both in seconds."
        return None


def _check_distinct(compounds: Sequence[Compound]) -> None:
    seen: dict[str, str] = {}
    for index, compound in enumerate(compounds):
        if shared := compound.keys & seen.keys():
            raise SettingError(
                f"{compound.name!r} is the same compound as {seen[shared.pop()]!r} above, by name "
                "or CAS number. Delete one, or tell them apart.",
                index,
                "name",
            )
        seen |= dict.fromkeys(compound.keys, compound.name)


def _named(name: str, compounds: Sequence[Compound], *location: str | int) -> Compound:
    key = compound_key(name)
    for compound in compounds:
        if key in compound.keys:
            return compound
    hint = suggestion(name, (compound.name for compound in compounds))
    raise SettingError(f"{name!r} is not a compound of this method. {hint}", *location)


def _check_standard(compound: Compound, standard: Compound, index: int) -> None:
    if standard.internal_standard:
        raise SettingError(
            f"the internal standard {standard.name!r} has one of its own. Delete that one.",
            index,
            "internal_standard",
        )
    if compound.response_factor and standard.amount is None:
        raise SettingError(
            f"a response factor needs the internal standard's amount. Add it to {standard.name!r}.",
            index,
            "response_factor",
        )
    have, want = standard.unit, compound.unit
    if compound.response_factor and have and want and not conversion_factor(have, want):
        raise SettingError(
            f"the internal standard's {standard.unit} cannot become {compound.unit}. Use one unit.",
            index,
            "unit",
        )


def _check_stand_in(compound: Compound, stand_in: Compound, index: int) -> None:
    if stand_in is compound:
        fault = "a compound cannot stand in for itself. Name one that the QC holds."
    elif stand_in.qc_stand_in:
        fault = f"the stand-in {stand_in.name!r} has one of its own. Name one that the QC holds."
    else:
        return
    raise SettingError(fault, index, "qc_stand_in")
