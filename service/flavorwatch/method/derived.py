"""A method's `[[derived]]`: sums and ratios of its compounds."""

from collections.abc import Sequence
from typing import Self

from pydantic import model_validator

from flavorwatch.method.compound import Compound, Name, named
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.settings import Section, SettingError


class Derived(Section):
    """A value that is worked out from compounds, or from derived values above it."""

    name: Name
    sum: tuple[Name, ...] = ()
    ratio: tuple[Name, ...] = ()

    @property
    def keys(self) -> set[str]:
        """The `compound_key` by which it may be referred to."""
        return {compound_key(self.name)}

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of what it is worked out from."""
        return self.sum or self.ratio

    @property
    def formula(self) -> str:
        """How it is worked out, as in `neral + geranial`."""
        return " + ".join(self.sum) or " / ".join(self.ratio)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.sum) == bool(self.ratio):
            raise SettingError(f"{self.name!r} is worked out in one way. Give either sum or ratio.")
        if self.ratio and len(self.ratio) != 2:
            raise SettingError('a ratio has two parts. Write ["above", "below"].', "ratio")
        return self


def linked_derived(
    derived: Sequence[Derived], compounds: Sequence[Compound]
) -> tuple[Derived, ...]:
    """Check a method's derived values together, and give each the exact names of its parts."""
    linked: list[Derived] = []
    for index, each in enumerate(derived):
        known: list[Compound | Derived] = [*compounds, *linked]
        for namesake in (other for other in known if other.keys & each.keys):
            raise SettingError(
                f"{each.name!r} already stands for {namesake.name!r}. Choose another name.",
                index,
                "name",
            )
        key = "sum" if each.sum else "ratio"
        parts = tuple(named(part, known, index, key).name for part in each.parts)
        linked.append(each.model_copy(update={key: parts}))
        counted = compounds_in(each.name, linked) if each.sum else list(parts)
        for twice in (part for part in counted if counted.count(part) > 1):
            raise SettingError(f"{twice!r} is in it twice. List each part once.", index, key)
        if each.sum and any(other.ratio and other.name in parts for other in linked):
            raise SettingError("a ratio cannot be added to a sum. Leave it out.", index, key)
    return tuple(linked)


def compounds_in(name: str, derived: Sequence[Derived]) -> list[str]:
    """Return the compounds that a derived value rests on. A compound rests on itself."""
    for index, each in enumerate(derived):
        if each.name == name:
            return [found for part in each.parts for found in compounds_in(part, derived[:index])]
    return [name]
