"""Components that come from the instrument or the solvent, and not from the sample."""

from collections.abc import Sequence

from flavorwatch.screening.composition import Composition, PureComponent
from flavorwatch.screening.matching import is_same_substance

# The ions of the siloxanes that columns and septa shed, each with its silicon isotopes.
_SILOXANE_MZ = frozenset(
    mass + isotope
    for mass in (207, 221, 267, 281, 295, 325, 341, 355, 369, 401, 415, 429, 503)
    for isotope in range(3)
)
_SILYL_MZ = frozenset((73, 74, 75, 96, 133, 147, 148, 191, 193, 249, 251, 253, 265, 327))
_BLEED_SHARE, _HEAVY_SHARE = 0.8, 0.3
# A blank that follows a tainted lot holds a little of the taint, and must not excuse it.
_TIMES_THE_BLANK = 3.0


def is_bleed(component: PureComponent) -> bool:
    """Say whether a component is a siloxane from the column or the septum."""
    ions = list(zip(component.mz, component.counts, strict=True))
    heavy = sum(count for mass, count in ions if mass in _SILOXANE_MZ) / component.height
    light = sum(count for mass, count in ions if mass in _SILYL_MZ) / component.height
    return heavy >= _HEAVY_SHARE and heavy + light >= _BLEED_SHARE


def is_background(component: PureComponent, blanks: Sequence[Composition]) -> bool:
    """Say whether a component is bleed, or is in a blank at a third of its size or more."""
    return is_bleed(component) or any(
        component.area <= _TIMES_THE_BLANK * other.area and is_same_substance(component, other)
        for blank in blanks
        for other in blank.components
    )
