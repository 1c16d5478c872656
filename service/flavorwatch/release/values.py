"""What each injection says of a compound or a derived value, and how sure that is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from flavorwatch.method.amounts import AmountFlag
from flavorwatch.method.definition import Method
from flavorwatch.method.derived import Derived
from flavorwatch.method.results import CompoundResult, CompoundStatus
from flavorwatch.tables.units import conversion_factor

# These stay the same when a sample is diluted, so the parts may come from different dilutions.
_OF_THE_SAMPLE = ("amount", "area_percent", "odor_activity")


@dataclass(frozen=True, slots=True)
class Value:
    """One quantity in one injection.

    `bounds` enclose the true value. They are wider than the `number` where something is too faint
    to measure, and absent where nothing can be said. `reason` says why there is no number.
    """

    status: CompoundStatus
    number: float | None = None
    bounds: tuple[float, float] | None = None
    unit: str | None = None
    reason: str | None = None
    saturated: bool = False

    @property
    def most(self) -> float:
        """The most that it may be."""
        return self.bounds[1] if self.bounds else math.inf

    def in_unit(self, unit: str) -> "Value":
        """Return it in another unit, or with no number if it cannot be had in that."""
        if factor := conversion_factor(self.unit or "", unit):
            return self.scaled(factor, unit)
        reason = f"It is in {self.unit or 'no unit'}, which cannot become {unit}."
        return Value(self.status, unit=unit, reason=reason if self.bounds else self.reason)

    def scaled(self, factor: float, unit: str | None) -> "Value":
        """Return it multiplied by a factor."""
        number = None if self.number is None else self.number * factor
        bounds = self.bounds and (self.bounds[0] * factor, self.bounds[1] * factor)
        return replace(self, number=number, bounds=bounds, unit=unit)


def value_of(result: CompoundResult, quantity: str) -> Value:
    """Return a compound's amount, area percent, height or area."""
    is_amount, number = quantity == "amount", getattr(result, quantity)
    unit, saturated = result.unit if is_amount else None, AmountFlag.SATURATED in result.flags
    if number is not None:
        return Value(result.status, number, (number, number), unit, saturated=saturated)
    bounds = None
    if result.status is CompoundStatus.NOT_DETECTED:
        # With neither a limit nor a unit, no calibration says how much could have been missed.
        unseen = result.detection_limit or (0 if result.unit else math.inf)
        bounds = 0.0, unseen if is_amount else 0.0
    elif is_amount and AmountFlag.BELOW_CALIBRATION in result.flags:
        bounds = 0.0, result.quantitation_limit or math.inf
    reason = None if result.reason == result.area_percent_reason else result.reason
    if quantity == "area_percent":
        reason = result.area_percent_reason or reason
    return Value(result.status, None, bounds, unit, reason)


