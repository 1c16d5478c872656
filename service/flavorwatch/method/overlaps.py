"""No peak is counted twice: two compounds share one only if each has ions of its own."""

from collections.abc import Iterator, Sequence

from flavorwatch.method.definition import Method
from flavorwatch.method.ions import have_same_ions
from flavorwatch.method.results import CompoundSignal, CompoundStatus


def sharers_of(
    signal: CompoundSignal, signals: Sequence[CompoundSignal]
) -> Iterator[CompoundSignal]:
    """Yield the other compounds that a person's limits put in one peak with this one."""
    for other in signals:
        if other.compound != signal.compound and (_takes(signal, other) or _takes(other, signal)):
            yield other


def rival_of(
    method: Method, signal: CompoundSignal, signals: Sequence[CompoundSignal]
) -> CompoundSignal | None:
    """Return another compound that has the same peak, on the same ions."""
    for other in sharers_of(signal, signals):
        one, two = method.find(signal.compound), method.find(other.compound)
        if one and two and have_same_ions(one, two, method.mz_tolerance):
            return other
    return None


def counted_once(method: Method, signals: Sequence[CompoundSignal]) -> tuple[CompoundSignal, ...]:
    """Give no number to two that have come to one peak, by an undoing or a changed method."""

    def checked(signal: CompoundSignal) -> CompoundSignal:
        if not (rival := rival_of(method, signal, signals)):
            return signal
        return CompoundSignal(
            signal.compound,
            CompoundStatus.AMBIGUOUS,
            f"it and {rival.compound} both have the peak at {signal.rt_s:.1f} s: integrate one "
            "between other limits, or mark it absent",
            noise=signal.noise,
            expected_s=signal.expected_s,
            evidence=signal.evidence,
        )

    return tuple(map(checked, signals))


def _takes(by_hand: CompoundSignal, other: CompoundSignal) -> bool:
    """Tell whether a person's limits reach into another's peak, above half its height."""
    limits, peak = by_hand.evidence, other.evidence
    if not (by_hand.integrated_by and limits and other.rt_s):
        return False
    if peak is None:
        # A run of format 1 has only its apex.
        return limits.start_s < other.rt_s < limits.end_s
    start_s = max(limits.start_s, peak.start_s, other.rt_s - peak.width_s / 2)
    return start_s < min(limits.end_s, peak.end_s, other.rt_s + peak.width_s / 2)
