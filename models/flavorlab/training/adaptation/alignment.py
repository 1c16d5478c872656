"""Moving a model to a lab's own units, by taking that lab's typical sample for its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from flavorlab.algebra import varies
from flavorlab.data.dataset import Dataset
from flavorlab.export.prefix import behind_conversion
from flavorlab.training.adaptation.samples import LabSamples
from flavorlab.training.domain import fit_domain
from flavorlab.training.predictor import TrainedModel, describe
from flavorlab.validation.skill import LEAST_SKILL
from flavorwatch.arrays import Floats, Mask
from flavorwatch.scoring.bundle import Bundle
from flavorwatch.scoring.conformity import HALF_WIDTH
from flavorwatch.scoring.domain import Extent, Ruler
from flavorwatch.scoring.manifest import Errors, Predictor, Tolerance
from flavorwatch.wording import listing

MIN_SAMPLES = 30
# An input counts as the lab's if it is measured in this share of the rows, and detected in this.
MEASURED_SHARE, DETECTED_SHARE = 0.7, 0.2
# The share of a model's effect that may lie in inputs that the lab lacks.
MOST_LOST = 0.8


def measured_inputs(rows: Floats) -> Mask:
    """Return the columns that the lab has often enough to tell their typical value."""
    measured, detected = (~np.isnan(rows)).mean(axis=0), (np.nan_to_num(rows) != 0).mean(axis=0)
    return np.asarray((measured >= MEASURED_SHARE) & (detected >= DETECTED_SHARE) & varies(rows))


def sound_rows(samples: LabSamples) -> Mask:
    """Return the rows that are neither empty, nor blanks or failed injections beside the others."""
    filled = np.nan_to_num(samples.rows).any(axis=1)
    columns = np.flatnonzero(measured_inputs(samples.rows[filled]))
    if not len(columns) or filled.sum() < MIN_SAMPLES:
        return np.asarray(filled)
    rows, inputs = samples.rows[:, columns], [samples.inputs[i] for i in columns]
    domain = fit_domain(rows[filled], inputs, samples.numbers[filled])
    ruler, names = Ruler(domain.extents), [each.name for each in inputs]
    return np.array([not domain.fault(row, ruler.measure(row), names) for row in rows])


def move_target(
    bundle: Bundle, target: str, samples: LabSamples, sound: Mask
) -> list[TrainedModel] | str:
    """Return a target's forms on the lab's inputs, best first, or why none is of use there."""
    place = {each.name: index for index, each in enumerate(bundle.manifest.inputs)}
    has = measured_inputs(samples.rows[sound])
    forms, moved, reason = bundle.forms[target], [], ""
    for form in forms:
        columns = [place[name] for name in form.predictor.inputs]
        if form is forms[-1] or form.has_bench_values(np.where(has, 0.0, np.nan)):
            why = _why_immovable(form.predictor, has[columns])
            reason = reason or why or ""
            if not why:
                moved.append(_moved(bundle, form.predictor, columns, has[columns], samples, sound))
    return moved or reason


def errors_of(predictor: Predictor) -> Errors | None:
    """Return a predictor's errors, which format 1 gives only as its RMSE and R²."""
    accuracy = predictor.accuracy
    if predictor.errors or "rmse" not in accuracy:
        return predictor.errors
    spread = accuracy["rmse"] / np.sqrt(max(1 - accuracy["r2"], 1e-12))
    return Errors(target=spread, within=accuracy["rmse"])


def _skill(predictor: Predictor) -> float:
    """Return a predictor's R², or 1 if it was never measured. A moved one has only its errors."""
    if "r2" in predictor.accuracy or not (errors := predictor.errors):
        return predictor.accuracy.get("r2", 1.0)
    return 1 - (errors.within**2 + (errors.shared or 0.0) ** 2) / errors.target**2


def _lost_share(predictor: Predictor, given: Mask) -> float:
    squares = np.square(predictor.effects)
    return float(squares[~given].sum() / (squares.sum() or 1.0))