class Values:
    """A sample's values. `results` has each compound's results that count, by injection."""

    def __init__(
        self, methods: Sequence[Method], results: Mapping[str, Mapping[int, CompoundResult]]
    ) -> None:
        self._results = results
        self.derived = {each.name: each for method in methods for each in method.derived}
        self._thresholds = {
            each.name: (each.odor_threshold, each.odor_threshold_unit or method.unit_of(each))
            for method in methods
            for each in method.compounds
            if each.odor_threshold
        }
        self._redefined = {
            each.name
            for method in methods
            for each in method.derived
            if each.name in results or not _is_same(each, self.derived[each.name])
        }

    def has_threshold(self, name: str) -> bool:
        """Tell whether the lab gave a compound's odor threshold."""
        return name in self._thresholds

    def of(self, name: str, quantity: str) -> dict[int, Value]:
        """Return a compound's or a derived value's quantity in each injection that counts."""
        if name in self._redefined:
            reason = f"The meaning of {name} has changed in the method. Reprocess the sample."
            return {0: Value(CompoundStatus.NOT_MEASURED, reason=reason)}
        if name in self.derived:
            return self._worked_out(self.derived[name], quantity)
        results = self._results.get(name, {})
        if quantity == "odor_activity":
            return {index: self._odor_activity(each) for index, each in results.items()}
        return {index: value_of(each, quantity) for index, each in results.items()}

    def _odor_activity(self, result: CompoundResult) -> Value:
        amount = value_of(result, "amount")
        threshold, unit = self._thresholds.get(result.compound, (None, None))
        if not threshold:
            return Value(result.status, reason="It has no odor_threshold in the method.")
        if factor := conversion_factor(amount.unit or "", unit or ""):
            return amount.scaled(factor / threshold, None)
        reason = f"Its odor threshold is in {unit}, and its amount in {amount.unit}. Use one unit."
        return Value(result.status, reason=reason if amount.unit else amount.reason)

    def _worked_out(self, derived: Derived, quantity: str) -> dict[int, Value]:
        parts = {name: self.of(name, quantity) for name in derived.parts}

        def part(name: str, injection: int) -> Value:
            """Return a part's value, from the nearest injection whose dilution suits it."""
            own = parts[name]
            nearest = min(own, key=lambda other: abs(other - injection), default=None)
            if nearest is None:
                return Value(CompoundStatus.NOT_MEASURED)
            if nearest != injection and quantity not in _OF_THE_SAMPLE:
                return Value(own[nearest].status, reason="It was read from another dilution.")
            return own[nearest]

        injections = sorted({index for own in parts.values() for index in own})
        return {
            index: _combined(derived, {name: part(name, index) for name in parts}, quantity)
            for index in injections
        }


def _is_same(one: Derived, other: Derived) -> bool:
    return (set(one.sum), one.ratio) == (set(other.sum), other.ratio)


def _combined(derived: Derived, parts: Mapping[str, Value], quantity: str) -> Value:
    """Return a sum or a ratio, in the unit of its first part.

    A part that is not detected is sound: it adds nothing to the number, and its detection limit
    to the upper bound. One that is there but too faint for an amount leaves only the bounds.
    """
    unit = next((part.unit for part in parts.values() if part.unit), None)
    sound, bounds, reason = [], [], None
    for name, part in parts.items():
        factor = conversion_factor(part.unit or "", unit or "")
        lack = _lack(name, part, quantity)
        if part.saturated or not part.bounds or math.isinf(part.bounds[1]):
            return Value(CompoundStatus.NOT_MEASURED, reason=lack)
        if not factor:
            mismatch = f"{name} is in {part.unit or 'no unit'}, which cannot become {unit}."
            return Value(CompoundStatus.NOT_MEASURED, reason=mismatch)
        if part.number is None and part.status is not CompoundStatus.NOT_DETECTED:
            reason = reason or lack
        sound.append(part.scaled(factor, unit))
        bounds.append((part.bounds[0] * factor, part.bounds[1] * factor))
    if derived.sum:
        numbers = [part.number for part in sound if part.number is not None]
        total = math.fsum(numbers) if numbers and not reason else None
        within = math.fsum(low for low, _ in bounds), math.fsum(high for _, high in bounds)
        status = CompoundStatus.FOUND if numbers or reason else CompoundStatus.NOT_DETECTED
        return Value(status, total, within, unit, reason)
    (above, below), ((low, high), (least, most)) = sound, bounds
    if not (below.number and least):
        lack = _lack(derived.ratio[1], below, quantity)
        return Value(CompoundStatus.NOT_MEASURED, reason=lack)
    ratio = None if above.number is None else above.number / below.number
    return Value(above.status, ratio, (low / most, high / least), None, reason)


def _lack(name: str, part: Value, quantity: str) -> str:
    """Say why a part cannot be used."""
    if part.saturated:
        return f"{name} is saturated."
    if part.status is CompoundStatus.FOUND:
        return f"{name} has no {quantity.replace('_', ' ')}. {part.reason or ''}".strip()
    if part.status is CompoundStatus.NOT_DETECTED and part.bounds and math.isinf(part.bounds[1]):
        return f"{name} is not detected, and no calibration says how much could be missed."
    return f"{name} is {part.status.replace('_', ' ')}."
