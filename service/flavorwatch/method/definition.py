"""What a method file says, and what it must not."""

from functools import cached_property
from typing import Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from flavorwatch.libraries.entry import Phase
from flavorwatch.method.compound import Compound, Name, linked_compounds, named
from flavorwatch.method.derived import Derived, linked_derived
from flavorwatch.method.levels import Levels, linked_levels
from flavorwatch.method.specification import Specification
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.settings import Section, SettingError

__all__ = ["EARLIEST_RT_S", "Compound", "Method", "Name", "Specification"]

# On an ordinary column not even the solvent is out by then, so such a time is in minutes.
EARLIEST_RT_S = 30.0
_JUDGING = ("specifications", "derived", "products", "customers")


class Method(Section):
    """The compounds that a lab measures under one set of GC-MS conditions.

    Internal standards, QC stand-ins and specifications hold their compound's exact name, however
    it was typed.
    """

    name: Name
    fast_gc: bool = False
    column_phase: Phase = Phase.DB_5
    mz_tolerance: PositiveFloat | None = None
    drift_limit_s: PositiveFloat | None = None
    background_limit: PositiveFloat | None = None
    run_length_s: PositiveFloat | None = None
    detector_off_s: tuple[tuple[NonNegativeFloat, PositiveFloat], ...] = ()
    solvent_until_s: NonNegativeFloat | None = None
    first_alkane: PositiveInt | None = None
    nominal_mass_g: PositiveFloat | None = None
    calibration_tolerance_percent: PositiveFloat = 15.0
    replicate_tolerance_percent: PositiveFloat = 20.0
    blank_limit_percent: PositiveFloat = 10.0
    qc_within_h: PositiveFloat = 24.0
    acquisition_methods: tuple[Name, ...] = ()
    compounds: tuple[Compound, ...] = Field(alias="compound")
    levels: Levels = {}  # noqa: RUF012 (pydantic copies it)
    derived: tuple[Derived, ...] = ()
    specifications: tuple[Specification, ...] = Field(default=(), alias="specification")
    # Those that have no limits of their own, and take the general ones.
    products: tuple[Name, ...] = ()
    customers: tuple[Name, ...] = ()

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
    def all_products(self) -> tuple[str, ...]:
        """The products that the method names anywhere."""
        limited = (each.product for each in self.specifications)
        return tuple(dict.fromkeys(filter(None, (*limited, *self.products))))

    @cached_property
    def all_customers(self) -> tuple[str, ...]:
        """The customers that the method names anywhere."""
        limited = (each.customer for each in self.specifications)
        return tuple(dict.fromkeys(filter(None, (*limited, *self.customers))))

    @cached_property
    def judging(self) -> list[object]:
        """All that the method says of what a sample's amounts mean, and of which ones pass."""
        odors = [(c.name, c.odor_threshold, c.odor_threshold_unit) for c in self.compounds]
        stated = [(key, getattr(self, key)) for key in _JUDGING]
        return [each for each in (*stated, *odors) if each[1]]

    @cached_property
    def measuring(self) -> object:
        """All else that it says, which is what a QC vouches for."""
        odors = {"__all__": {"odor_threshold", "odor_threshold_unit"}}
        others = dict.fromkeys((*_JUDGING, "acquisition_methods"), True)
        return self.model_dump(exclude={"compounds": odors, **others})

    @cached_property
    def _by_key(self) -> dict[str, Compound]:
        return {key: compound for compound in self.compounds for key in compound.keys}

    @field_validator("compounds")
    @classmethod
    def _link_compounds(cls, compounds: tuple[Compound, ...]) -> tuple[Compound, ...]:
        return linked_compounds(compounds)

    @field_validator("derived")
    @classmethod
    def _link_derived(
        cls, derived: tuple[Derived, ...], info: ValidationInfo
    ) -> tuple[Derived, ...]:
        return linked_derived(derived, info.data["compounds"]) if "compounds" in info.data else ()

    @field_validator("levels", mode="plain")
    @classmethod
    def _link_levels(cls, levels: object, info: ValidationInfo) -> Levels:
        return linked_levels(levels, info.data["compounds"]) if "compounds" in info.data else {}

    @field_validator("specifications")
    @classmethod
    def _link_specifications(
        cls, specifications: tuple[Specification, ...], info: ValidationInfo
    ) -> tuple[Specification, ...]:
        linked = list(specifications)
        for index, limits in enumerate(specifications):
            if limits.compound and {"compounds", "derived"} <= info.data.keys():
                known = [*info.data["compounds"], *info.data["derived"]]
                compound = named(limits.compound, known, index, "compound")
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
