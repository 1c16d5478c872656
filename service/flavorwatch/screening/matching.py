"""Whether two components are one substance."""

import math

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.drift import USUAL_SHARE
from flavorwatch.screening.composition import PureComponent, spectra_of

SAME_MATCH = 0.8


def is_same_substance(one: PureComponent, other: PureComponent) -> bool:
    """Say whether components of two runs agree in time and spectrum, whatever their sizes.

    To leave drift out of it, give each the `aligned_rt_s` of its finding as its time.
    """
    reach_s = max(one.width_s, other.width_s, USUAL_SHARE * one.rt_s)
    if abs(one.rt_s - other.rt_s) > reach_s:
        return False
    both = spectra_of([one, other])
    return match(*both[:, both.any(axis=0)]) >= SAME_MATCH


def match(one: Floats, other: Floats) -> float:
    """Return the cosine of two spectra's square roots, on the ions that could show in both.

    A small peak has lost its minor ions to the threshold. Its faintest ion tells how many.
    """
    top = other_top = 1e-300
    least = other_least = math.inf
    for mass in range(one.size):
        if one[mass] > 0:
            top, least = max(top, one[mass]), min(least, one[mass])
        if other[mass] > 0:
            other_top, other_least = max(other_top, other[mass]), min(other_least, other[mass])
    floor = min(1.5 * max(least / top, other_least / other_top), 0.3)
    both = first = second = 1e-300
    for mass in range(one.size):
        if one[mass] >= floor * top or other[mass] >= floor * other_top:
            a, b = one[mass] / top, other[mass] / other_top
            both, first, second = both + math.sqrt(a * b), first + a, second + b
    return both / math.sqrt(first) / math.sqrt(second)
