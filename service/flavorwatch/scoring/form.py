"""One form of a model, ready to answer: its ONNX session behind its guards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flavorwatch.arrays import Floats, Mask
from flavorwatch.scoring.domain import Ruler
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.manifest import Predictor, Tolerance
from flavorwatch.scoring.prediction import Driver, Prediction, PredictionStatus
from flavorwatch.scoring.readings import Readings
from flavorwatch.scoring.session import Session
from flavorwatch.wording import listing

DRIVERS = 5
# Trying every input would cost a row each, so only the likeliest drivers are tried.
DRIVER_CANDIDATES = 6
# The share of its interval's width by which peaks off the scale may move a value.
MAX_SHIFT = 0.125


class Form:
    """A predictor, and where its inputs lie among the bundle's."""

    def __init__(self, predictor: Predictor, session: Session, inputs: Sequence[Input]) -> None:
        self.predictor, self._session = predictor, session
        position = {each.name: index for index, each in enumerate(inputs)}
        self._columns = np.array([position[name] for name in predictor.inputs])
        self._bench = [
            (i, inputs[i].name) for i in self._columns if inputs[i].quantity is Quantity.BENCH
        ]
        self._ruler = Ruler(predictor.domain.extents)
        self._effects = np.array(predictor.effects)
        self._weights = self._effects**2 / (np.sum(self._effects**2) or 1.0)

    def awaited(self, values: Floats) -> list[str]:
        """Return the bench values that this form takes and the sample lacks."""
        return [name for index, name in self._bench if np.isnan(values[index])]

    def is_ready(self, values: Floats) -> bool:
        """Tell whether a sample has this form's inputs, but for a few that it can spare."""
        if 3 * len(self.awaited(values)) > len(self._bench):
            return False
        return self._tolerance(np.isnan(values[self._columns])) is not None

    def answer(self, readings: Readings, withheld: Prediction) -> Prediction:
        """Fill in a withheld prediction with the answer, or with the reason why there is none."""
        row, predictor = readings.values[self._columns], self.predictor
        missing = np.isnan(row)
        tolerance = self._tolerance(missing)
        if tolerance is None:
            most = predictor.tolerances[-1].unmeasured
            bears = f"at most {most} of ordinary weight" if most else "none"
            return replace(withheld, reason=f"{self._lacks(missing)} It can do without {bears}.")
        departure, assumed = self._ruler.measure(row), bool(readings.assumed)
        if fault := predictor.domain.fault(row, departure, predictor.inputs, assumed=assumed):
            return replace(withheld, reason=fault)
        tried = np.argsort(-self._effects * np.abs(departure.deviations))[:DRIVER_CANDIDATES]
        tried = tried[~missing[tried]]
        rows = np.tile(row, (1 + len(tried), 1))
        rows[1 + np.arange(len(tried)), tried] = self._ruler.medians[tried]
        outputs = self._session.run(rows)
        if not np.isfinite(outputs).all():
            return replace(withheld, reason="The model's output is not a number.")
        column = int(outputs[0].argmax()) if predictor.classes else predictor.column
        scores = score_of(outputs[:, column], classes=bool(predictor.classes))
        effects = sorted(zip(scores[0] - scores[1:], tried, strict=True), key=lambda e: -abs(e[0]))
        drivers = [Driver(predictor.inputs[i], float(e)) for e, i in effects[:DRIVERS] if e]
        reason = self._lacks(missing) if missing.any() else None
        given = replace(withheld, status=PredictionStatus.OK, reason=reason, drivers=tuple(drivers))
        given = self._with_outputs(given, outputs[0], column, tolerance.margin)
        if readings.off_scale is None or not (sides := readings.off_scale[self._columns]).any():
            return given
        names = listing(predictor.inputs[i] for i in np.flatnonzero(sides))
        reason = f"The answer depends on {names}, which was too large or too small to measure."
        return self._despite(sides, row, given) or replace(withheld, reason=reason)

    def _despite(self, sides: Floats, row: Floats, given: Prediction) -> Prediction | None:
        """Widen an answer for peaks off the scale, or return None if they could overturn it.

        The model takes a gap for a typical value, which such a peak is known not to be.
        """
        ends = np.select([sides > 0, sides < 0], [self._ruler.highs, self._ruler.lows], row)
        outputs = self._session.run(ends[None])[0]
        if given.value is None or given.lower is None or given.upper is None:
            classes = self.predictor.classes
            return given if classes and classes[outputs.argmax()] == given.label else None
        shift = float(outputs[self.predictor.column]) - given.value
        if not abs(shift) <= MAX_SHIFT * (given.upper - given.lower):
            return None
        return replace(given, lower=given.lower + min(shift, 0), upper=given.upper + max(shift, 0))

    def _with_outputs(
        self, given: Prediction, outputs: Floats, column: int, margin: float | None
    ) -> Prediction:
        value = float(outputs[column])
        if classes := self.predictor.classes:
            least = min(value, margin) if margin is not None else np.inf
            plausible = tuple(c for c, p in zip(classes, outputs, strict=True) if p >= least)
            return replace(
                given,
                label=classes[column],
                probability=min(value, 1.0),
                plausible_labels=plausible,
            )
        if margin is None:
            return replace(given, value=value)
        return replace(given, value=value, lower=value - margin, upper=value + margin)

    def _tolerance(self, missing: Mask) -> Tolerance | None:
        # One input that carries a third of the model counts as a third of its inputs.
        lacking = max(missing.sum(), round(self._weights[missing].sum() * len(missing)))
        return next((t for t in self.predictor.tolerances if t.unmeasured >= lacking), None)

    def _lacks(self, missing: Mask) -> str:
        names = [self.predictor.inputs[i] for i in np.argsort(-self._weights) if missing[i]]
        return (
            f"Unmeasured: {len(names)} of the model's {len(missing)} inputs ({listing(names, 3)})."
        )


def score_of(outputs: Floats, *, classes: bool) -> Floats:
    """Return outputs on the scale of effects: log odds, which do not saturate, for a class."""
    if not classes:
        return outputs
    bounded = np.clip(outputs, 1e-12, 1 - 1e-12)
    return np.log(bounded / (1 - bounded))
