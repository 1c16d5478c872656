"""A QC run's known amounts against its measured ones."""

from collections.abc import Mapping, Sequence

from flavorwatch.ledger.outcomes import Recovery, Verdict
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.known import known_amounts
from flavorwatch.method.results import CompoundResult, CompoundStatus

# One cause tends to fail every compound, and the reason is repeated for each sample held.
_MOST_REASONS = 2


def recoveries(
    method: Method,
    values: Mapping[str, str],
    results: Sequence[CompoundResult],
    *,
    calibrated: bool,
) -> tuple[tuple[Recovery, ...], str]:
    """Return the recovery of each compound with a known amount, and why any does not pass."""
    known, by_name = known_amounts(method, values), {each.compound: each for each in results}
    judged, reasons = [], {}
    for compound in method.compounds:
        if (name := compound.name) in known:
            result = by_name.get(name)
            verdict, reason = _judge(compound, known[name], result, calibrated=calibrated)
            judged.append(Recovery(name, known[name], result.amount if result else None, verdict))
            if reason:
                reasons[name] = reason
    said, others = list(reasons.values())[:_MOST_REASONS], list(reasons)[_MOST_REASONS:]
    if others:
        said.append(f"Not passed either: {', '.join(others)}.")
    return tuple(judged), " ".join(said)


def _judge(
    compound: Compound, known: float, result: CompoundResult | None, *, calibrated: bool
) -> tuple[Verdict, str | None]:
    if result is None:
        return Verdict.UNDECIDED, f"{compound.name} was measured on another ion."
    name, amount = compound.name, result.amount
    if known == 0:
        trace = amount is not None and amount < (result.quantitation_limit or 0)
        if trace or result.status is CompoundStatus.NOT_DETECTED:
            return Verdict.PASS, None
        return Verdict.FAIL, f"{name} should be absent, but is {result.status.replace('_', ' ')}."
    if result.status is not CompoundStatus.FOUND:
        return Verdict.FAIL, f"{name} is {result.status.replace('_', ' ')}."
    if amount is None and not calibrated:
        return Verdict.UNDECIDED, f"{name} has no calibration yet."
    if amount is None:
        return Verdict.FAIL, f"{name} has no amount: {result.reason}"
    error_percent = 100 * (amount / known - 1)
    if abs(error_percent) <= compound.qc_tolerance_percent:
        return Verdict.PASS, None
    return Verdict.FAIL, (
        f"{name} is {amount:.4g} for a known {known:g} "
        f"({error_percent:+.0f}%; the limit is {compound.qc_tolerance_percent:g}%)."
    )
