"""Whether a row is like those that a model learnt from. A model itself answers anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from flavorwatch.arrays import Floats, Mask
from flavorwatch.scoring.inputs import Part

# A row whose quantity or unit had to be assumed gets this share of the usual room for its level.
ASSUMED_LEVEL_SHARE = 0.6
# One input moves by at most this much a step, however widely it ranged: four steps are tenfold.
MAX_LOG_STEP = 0.6
MIN_FOR_LEVEL = 5


class Extent(Part):
    """The training values of one input.

    An input that was never negative is judged as `log(value + offset)`, and `centre` and `spread`
    are on that scale. `usual` is its median where detected, if it counts towards a row's level.
    `weight` is its share in a row's scale, which rests on the steadiest inputs.
    """

    low: float
    median: float
    high: float
    offset: PositiveFloat | None
    centre: float
    spread: PositiveFloat
    usual: PositiveFloat | None
    weight: NonNegativeFloat = 0.0


@dataclass(frozen=True)
class Departure:
    """How one row differs from the training rows. An unmeasured input does not differ.

    `level` is the median log ratio of the detected inputs to their usual values. `deviations` are
    standard scores, and `excess` counts the steps above (+) or below (-) each input's range.
    `scale` is the weighted mean log ratio to the medians, over `scale_share` of the weights.
    """

    detected_share: float
    level: float
    deviations: Floats
    excess: Floats
    distance: float
    scale: float
    scale_share: float


class Limits(Part):
    """How far a `Departure` may go."""

    detected_share: float
    level: float
    above: float
    below: float
    distance: float
    scale: float | None = None


class Domain(Part):
    """A few numbers for each input, and limits on the whole row. It holds no training row."""

    extents: tuple[Extent, ...]
    limits: Limits

    def fault(
        self, row: Floats, departure: Departure, names: Sequence[str], *, assumed: bool = False
    ) -> str | None:
        """Return why a row is outside the domain, or None if it is inside."""
        limits = self.limits
        if departure.detected_share < limits.detected_share or not np.nan_to_num(row).any():
            return (
                f"Only {departure.detected_share:.0%} of the model's inputs were detected, "
                "as in a blank or a failed injection."
            )
        if abs(departure.level) > limits.level * (ASSUMED_LEVEL_SHARE if assumed else 1):
            return (
                f"The values are {np.exp(abs(departure.level)):.3g} times "
                f"{'higher' if departure.level > 0 else 'lower'} than the model's training "
                "samples. Check the units and the injection."
            )
        beyond = np.maximum(departure.excess / limits.above, -departure.excess / limits.below)
        if beyond.max() > 1:
            worst = int(beyond.argmax())
            extent = self.extents[worst]
            return (
                f"{names[worst]} is {row[worst]:.3g}, far outside the {extent.low:.3g} to "
                f"{extent.high:.3g} that the model was trained on."
            )
        if departure.distance > limits.distance:
            most = ", ".join(names[i] for i in np.argsort(-np.abs(departure.deviations))[:3])
            return f"The profile is unlike the model's training samples, most of all in {most}."
        # With some of the steady inputs unmeasured, the scale is that much less certain.
        if limits.scale and abs(departure.scale) * np.sqrt(departure.scale_share) > limits.scale:
            weights = np.array([each.weight for each in self.extents]) * (row > 0)
            steady = ", ".join(names[i] for i in np.argsort(-weights)[:3] if weights[i])
            return (
                f"The values that vary least ({steady}) are {np.exp(abs(departure.scale)):.2g} "
                f"times {'higher' if departure.scale > 0 else 'lower'} than in the model's "
                "training samples. Check the units, the dilution and the detector."
            )
        return None


class Ruler:
    """Measures rows against extents."""

    def __init__(self, extents: Sequence[Extent]) -> None:
        columns = [
            (e.low, e.median, e.high, e.offset, e.centre, e.spread, e.usual) for e in extents
        ]
        self.lows, self.medians, self.highs, self._offset, self._centre, self._spread, usual = (
            np.array(columns, dtype=np.float64).T
        )
        self._log_usual, self._weights = np.log(usual), np.array([e.weight for e in extents])
        self._logged: Mask = ~np.isnan(self._offset)
        self._step = np.where(self._logged, np.minimum(self._spread, MAX_LOG_STEP), self._spread)

    def measure(self, row: Floats) -> Departure:
        known = ~np.isnan(row)
        counted = known & ~np.isnan(self._log_usual)
        detected = counted & (row > 0)
        ratios = np.sort(np.log(row[detected]) - self._log_usual[detected])
        scaled = on_scale(row, self._offset)
        deviations = np.where(known, (scaled - self._centre) / self._spread, 0.0)
        excess = np.where(known, (scaled - np.clip(scaled, *self._range)) / self._step, 0.0)
        middle = (len(ratios) - 1) // 2
        steady = (self._weights > 0) & (row > 0)
        weights = self._weights[steady]
        return Departure(
            float(detected.sum() / counted.sum()) if counted.any() else float(row[known].any()),
            float(ratios[middle] + ratios[~middle]) / 2 if len(ratios) else 0.0,
            deviations,
            excess,
            float(np.sqrt(np.square(np.clip(deviations, -10, 10)).sum() / max(known.sum(), 1))),
            float(np.log(row[steady] / self.medians[steady]) @ weights / (weights.sum() or 1.0)),
            float(weights.sum()),
        )

    def profile(self, row: Floats, departure: Departure) -> Floats:
        """Return a row's standard scores at the usual level, with NaN where unmeasured.

        The size of an injection then hardly counts, given compounds enough to tell it by.
        """
        counted = ~np.isnan(self._log_usual)
        factor = np.exp(-departure.level) if counted.sum() >= MIN_FOR_LEVEL else 1.0
        scaled = on_scale(np.where(counted, row * factor, row), self._offset)
        return np.asarray(np.clip((scaled - self._centre) / self._spread, -10, 10))

    @cached_property
    def _range(self) -> tuple[Floats, Floats]:
        return on_scale(self.lows, self._offset), on_scale(self.highs, self._offset)


def on_scale(values: Floats, offsets: Floats) -> Floats:
    """Return logs where there is an offset. A clearly negative value falls far below any range."""
    return np.where(np.isnan(offsets), values, np.log(np.maximum(values + offsets, 1e-300)))
