"""A run's area percents, once a person has integrated some of its peaks."""

from collections.abc import Sequence
from dataclasses import replace

from flavorwatch.method.definition import Method
from flavorwatch.method.overlaps import sharers_of
from flavorwatch.method.results import CompoundSignal, CompoundStatus

# What is left of the total after larger terms are taken off is lost in their errors.
LEAST_OWN_SHARE = 1e-4

NO_PEAK_OF_ITS_OWN = "No area percent: it has no peak of its own in the total ion trace."
NOT_IN_THE_PROFILE = "No area percent: it is no part of a profile of this run."
ONLY_ADDED = "the run has no peaks but the solvent's and the internal standard's"


def added_in(method: Method) -> dict[str, str]:
    """Return the compounds that area percents leave out, and what each is."""
    added = dict.fromkeys(method.standards, "an internal standard")
    return added | {each.name: "the solvent" for each in method.compounds if each.solvent}


def in_doubt(name: str) -> str:
    """Say that the total waits for a person to settle a compound's peak."""
    return f"the peak of {name}, which must be left out of the total, is in doubt"


def with_area_percents(
    method: Method,
    automatic: Sequence[CompoundSignal],
    corrected: Sequence[CompoundSignal],
    areas: tuple[float, float],
    until_s: float,
) -> tuple[CompoundSignal, ...]:
    """Take a standard or a solvent that a person has found out of the total, and share the rest.

    `areas` are those of all the total ion peaks, and of the automatic profile.
    """
    (everything, profile), added = areas, added_in(method)
    signals = [_if_alone(each, corrected) for each in corrected]
    own, lack = profile, None
    for old, new in zip(automatic, signals, strict=True):
        if new.compound in added:
            lack = lack or _fault(old, new, until_s)
            if not old.rt_s and new.rt_s and new.rt_s > until_s:
                own -= everything * (new.area_percent or 0) / 100
    lack = lack or (ONLY_ADDED if own <= LEAST_OWN_SHARE * everything else None)

    def shared(signal: CompoundSignal) -> CompoundSignal:
        is_apart = signal.compound in added or (signal.rt_s or 0) <= until_s
        if is_apart or signal.area_percent is None:
            return signal
        if lack:
            reason = f"No area percent: {lack}."
            return replace(signal, area_percent=None, area_percent_reason=reason)
        scale = (everything if signal.area_percent_reason else profile) / own
        percent = min(100.0, signal.area_percent * scale)
        return replace(signal, area_percent=percent, area_percent_reason=None)

    return tuple(map(shared, signals))


def _if_alone(signal: CompoundSignal, signals: Sequence[CompoundSignal]) -> CompoundSignal:
    """The total ion trace between a person's limits is no one compound's, if another is there."""
    if signal.integrated_by and signal.area_percent and any(sharers_of(signal, signals)):
        return replace(signal, area_percent=None, area_percent_reason=NO_PEAK_OF_ITS_OWN)
    return signal


def _fault(automatic: CompoundSignal, now: CompoundSignal, until_s: float) -> str | None:
    """Say why a standard's or a solvent's peak cannot be left out of the total, if it cannot."""
    limits, must = now.evidence, f"{now.compound}, which must be left out of the total"
    if now.status is CompoundStatus.AMBIGUOUS:
        return in_doubt(now.compound)
    if not now.integrated_by:
        return None
    if not automatic.rt_s:
        is_merged = now.rt_s and now.rt_s > until_s and not now.area_percent
        return f"{must}, has no peak of its own in the total ion trace" if is_merged else None
    if limits and limits.start_s <= automatic.rt_s <= limits.end_s:
        return None
    return (
        f"a person moved the peak of {must}. Correct its time or ions in the method, and reprocess"
    )
