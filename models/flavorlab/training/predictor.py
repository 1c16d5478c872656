"""One target's model: validated, fitted, exported and checked against its export."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from flavorlab.data.dataset import Dataset
from flavorlab.export.convert import export_model
from flavorlab.training.classes import fit_class_profiles
from flavorlab.training.domain import fit_domain, rounded, simulated_rows
from flavorlab.training.tolerance import measure_tolerances, usual_tolerance
from flavorlab.validation.conformal import covered_rows, error_parts
from flavorlab.validation.crossvalidation import HeldOut, cross_validate
from flavorlab.validation.fitting import fit_model, predict_rows
from flavorlab.validation.folds import Folds
from flavorlab.validation.skill import why_unskilled
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.scoring.domain import Domain, Ruler
from flavorwatch.scoring.form import score_of
from flavorwatch.scoring.inputs import Input
from flavorwatch.scoring.manifest import BatchResult, Check, Errors, Predictor, Tolerance
from flavorwatch.scoring.session import Session

# As a share of the target's standard deviation, or as a probability.
MAX_DISAGREEMENT = 1e-3
_CHECK_ROWS = 3
# A model follows the gain if doubling it moves the answers by this share of their spread.
_GAIN_SHARE = 0.15
# Effects are measured on about this many altered rows, and on no fewer real ones than this.
_ALTERED_ROWS, _LEAST_ROWS = 10_000, 12


@dataclass(frozen=True)
class TrainedModel:
    """A predictor with its ONNX file, and the evidence for its accuracy."""

    predictor: Predictor
    inputs: tuple[Input, ...]
    onnx: bytes
    dataset: Dataset
    passes: tuple[HeldOut, ...]


def train_predictor(
    dataset: Dataset,
    inputs: Sequence[Input],
    estimator: BaseEstimator,
    model_name: str,
    folds: Sequence[Folds],
) -> TrainedModel:
    """Cross-validate once for each of `folds`, then fit on every row.

    `inputs` describes the dataset's columns, in their order.
    """
    data = dataset.rows, dataset.target, dataset.groups
    passes = [cross_validate(estimator, *data, each, dataset.batches) for each in folds]
    return finish_predictor(dataset, inputs, fit_model(estimator, *data), model_name, passes)


def finish_predictor(
    dataset: Dataset,
    inputs: Sequence[Input],
    fitted: Any,
    model_name: str,
    held_out: Sequence[HeldOut],
    *,
    tolerant: bool = True,
) -> TrainedModel:
    """Export a fitted model. Unless `tolerant`, the folds' models are not asked to predict."""
    rows, classes = dataset.rows, held_out[0].classes
    onnx = export_model(fitted, len(inputs))
    _check_export(onnx, fitted, dataset, held_out[0], model_name)
    tolerances = (
        measure_tolerances(rows, held_out) if tolerant else [usual_tolerance(rows, held_out)]
    )
    labels = () if classes is None else tuple(classes.tolist())
    trained = describe(dataset, inputs, onnx, model_name, labels, held_out, tolerances)
    domain = trained.predictor.domain
    profiles = fit_class_profiles(rows, dataset.target, dataset.groups, domain) if labels else None
    changes = {"composition": _composition(fitted), "class_profiles": profiles}
    return replace(trained, predictor=trained.predictor.model_copy(update=changes))


