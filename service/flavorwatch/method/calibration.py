"""Calibrants in, one curve a compound out. A curve that fits badly says so and gives no amounts."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from flavorwatch.method.corrections import DroppedPoint
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.fitting import Fit, amount_at, rising_fits
from flavorwatch.method.known import amount_columns, known_amount
from flavorwatch.method.preparation import preparation_of
from flavorwatch.method.responses import (
    DETECTION_NOISES,
    QUANTITATION_NOISES,
    Reading,
    reading_of,
)
from flavorwatch.method.results import CompoundSignal
from flavorwatch.wording import sentence

# Bioanalytical practice: 20% at the lowest level for 15% elsewhere, and three calibrants in four.
_LOWEST_LEVEL_LEEWAY = 4 / 3
_SHARE_KEPT = 0.75
_FEWEST_AFTER_REJECTION = 5


@dataclass(frozen=True, slots=True)
class Calibrant:
    """A calibration run's name, signals and sheet values, and the curves it was dropped from."""

    name: str
    signals: tuple[CompoundSignal, ...]
    values: Mapping[str, str]
    dropped: tuple[DroppedPoint, ...] = ()


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """A calibrant on a curve: its amount in the vial, its response and the amount read back."""

    run: str
    amount: float
    response: float
    read_back: float


@dataclass(frozen=True, slots=True)
class Curve:
    """One compound's calibration, or in `problem` the reason why it has none.

    The response, over its internal standard's if any, is `c0 + c1 x + c2 x²` for the amount x.
    `standard_response` is that standard's median among the calibrants, and `response_per_height`
    turns noise into a response. `left_out` has a sentence for each calibrant that was not used.
    """

    compound: str
    unit: str | None
    problem: str | None = None
    response: str | None = None
    shape: str | None = None
    weighting: str | None = None
    coefficients: tuple[float, ...] = ()
    error_percent: float | None = None
    lowest: float | None = None
    highest: float | None = None
    detection_limit: float | None = None
    quantitation_limit: float | None = None
    standard_response: float | None = None
    response_per_height: float | None = None
    points: tuple[CurvePoint, ...] = ()
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Calibration:
    """The curves of the compounds for which the calibrants state amounts."""

    curves: tuple[Curve, ...]


@dataclass(frozen=True, slots=True)
class _Level:
    run: str
    amount: float
    reading: Reading


def calibrate(method: Method, calibrants: Sequence[Calibrant]) -> Calibration:
    """Fit every compound that the calibrants hold. Their order does not matter."""
    levels, left_out = defaultdict(list), defaultdict(list)
    for calibrant in calibrants:
        signals = {signal.compound: signal for signal in calibrant.signals}
        for compound, column in amount_columns(method, calibrant.values):
            if method.is_standard(compound):
                continue
            try:
                _check_kept(method, compound, calibrant)
                if amount := _in_vial(method, compound, calibrant.values, column):
                    reading = reading_of(compound, signals)
                    levels[compound.name].append(_Level(calibrant.name, amount, reading))
            except ValueError as error:
                left_out[compound.name].append(f"{calibrant.name}: {error}")
    return Calibration(
        tuple(
            _curve(method, compound, levels[compound.name], sorted(left_out[compound.name]))
            for compound in method.compounds
            if levels[compound.name] or left_out[compound.name]
        )
    )


def limit_of(coefficients: Sequence[float], lowest: CurvePoint, response: float) -> float:
    """Return the amount that gives a small response, by the curve or in proportion to its foot.

    The larger is taken, because an intercept can put either one too low.
    """
    by_curve = min(amount_at(coefficients, response), lowest.amount)
    return max(by_curve, lowest.amount * response / lowest.response)


def _check_kept(method: Method, compound: Compound, calibrant: Calibrant) -> None:
    for point in calibrant.dropped:
        if method.find(point.compound) is compound:
            raise ValueError(sentence(f"Dropped by {point.who}: {point.reason}"))


def _in_vial(method: Method, compound: Compound, values: Mapping[str, str], column: str) -> float:
    factor, unit = preparation_of(values).scale(method.unit_of(compound), method.nominal_mass_g)
    if unit != method.unit_of(compound):
        raise ValueError("A calibrant's amount is the vial's. Leave its sample mass empty.")
    return known_amount(method, compound, values, column) / factor


