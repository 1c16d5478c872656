"""A run's signals as amounts in the sample, or the reason why each has none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

from flavorwatch.flags import Finding, Flag
from flavorwatch.method.calibration import Calibration, Curve, limit_of
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.fitting import amount_at
from flavorwatch.method.known import known_amounts
from flavorwatch.method.preparation import preparation_of
from flavorwatch.method.responses import (
    DETECTION_NOISES,
    QUANTITATION_NOISES,
    Reading,
    sound_peak,
    standard_of,
)
from flavorwatch.method.results import Alkane, CompoundResult, CompoundSignal, CompoundStatus
from flavorwatch.method.retention_index import retention_index
from flavorwatch.tables.units import conversion_factor

__all__ = ["STRONG_SHARE", "WEAK_SHARE", "AmountFlag", "known_amounts", "quantify"]

# How far past its lowest and highest calibrants a curve still gives a flagged amount.
_REACH_BELOW, _REACH_ABOVE = 0.5, 1.2
# An internal standard's response as a share of the calibrants'. Out of the usable range it was
# more likely added wrongly than injected so.
WEAK_SHARE, _USABLE_SHARES = 0.5, (0.25, 3.0)
# A standard that was added twice halves every amount, so the flag comes well before 2.
STRONG_SHARE = 1.7


class AmountFlag(StrEnum):
    """The words in a compound's `flags`."""

    BELOW_QUANTITATION_LIMIT = "below_quantitation_limit"
    BELOW_CALIBRATION = "below_calibration"
    ABOVE_CALIBRATION = "above_calibration"
    INTERNAL_STANDARD_WEAK = "internal_standard_weak"
    INTERNAL_STANDARD_STRONG = "internal_standard_strong"
    SATURATED = "saturated"
    MANUAL_INTEGRATION = "manual_integration"


def quantify(
    method: Method,
    signals: Sequence[CompoundSignal],
    calibration: Calibration | None,
    values: Mapping[str, str],
    ladder: tuple[Alkane, ...] = (),
) -> tuple[tuple[CompoundResult, ...], tuple[Finding, ...]]:
    """Return a result for each signal, and the run's findings. No sheet value makes it raise."""
    by_name = {signal.compound: signal for signal in signals}
    compounds = {compound.name: compound for compound in method.compounds}
    results = []
    for signal in signals:
        result = measured = _measured(signal, ladder)
        compound = compounds[signal.compound]
        try:
            result = _in_vial(result, method, compound, by_name, calibration)
            result = _in_sample(result, method, values)
        except ValueError as error:
            result = replace(measured, reason=measured.reason or str(error), flags=result.flags)
        results.append(replace(result, reason=result.reason or result.area_percent_reason))
    return tuple(results), _findings(results, compounds)


def _measured(signal: CompoundSignal, ladder: tuple[Alkane, ...]) -> CompoundResult:
    return CompoundResult(
        signal.compound,
        signal.status,
        signal.reason,
        rt_s=signal.rt_s,
        retention_index=retention_index(signal.rt_s, ladder) if signal.rt_s and ladder else None,
        height=signal.height,
        area=signal.area,
        area_percent=signal.reported().area_percent,
        signal_to_noise=signal.height / signal.noise if signal.height and signal.noise else None,
        flags=(AmountFlag.SATURATED.value,) * signal.saturated
        + (AmountFlag.MANUAL_INTEGRATION.value,) * bool(signal.integrated_by),
        parted=signal.parted,
        area_percent_reason=signal.area_percent_reason,
        integrated_by=signal.integrated_by,
    )


def _in_vial(
    result: CompoundResult,
    method: Method,
    compound: Compound,
    signals: Mapping[str, CompoundSignal],
    calibration: Calibration | None,
) -> CompoundResult:
    curves = calibration.curves if calibration else ()
    curve = next((each for each in curves if each.compound == compound.name), None)
    if method.is_standard(compound) or not (curve or compound.response_factor or compound.unit):
        return result
    if curve is None and compound.response_factor is None:
        remedy = "Run calibrants, or give a response_factor."
        if calibration is not None:
            remedy = "Check the calibrants' flags, and that the sheet gives their amounts of it."
        raise ValueError(f"No calibration is in force. {remedy}")
    if curve and curve.problem:
        raise ValueError(curve.problem)
    signal = signals[compound.name]
    if signal.status is CompoundStatus.FOUND:
        sound_peak(signal, "The peak")
    elif signal.status is not CompoundStatus.NOT_DETECTED:
        return result
    reading = Reading(signal, standard_of(compound, signals))
    result = replace(result, unit=method.unit_of(compound))
    if reading.standard and reading.standard.integrated_by and not signal.integrated_by:
        result = _flagged(result, AmountFlag.MANUAL_INTEGRATION)
    if curve:
        return _by_curve(result, reading, curve)
    return _by_factor(result, reading, method, compound)


