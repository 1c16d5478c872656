"""What a person has said of one run's peaks, laid over what was found by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flavorwatch.flags import Finding, Flag
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.results import CompoundSignal, CompoundStatus


@dataclass(frozen=True, slots=True)
class Integration:
    """A person's integration, or word that a compound is absent, on the trace that `ion` names."""

    signal: CompoundSignal
    ion: str
    reason: str


@dataclass(frozen=True, slots=True)
class DroppedPoint:
    """A compound whose curve a person has left a calibrant out of."""

    compound: str
    who: str
    reason: str


def ion_of(method: Method, compound: Compound) -> str:
    """Name the trace that a compound is measured on."""
    if compound.quantifier_mz is None:
        return "the total ion trace"
    within = f" ± {method.mz_tolerance:g}" if method.mz_tolerance else ""
    return f"m/z {compound.quantifier_mz:g}{within}"


def with_integrations(
    method: Method, signals: Sequence[CompoundSignal], integrations: Sequence[Integration]
) -> tuple[CompoundSignal, ...]:
    """Put a person's integrations in place. One that was made on another ion gives no number."""
    by_name = {signal.compound: signal for signal in signals}
    for each in integrations:
        if compound := method.find(each.signal.compound):
            by_name[compound.name] = _under(method, compound, each)
    return tuple(by_name[signal.compound] for signal in signals)


def missing_standards(method: Method, signals: Sequence[CompoundSignal]) -> list[Finding]:
    """Return a finding if any internal standard has no peak."""
    missing = "; ".join(
        f"{signal.compound} is {signal.status.replace('_', ' ')}"
        for signal in signals
        if signal.compound in method.standards and signal.status is not CompoundStatus.FOUND
    )
    finding = Finding(Flag.INTERNAL_STANDARD_MISSING, f"Internal standard: {missing}.")
    return [finding] if missing else []


def _under(method: Method, compound: Compound, integration: Integration) -> CompoundSignal:
    if (ion := ion_of(method, compound)) == integration.ion:
        return replace(integration.signal, compound=compound.name)
    reason = (
        f"{integration.signal.integrated_by} integrated it on {integration.ion}, and the method "
        f"now measures it on {ion}: look at it again"
    )
    return CompoundSignal(compound.name, CompoundStatus.AMBIGUOUS, reason)