def _curve(method: Method, compound: Compound, levels: list[_Level], left_out: list[str]) -> Curve:
    levels = sorted(levels, key=lambda level: (level.amount, level.run, level.reading.signal.area))
    tolerance, unit = method.calibration_tolerance_percent, method.unit_of(compound)
    fewest = max(_SHARE_KEPT * len(levels), _FEWEST_AFTER_REJECTION)
    kept, fit = levels, _best_fit(compound, levels, tolerance)
    while not (fit and _passes(fit, kept, tolerance)):
        if len(kept) - 1 < fewest:
            problem = _problem(compound, levels, left_out, tolerance)
            return Curve(compound.name, unit, problem, left_out=tuple(left_out))
        fewer = ([level for level in kept if level is not outlier] for outlier in kept)
        trials = ((each, _best_fit(compound, each, tolerance)) for each in fewer)
        kept, fit = min(trials, key=lambda trial: trial[1].cost if trial[1] else float("inf"))
    rejected = [
        f"{each.run}: It lies off the curve of the others." for each in levels if each not in kept
    ]
    return _accepted(compound.name, unit, fit, kept, (*left_out, *rejected))


def _best_fit(compound: Compound, levels: Sequence[_Level], tolerance: float) -> Fit | None:
    amounts = [level.amount for level in levels]
    fits = [
        fit
        for response in (("area", "height") if compound.response == "auto" else [compound.response])
        if levels
        for fit in rising_fits(
            compound, response, amounts, [level.reading.ratio(response) for level in levels]
        )
    ]
    return min(fits, key=lambda fit: (not _passes(fit, levels, tolerance), fit.cost), default=None)


def _passes(fit: Fit, levels: Sequence[_Level], tolerance: float) -> bool:
    return all(
        abs(deviation) <= tolerance * (_LOWEST_LEVEL_LEEWAY if e.amount == levels[0].amount else 1)
        for deviation, e in zip(fit.deviations_percent, levels, strict=True)
    )


def _problem(compound: Compound, levels: list[_Level], left_out: list[str], limit: float) -> str:
    if not levels:
        return f"No calibrant could be used. {left_out[0]}"
    if compound.curve == "quadratic" and len({level.amount for level in levels}) < 4:
        return "A quadratic calibration needs four levels. Run more, or set curve to auto."
    remedy = "Check the known amounts, or run the calibrants again."
    if (fit := _best_fit(compound, levels, limit)) is None:
        return f"The calibrants' response does not rise with their amount. {remedy}"
    pairs = zip(fit.deviations_percent, levels, strict=True)
    deviation, worst = max(pairs, key=lambda pair: abs(pair[0]))
    return (
        f"The calibration fits badly: {worst.run} reads back {deviation:+.0f}% "
        f"from its known amount, and the limit is {limit:g}%. {remedy}"
    )


def _accepted(
    name: str, unit: str | None, fit: Fit, levels: list[_Level], left_out: tuple[str, ...]
) -> Curve:
    ratios = [level.reading.ratio(fit.response) for level in levels]
    points = tuple(
        CurvePoint(level.run, level.amount, ratio, amount_at(fit.coefficients, ratio))
        for level, ratio in zip(levels, ratios, strict=True)
    )
    foot = levels[0].reading
    per_height = foot.size(fit.response) / foot.size("height")
    noise = foot.noise_ratio(fit.response, per_height)
    detection, quantitation = (
        limit_of(fit.coefficients, points[0], multiple * noise) if noise else None
        for multiple in (DETECTION_NOISES, QUANTITATION_NOISES)
    )
    standards = [level.reading.divisor(fit.response) for level in levels]
    return Curve(
        name,
        unit,
        response=fit.response,
        shape=fit.shape,
        weighting=fit.weighting,
        coefficients=fit.coefficients,
        error_percent=fit.error_percent,
        lowest=points[0].amount,
        highest=points[-1].amount,
        detection_limit=detection,
        quantitation_limit=quantitation,
        standard_response=statistics.median(standards) if foot.standard else None,
        response_per_height=per_height,
        points=points,
        left_out=left_out,
    )
