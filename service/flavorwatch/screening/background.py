"""Components that come from the instrument or the solvent, and not from the sample."""

from collections import Counter
from collections.abc import Sequence

from flavorwatch.screening.composition import Composition, PureComponent
from flavorwatch.screening.matching import is_same_substance

# The ions of the siloxanes that columns and septa shed, and the lighter ones that come with them.
_SILOXANE_MZ = (207, 221, 267, 281, 295, 325, 327, 341, 355, 369, 401, 415, 429, 489, 503)
_SILYL_MZ = (45, 59, 73, 96, 133, 147, 191, 193, 249, 251, 253, 265)
# Of a spectrum: all those ions, and the heavy ones, as other compounds have the light ones too.
_BLEED_SHARE, _HEAVY_SHARE = 0.8, 0.3
# A blank that follows a tainted lot holds a little of the taint, and must not excuse it.
_TIMES_THE_BLANK = 3.0
# Up to this many times the blank's, a peak differs from it as two injections do.
HARDLY_LARGER = 1.5


def is_bleed(component: PureComponent) -> bool:
    """Say whether a component is a siloxane from the column or the septum."""
    ions = Counter(dict(zip(component.mz, component.counts, strict=True)))

    def share(masses: Sequence[int]) -> float:
        # Silicon's isotopes follow each ion, but cannot stand for it.
        held = (mass for mass in masses if mass in ions)
        counts = (ions[mass] + min(ions[mass + 1] + ions[mass + 2], ions[mass]) for mass in held)
        return sum(counts) / component.height

    heavy = share(_SILOXANE_MZ)
    return heavy >= _HEAVY_SHARE and heavy + share(_SILYL_MZ) >= _BLEED_SHARE


def is_background(component: PureComponent, blanks: Sequence[Composition]) -> bool:
    """Say whether a component is bleed, or is in a blank at a third of its size or more."""
    return is_bleed(component) or share_in_blanks(component, blanks) > 0


def share_in_blanks(component: PureComponent, blanks: Sequence[Composition]) -> float:
    """Return the most of a component's area that a blank holds, or 0 if that is under a third."""
    areas = (
        other.area
        for blank in blanks
        for other in blank.components
        if component.area <= _TIMES_THE_BLANK * other.area and is_same_substance(component, other)
    )
    return max(areas, default=0.0) / max(component.area, 1e-300)
