"""A lot's components against those of the good lots."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from flavorwatch.screening.background import is_background
from flavorwatch.screening.composition import Composition, PureComponent
from flavorwatch.screening.gold_standard import GoldStandard, UsualComponent, unit
from flavorwatch.screening.matching import is_same_substance


class Difference(StrEnum):
    """How a component differs from the good lots."""

    NEW = "new"
    HIGHER = "higher"
    LOWER = "lower"
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Finding:
    """One difference from the good lots.

    `index` is the place of `component` in the lot's composition. It is None if the component is
    missing, and then the spectrum is the good lots'. It is also None if only the good lots'
    spectra could part it from a larger peak: it is then one more component of the run.
    `aligned_rt_s` is its time in the typical good lot. `size_percent` is its area against the
    internal standard's or, with none, against a good lot's whole signal at this run's strength.
    `usual_percent` is the good lots' least, typical and greatest size, and zeros if it is new.
    """

    difference: Difference
    component: PureComponent
    index: int | None
    aligned_rt_s: float
    size_percent: float
    usual_percent: tuple[float, float, float] = (0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Screen:
    """What matters in a lot, largest first: `unexpected` is new or far higher, and over the limit.

    `doubt` says why finding nothing would prove little, if that is so.
    """

    unexpected: tuple[Finding, ...]
    missing: tuple[Finding, ...]
    limit_percent: float
    against_internal_standard: bool
    doubt: str | None = None


def screen(
    lot: Composition,
    standard: GoldStandard,
    *,
    blanks: Sequence[Composition] = (),
    limit_percent: float | None = None,
) -> Screen:
    """Screen a lot. `blanks` are those of its own sequence, and the limit replaces the default."""
    limit = standard.limit_percent if limit_percent is None else limit_percent
    unexpected, missing = [], []
    for index, each in enumerate(lot.components):
        size = each.area / unit(lot)
        if size < limit or is_background(each, blanks):
            continue
        same = [usual for usual in standard.usual if is_same_substance(usual.component, each)]
        usual = max(same, key=lambda usual: usual.high_percent, default=None)
        if usual is None:
            unexpected.append(Finding(Difference.NEW, each, index, each.rt_s, size))
        elif size > 3 * usual.high_percent:
            unexpected.append(Finding(Difference.HIGHER, each, index, each.rt_s, size, _of(usual)))
    for usual in standard.usual:
        own = usual.component
        sure = usual.lots == standard.references and usual.low_percent > limit
        if sure and not any(is_same_substance(own, each) for each in lot.components):
            missing.append(Finding(Difference.MISSING, own, None, own.rt_s, 0.0, _of(usual)))
    unexpected.sort(key=lambda finding: -finding.size_percent)
    doubt = f"{standard.references} good lots are too few to judge by" if standard.too_few else None
    return Screen(
        tuple(unexpected), tuple(missing), limit, lot.internal_standard is not None, doubt
    )


def _of(usual: UsualComponent) -> tuple[float, float, float]:
    return usual.low_percent, usual.typical_percent, usual.high_percent
