"""One form of a model, ready to answer: its ONNX session behind its guards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flavorwatch.arrays import Floats, Mask
from flavorwatch.scoring.classes import ClassRuler
from flavorwatch.scoring.domain import Departure, Ruler
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.manifest import Predictor, Tolerance
from flavorwatch.scoring.prediction import ClassProbability, Driver, Prediction, PredictionStatus
from flavorwatch.scoring.readings import Readings
from flavorwatch.scoring.session import Session
from flavorwatch.wording import listing

DRIVERS = 5
# Trying every input would cost a row each, so only the likeliest drivers are tried.
DRIVER_CANDIDATES = 6
# The share of its interval's width by which peaks off the scale may move a value.
MAX_SHIFT = 0.125
# A label needs the sample to be at least this likely to be of one of the model's classes.
MIN_KNOWN_SHARE = 0.5
RANKING_ONLY = (
    "Only a ranking among this lab's samples: until rated samples anchor the model, "
    "the value is no rating and has no interval."
)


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
        if profiles := predictor.class_profiles:
            self._class_ruler = ClassRuler(np.array(profiles.centres), np.array(profiles.weights))
        self._slope = predictor.anchors.slope if predictor.anchors else 1.0
        self._effects = np.array(predictor.effects)
        self._weights = self._effects**2 / (np.sum(self._effects**2) or 1.0)

    def awaited(self, values: Floats) -> list[str]:
        """Return the bench values that this form takes and the sample lacks."""
        return [name for index, name in self._bench if np.isnan(values[index])]

    def has_bench_values(self, values: Floats) -> bool:
        """Tell whether a sample has two thirds of the bench values that this form takes."""
        return 3 * len(self.awaited(values)) <= len(self._bench)

    def is_ready(self, values: Floats) -> bool:
        """Tell whether a sample has this form's inputs, but for a few that it can spare."""
        if not self.has_bench_values(values):
            return False
        return self._tolerance(np.isnan(values[self._columns])) is not None

    def answer(self, readings: Readings, withheld: Prediction) -> Prediction:
        """Fill in a withheld prediction with the answer, or with the reason why there is none."""
        row, predictor = readings.values[self._columns], self.predictor
        if fault := predictor.withheld or (predictor.follows_gain and readings.gain_fault):
            return replace(withheld, reason=fault)
        missing = np.isnan(row)
        tolerance = self._tolerance(missing)
        if tolerance is None:
            most = predictor.tolerances[-1].unmeasured
            bears = f"at most {most} of ordinary weight" if most else "none"
            return replace(withheld, reason=f"{self._lacks(missing)} It can do without {bears}.")
        departure, assumed = self._ruler.measure(row), bool(readings.assumed)
        if fault := predictor.domain.fault(row, departure, predictor.inputs, assumed=assumed):
            return replace(withheld, reason=fault)
        outputs, drivers = self._run(row, departure)
        if not np.isfinite(outputs).all():
            return replace(withheld, reason="The model's output is not a number.")
        reason = self._lacks(missing) if missing.any() else None
        given = replace(withheld, status=PredictionStatus.OK, reason=reason, drivers=drivers)
        if not predictor.classes:
            given = self._with_value(given, outputs, tolerance.margin, readings.batch)
        elif (known := self._known_share(row, departure, outputs)) >= MIN_KNOWN_SHARE:
            given = self._with_label(given, outputs, tolerance.margin, known)
        else:
            reason = (
                f"The sample is unlike those of {predictor.classes[outputs.argmax()]!r}, the "
                "likeliest class. It may be of a class that the model was not trained on."
            )
            return replace(withheld, reason=reason)
        if readings.off_scale is not None and (sides := readings.off_scale[self._columns]).any():
            names = listing(predictor.inputs[i] for i in np.flatnonzero(sides))
            reason = f"The answer depends on {names}, which was too large or too small to measure."
            given = self._despite(sides, row, outputs, given) or replace(withheld, reason=reason)
        if predictor.ranking_only and given.status is PredictionStatus.OK:
            reason = " ".join(filter(None, (RANKING_ONLY, given.reason)))
            return replace(given, lower=None, upper=None, ranking_only=True, reason=reason)
        return given

    def _run(self, row: Floats, departure: Departure) -> tuple[Floats, tuple[Driver, ...]]:
        """Return a row's outputs, and the inputs whose medians would change them most."""
        predictor, medians = self.predictor, self._ruler.medians
        tried = np.argsort(-self._effects * np.abs(departure.deviations))[:DRIVER_CANDIDATES]
        tried = tried[~np.isnan(row[tried])]
        rows = np.tile(row, (1 + len(tried), 1))
        rows[1 + np.arange(len(tried)), tried] = medians[tried]
        outputs = self._session.run(rows)
        if not np.isfinite(outputs).all():
            return np.full(outputs.shape[1], np.nan), ()
        column = int(outputs[0].argmax()) if predictor.classes else predictor.column
        scores = self._slope * score_of(outputs[:, column], classes=bool(predictor.classes))
        effects = sorted(zip(scores[0] - scores[1:], tried, strict=True), key=lambda e: -abs(e[0]))
        return outputs[0], tuple(
            Driver(predictor.inputs[i], float(effect), bool(row[i] > medians[i]))
            for effect, i in effects[:DRIVERS]
            if effect
        )

    def _known_share(self, row: Floats, departure: Departure, outputs: Floats) -> float:
        if not (profiles := self.predictor.class_profiles):
            return 1.0
        profile = self._ruler.profile(row, departure)
        return self._class_ruler.known_share(profiles, profile, int(outputs.argmax()))

    def _despite(
        self, sides: Floats, row: Floats, before: Floats, given: Prediction
    ) -> Prediction | None:
        """Widen an answer for peaks off the scale, or return None if they could overturn it.

        The model takes a gap for a typical value, which such a peak is known not to be.
        """
        ends = np.select([sides > 0, sides < 0], [self._ruler.highs, self._ruler.lows], row)
        outputs = self._session.run(ends[None])[0]
        if given.value is None or given.lower is None or given.upper is None:
            classes = self.predictor.classes
            return given if classes and classes[outputs.argmax()] == given.label else None
        shift = self._slope * float((outputs - before)[self.predictor.column])
        if not abs(shift) <= MAX_SHIFT * (given.upper - given.lower):
            return None
        return replace(given, lower=given.lower + min(shift, 0), upper=given.upper + max(shift, 0))

    def _with_label(
        self, given: Prediction, outputs: Floats, margin: float | None, known: float
    ) -> Prediction:
        shares = dict(zip(self.predictor.classes, outputs.tolist(), strict=True))
        label = self.predictor.classes[outputs.argmax()]
        least = np.inf if margin is None else min(shares[label], margin)
        return replace(
            given,
            label=label,
            probability=known * min(shares[label], 1.0),
            plausible_labels=tuple(each for each, share in shares.items() if share >= least),
            probabilities=tuple(
                ClassProbability(c, known * min(p, 1.0)) for c, p in shares.items()
            ),
        )

    def _with_value(
        self, given: Prediction, outputs: Floats, margin: float | None, batch: str
    ) -> Prediction:
        value = float(outputs[self.predictor.column])
        if anchors := self.predictor.anchors:
            correction, usual = anchors.correction(batch), self.predictor.tolerances[0].margin
            for_gaps = anchors.slope**2 * max((margin or 0.0) ** 2 - (usual or 0.0) ** 2, 0.0)
            value = anchors.slope * value + correction.offset
            margin = float(np.sqrt(correction.margin**2 + for_gaps))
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
