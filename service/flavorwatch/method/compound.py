"""A method's `[[compound]]`, and how its compounds may refer to one another."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated, Literal, Protocol, Self, TypeVar

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from flavorwatch.tables.names import cas_number, compound_key
from flavorwatch.tables.settings import Section, SettingError
from flavorwatch.tables.text import suggestion
from flavorwatch.tables.units import conversion_factor

Name = Annotated[str, AfterValidator(lambda name: unicodedata.normalize("NFC", name))]
Mass = Annotated[int, Field(ge=1, le=2000)]


class _Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def keys(self) -> set[str]: ...


Known = TypeVar("Known", bound=_Named)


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
    solvent: bool = False
    odor_threshold: PositiveFloat | None = None
    odor_threshold_unit: str | None = None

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
        if self.odor_threshold_unit and not self.odor_threshold:
            raise SettingError("a unit needs its odor_threshold. Add it.", "odor_threshold_unit")
        if len(dict(self.spectrum)) < len(self.spectrum):
            raise SettingError("the spectrum has a mass twice. List each once.", "spectrum")
        if self.foot_width_s and not self.foot_width_s > (self.width_s or self.foot_width_s):
            raise SettingError("foot_width_s needs a smaller width_s. Give both.", "foot_width_s")
        return self


def linked_compounds(compounds: tuple[Compound, ...]) -> tuple[Compound, ...]:
    """Check a method's compounds together, and give each the exact names of those it refers to."""
    if not compounds:
        raise SettingError("the method has no compounds. Add a [[compound]].")
    _check_distinct(compounds)
    linked = list(compounds)
    for index, compound in enumerate(compounds):
        if name := compound.internal_standard:
            standard = named(name, compounds, index, "internal_standard")
            _check_standard(compound, standard, index)
            linked[index] = compound.model_copy(update={"internal_standard": standard.name})
        if name := compound.qc_stand_in:
            stand_in = named(name, compounds, index, "qc_stand_in")
            _check_stand_in(compound, stand_in, index)
            linked[index] = linked[index].model_copy(update={"qc_stand_in": stand_in.name})
    return tuple(linked)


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


def named(name: str, compounds: Sequence[Known], *location: str | int) -> Known:
    """Return the compound or the derived value that a key of the file refers to."""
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