def _lost_variance(predictor: Predictor, given: Mask) -> float:
    """Return the explained variance that goes with the missing inputs, as if none stood in."""
    errors = errors_of(predictor)
    return errors.target**2 * _skill(predictor) * _lost_share(predictor, given) if errors else 0.0


def _why_immovable(predictor: Predictor, given: Mask) -> str | None:
    if predictor.classes:
        return (
            "Classes cannot be moved to other units, since a lab's typical sample may be of any "
            "class. Label the samples and use `flavorlab train`."
        )
    if predictor.withheld:
        return predictor.withheld
    skill, lost = _skill(predictor), _lost_share(predictor, given)
    if skill < LEAST_SKILL:
        return f"The model is not clearly better than a guess: R² {skill:z.2f} in its own lab."
    if not given.any() or lost > MOST_LOST or skill * (1 - lost) < LEAST_SKILL:
        order = np.argsort(predictor.effects)[::-1]
        lacking = listing((predictor.inputs[i] for i in order if not given[i]), 4)
        return f"Too much of the model rests on what is not measured here: {lacking}."
    return None


def _moved(
    bundle: Bundle,
    home: Predictor,
    columns: Sequence[int],
    given: Mask,
    samples: LabSamples,
    sound: Mask,
) -> TrainedModel:
    rows = samples.rows[sound][:, columns]
    pairs = zip(rows.T, home.domain.extents, given, strict=True)
    # A model that was never tried on gaps, as one from elsewhere, gets medians in their place.
    gap = np.nan if home.tolerances[-1].unmeasured else 0.0
    factors, shifts = np.array(
        [conversion(values, e) if has else (gap, e.median) for values, e, has in pairs]
    ).T
    onnx = behind_conversion(bundle.files[home.file], given, factors, shifts)
    inputs = [samples.inputs[i] for i, has in zip(columns, given, strict=True) if has]
    dataset = Dataset(
        samples.source,
        tuple(each.name for each in inputs),
        rows[:, given],
        home.target,
        np.full(len(rows), np.nan),
        samples.numbers[sound],
        np.flatnonzero(sound),
    )
    lost, errors = _lost_variance(home, given), errors_of(home)
    tolerances = [
        Tolerance(
            unmeasured=round(each.unmeasured * given.mean()),
            loss=each.loss,
            margin=each.margin and float(np.sqrt(each.margin**2 + HALF_WIDTH**2 * lost)),
        )
        for each in home.tolerances
    ]
    trained = describe(dataset, inputs, onnx, home.model, (), (), tolerances, home.column)
    if errors:
        within = float(np.sqrt(errors.within**2 + lost))
        errors = Errors(target=errors.target, within=within, shared=errors.shared)
    kept = {"samples": home.samples, "groups": home.groups, "composition": home.composition}
    changes = kept | {"errors": errors, "ranking_only": True}
    return replace(trained, predictor=trained.predictor.model_copy(update=changes))


def conversion(values: Floats, home: Extent) -> tuple[float, float]:
    """Return the factor and the shift that give a lab's values the typical size of a model's."""
    values = values[~np.isnan(values)]
    if home.offset is None:
        factor = home.spread / values.std()
        return float(factor), float(home.centre - factor * values.mean())
    # A negative area is baseline noise, and so not detected.
    detected = np.sort(np.log(values[values > 0])) if (values > 0).any() else np.zeros(1)
    if home.low == 0:
        # Both labs miss some peaks, by different limits, so the detected ones are compared.
        return float((home.usual or home.high) / np.exp(np.median(detected))), 0.0
    # The model's lab always found it, so here it was below the limit, and not absent.
    logs = np.append(detected, np.full(len(values) - len(detected), detected[0] - np.log(2)))
    log_offset = np.log(home.offset)

    def gap(log_factor: float) -> float:
        return float(np.logaddexp(logs + log_factor, log_offset).mean() - home.centre)

    start = home.centre - logs.mean()
    return float(np.exp(brentq(gap, start - 30, start + 30))), 0.0
