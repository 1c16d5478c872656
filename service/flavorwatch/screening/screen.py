"""What matters in a lot: its unexpected components, and the usual ones that it lacks."""

from collections.abc import Sequence
from dataclasses import dataclass

from flavorwatch.screening.composition import Composition
from flavorwatch.screening.findings import Difference, Finding, PlacedLot
from flavorwatch.screening.gold_standard import FEWEST_REFERENCES, GoldStandard

__all__ = ["Difference", "Finding", "Screen", "screen"]

_FEWEST_LANDMARKS_SHARE = 0.25
# In times the default limit: the faintest peak that a run must be able to show.
_TOO_WEAK = 10.0


@dataclass(frozen=True, slots=True)
class Screen:
    """What matters in a lot, largest first: `unexpected` is new or far higher, and over the limit.

    `doubt` says why finding nothing would prove little, if that is so. It `is_void` if the cause
    lies in the run itself, and not in the number of good lots. The `excused` would be
    unexpected, but for a blank.
    """

    unexpected: tuple[Finding, ...]
    missing: tuple[Finding, ...]
    limit_percent: float
    against_internal_standard: bool
    doubt: str | None = None
    is_void: bool = False
    excused: tuple[Finding, ...] = ()


def screen(
    lot: Composition,
    standard: GoldStandard,
    *,
    blanks: Sequence[Composition] = (),
    limit_percent: float | None = None,
) -> Screen:
    """Screen a lot. `blanks` are those of its own sequence, and the limit replaces the default."""
    placed = PlacedLot(lot, standard)
    limit = standard.limit_percent if limit_percent is None else limit_percent
    found = sorted(placed.unexpected(limit, blanks), key=lambda each: -each.size_percent)
    unexpected = tuple(each for each in found if not each.excused)
    excused = tuple(each for each in found if each.excused)
    missing = sorted(placed.missing(limit), key=lambda each: -each.usual_percent[1])
    by_standard = standard.lots.by_internal_standard and lot.internal_standard is not None
    few = f"too few good lots to judge by: {standard.references} of {FEWEST_REFERENCES}"
    fault = _fault(lot, standard, placed)
    doubt = fault or (few if standard.too_few else None)
    return Screen(unexpected, tuple(missing), limit, by_standard, doubt, bool(fault), excused)


def _fault(lot: Composition, standard: GoldStandard, placed: PlacedLot) -> str | None:
    if lot.mz_range is None:
        return "the run has selected ions only, and a taint need have none of them"
    if placed.shared < _FEWEST_LANDMARKS_SHARE * len(standard.lots.landmarks):
        return "the run shares few peaks with the good lots"
    if placed.faintest * standard.lots.narrow_s > _TOO_WEAK * standard.limit_percent:
        return "the run is far weaker or noisier than the good lots, and a taint might not show"
    return None
