"""The ions that a compound is known by."""

from flavorwatch.chromatography.masses import mz_window
from flavorwatch.method.compound import Compound


def ions_of(compound: Compound) -> tuple[float, ...]:
    """Return a compound's quantifier and qualifiers. It has none if it is read from the total."""
    return (compound.quantifier_mz, *compound.qualifier_mz) if compound.quantifier_mz else ()


def have_same_ions(one: Compound, other: Compound, mz_tolerance: float | None) -> bool:
    """Tell whether two compounds have one quantifier, or either has no ion that the other lacks."""
    ions, others = ([mz_window(mz, mz_tolerance) for mz in ions_of(each)] for each in (one, other))
    return ions[:1] == others[:1] or set(ions) <= set(others) or set(others) <= set(ions)