def _by_curve(result: CompoundResult, reading: Reading, curve: Curve) -> CompoundResult:
    response = str(curve.response)
    share = reading.divisor(response) / (curve.standard_response or 1.0)
    if share < WEAK_SHARE:
        result = _flagged(result, AmountFlag.INTERNAL_STANDARD_WEAK)
    if share > STRONG_SHARE:
        result = _flagged(result, AmountFlag.INTERNAL_STANDARD_STRONG)
    if not _USABLE_SHARES[0] <= share <= _USABLE_SHARES[1]:
        reason = f"The internal standard is at {share:.0%} of the calibrants'. Prepare it again."
        return replace(result, reason=result.reason or reason)
    if noise := reading.noise_ratio(response, curve.response_per_height or 0.0):
        foot = curve.coefficients, curve.points[0]
        result = replace(
            result,
            detection_limit=limit_of(*foot, DETECTION_NOISES * noise),
            quantitation_limit=limit_of(*foot, QUANTITATION_NOISES * noise),
        )
    if result.status is not CompoundStatus.FOUND:
        return result
    return _within_range(result, reading.ratio(response), curve)


def _within_range(result: CompoundResult, response: float, curve: Curve) -> CompoundResult:
    amount = amount_at(curve.coefficients, response)
    # A curve that misses the origin would give an amount to a peak of no size at all.
    faint = response < _REACH_BELOW * min(point.response for point in curve.points)
    # The range takes in what the calibrants read back as, so that they are not flagged themselves.
    covered = [each for point in curve.points for each in (point.amount, point.read_back)]
    lowest, highest = curve.points[0].amount, curve.points[-1].amount
    span = f"{lowest:g} to {highest:g} {curve.unit or ''}".strip()
    if amount > max(covered):
        result = _flagged(result, AmountFlag.ABOVE_CALIBRATION)
        if amount > _REACH_ABOVE * highest:
            return replace(result, reason=f"Far above the calibrated {span}. Dilute the sample.")
    elif faint or amount < min(covered):
        result = _flagged(result, AmountFlag.BELOW_CALIBRATION)
        if faint or amount < _REACH_BELOW * lowest:
            reason = f"Far below the calibrated {span}. Add a lower level."
            limit = max(result.quantitation_limit or 0.0, lowest)
            return replace(result, reason=reason, quantitation_limit=limit)
    return _with_amount(result, amount)


def _by_factor(
    result: CompoundResult, reading: Reading, method: Method, compound: Compound
) -> CompoundResult:
    response = "height" if compound.response == "height" else "area"
    per_ratio = 1 / (compound.response_factor or 1.0)
    if standard := method.standard_for(compound):
        to_unit = conversion_factor(standard.unit or "", result.unit or "") or 1.0
        per_ratio *= (standard.amount or 1.0) * to_unit
    found = result.status is CompoundStatus.FOUND
    # A peak that is not there has no width of its own, and borrows its standard's.
    if shape := reading.signal if found else reading.standard:
        peak = Reading(shape, None)
        if noise := per_ratio * reading.noise_ratio(
            response, peak.size(response) / peak.size("height")
        ):
            result = replace(
                result,
                detection_limit=DETECTION_NOISES * noise,
                quantitation_limit=QUANTITATION_NOISES * noise,
            )
    return _with_amount(result, per_ratio * reading.ratio(response)) if found else result


def _with_amount(result: CompoundResult, amount: float) -> CompoundResult:
    if amount < (result.quantitation_limit or 0.0):
        result = _flagged(result, AmountFlag.BELOW_QUANTITATION_LIMIT)
    return replace(result, amount=amount)


def _flagged(result: CompoundResult, flag: AmountFlag) -> CompoundResult:
    return replace(result, flags=(*result.flags, flag.value))


def _in_sample(result: CompoundResult, method: Method, values: Mapping[str, str]) -> CompoundResult:
    numbers = result.amount, result.detection_limit, result.quantitation_limit
    if not any(numbers) and result.unit is None:
        return result
    factor, unit = preparation_of(values).scale(result.unit, method.nominal_mass_g)
    amount, detection, quantitation = (number and number * factor for number in numbers)
    return replace(
        result, amount=amount, unit=unit, detection_limit=detection, quantitation_limit=quantitation
    )


def _findings(
    results: Sequence[CompoundResult], compounds: Mapping[str, Compound]
) -> tuple[Finding, ...]:
    def names(flag: AmountFlag) -> list[str]:
        return [result.compound for result in results if flag in result.flags]

    findings = []
    weak = names(AmountFlag.INTERNAL_STANDARD_WEAK)
    if standards := ", ".join(sorted({str(compounds[name].internal_standard) for name in weak})):
        detail = f"Internal standard under {WEAK_SHARE:.0%} of the calibrants': {standards}."
        findings.append(Finding(Flag.INTERNAL_STANDARD_WEAK, detail))
    if outside := names(AmountFlag.ABOVE_CALIBRATION) + names(AmountFlag.BELOW_CALIBRATION):
        detail = f"Outside the calibrated range: {', '.join(outside)}."
        findings.append(Finding(Flag.OUTSIDE_CALIBRATION, detail))
    return tuple(findings)