def describe(
    dataset: Dataset,
    inputs: Sequence[Input],
    onnx: bytes,
    model_name: str,
    classes: tuple[str, ...],
    passes: Sequence[HeldOut],
    tolerances: Sequence[Tolerance],
    column: int = 0,
) -> TrainedModel:
    """Give an ONNX file its domain, its inputs' effects, its check rows and its accuracy."""
    session, digest = Session(onnx), hashlib.sha256(onnx).hexdigest()
    raw = np.array([each.is_raw for each in inputs])
    plain, doubled = session.run(dataset.rows), session.run(dataset.rows * (1 + raw))
    follows_gain = bool(np.mean((doubled - plain) ** 2) > _GAIN_SHARE**2 * plain.var(axis=0).mean())
    groups = dataset.fold_groups
    domain = fit_domain(dataset.rows, inputs, groups, raw & (not follows_gain))
    probes = simulated_rows(domain, _CHECK_ROWS)
    if tolerances[-1].unmeasured:
        probes[-1, :: len(inputs) // tolerances[-1].unmeasured + 1] = np.nan
    outputs = session.run(probes)
    if not np.isfinite(outputs).all():
        raise UserError(f"{model_name} gives no number for an ordinary row. Choose another model.")
    predictor = Predictor(
        target=dataset.target_name,
        classes=classes,
        model=model_name,
        # Named by content, so that a new bundle's files never overwrite those in use.
        file=f"model-{digest[:12]}.onnx",
        sha256=digest,
        column=column,
        samples=len(dataset.rows),
        groups=None if groups is None else len(set(groups)),
        accuracy=_accuracy(passes),
        tolerances=tuple(tolerances),
        inputs=tuple(each.name for each in inputs),
        effects=_effects(session, dataset.rows, domain, None if classes else column),
        domain=domain,
        checks=tuple(
            Check(row=[None if np.isnan(value) else value for value in row], outputs=output)
            for row, output in zip(probes.tolist(), outputs.tolist(), strict=True)
        ),
        withheld=why_unskilled(passes[0], dataset.groups) if passes else None,
        errors=_errors(passes[0]) if passes and not classes else None,
        follows_gain=follows_gain,
    )
    return TrainedModel(predictor, tuple(inputs), onnx, dataset, tuple(passes))


def _check_export(onnx: bytes, fitted: Any, dataset: Dataset, held: HeldOut, name: str) -> None:
    """Compare on the real rows, whose rounded values sit on thresholds, and on them with gaps."""
    gaps = np.random.default_rng(0).random(dataset.rows.shape) < 0.1
    rows = np.vstack([dataset.rows, np.where(gaps, np.nan, dataset.rows)])
    expected = predict_rows(fitted, rows, held.classes).reshape(len(rows), -1)
    worst = np.abs(Session(onnx).run(rows) - expected).max()
    if not worst <= MAX_DISAGREEMENT * (dataset.target.std() if held.classes is None else 1.0):
        raise UserError(
            f"The ONNX export of {name} for {dataset.target_name!r} differs from its Python model "
            f"by up to {worst:.3g}, so nothing was written. Choose another model."
        )


def _accuracy(passes: Sequence[HeldOut]) -> dict[str, float]:
    each = [p.metrics() | {"coverage": covered_rows(p).mean()} for p in passes]
    return {key: rounded(fmean(e[key] for e in each)) for key in each[0]} if each else {}


def _errors(held: HeldOut) -> Errors:
    errors, spread = held.predicted - held.truth, rounded(held.truth.std())
    if held.batches is None:
        return Errors(target=spread, within=rounded(held.metrics()["rmse"]))
    covered = covered_rows(held)
    results = [
        BatchResult(name=name, bias=rounded(errors[own].mean()), coverage=covered[own].mean())
        for name in np.unique(held.batches).tolist()
        for own in [held.batches == name]
    ]
    within, shared = map(rounded, error_parts(errors, held.batches))
    worst = min(results, key=lambda result: (result.coverage, -abs(result.bias)))
    return Errors(target=spread, within=within, shared=shared, worst_batch=worst)


def _composition(fitted: Any) -> str:
    """Return what a model that chooses among kinds of model chose, or "" for any other."""
    return str(getattr(fitted[-1] if isinstance(fitted, Pipeline) else fitted, "composition_", ""))


def _effects(
    session: Session, rows: Floats, domain: Domain, column: int | None
) -> tuple[float, ...]:
    """Return the root mean square change of a prediction when an input is set to its median."""
    medians = Ruler(domain.extents).medians
    count = max(_ALTERED_ROWS // len(medians), _LEAST_ROWS)
    changes = []
    for row in np.random.default_rng(0).permutation(rows)[:count]:
        before = session.run(row[None])[0]
        output = int(before.argmax()) if column is None else column
        after = []
        # In blocks, since all at once would take the square of a wide table's width.
        for block in np.array_split(np.arange(len(row)), len(row) // 500 + 1):
            altered = np.tile(row, (len(block), 1))
            altered[np.arange(len(block)), block] = medians[block]
            after.append(session.run(altered)[:, output])
        scores = score_of(np.concatenate([before[[output]], *after]), classes=column is None)
        changes.append(scores[1:] - scores[0])
    return tuple(map(rounded, np.sqrt(np.mean(np.square(changes), axis=0))))
