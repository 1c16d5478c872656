"""Giving a model from elsewhere its domain and intervals, from a table of reference samples."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from flavorlab.data.dataset import MIN_ROWS, Dataset, checked, read_inputs, read_target
from flavorlab.data.training_set import TrainingSet
from flavorlab.export.external import ExternalModel
from flavorlab.training.predictor import TrainedModel, describe
from flavorlab.training.tolerance import usual_tolerance
from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.folds import Folds, is_classes
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.scoring.manifest import Tolerance
from flavorwatch.scoring.session import Session
from flavorwatch.tables.reading import read_table
from flavorwatch.wording import listing


def reference_datasets(
    path: Path, targets: Sequence[str], ignore: Collection[str], foreign: ExternalModel
) -> list[Dataset]:
    """Return the table's complete rows for each target. One that it lacks is NaN throughout."""
    table = read_table(path, keys=targets)
    inputs, rows = read_inputs(table, [*filter(table.find, targets), *ignore])
    if foreign.input_count not in (0, len(inputs)):
        raise UserError(
            f"{foreign.name} takes {foreign.input_count} inputs, and {table.source} has "
            f"{len(inputs)} numeric columns: {listing(inputs)}. Add columns, or --ignore some."
        )
    # Nothing says what such a model makes of a gap.
    whole = ~np.isnan(rows).any(axis=1)
    if whole.sum() < MIN_ROWS:
        raise UserError(f"Too few rows: {table.source} needs {MIN_ROWS} that have every input.")
    rows, lines = rows[whole], np.array(table.lines)[whole]
    datasets = []
    for name in targets:
        dataset = Dataset(table.source, inputs, rows, name, np.full(len(rows), np.nan), None, lines)
        if table.find(name):
            target = read_target(table, name, classify=bool(foreign.classes))[whole]
            datasets.append(checked(replace(dataset, target=target)))
        else:
            note = f"The table has no {name!r}, so the model has no accuracy and no intervals."
            datasets.append(replace(dataset, notes=(note,)))
    return datasets


def wrap_models(study: TrainingSet, foreign: ExternalModel) -> Iterator[TrainedModel]:
    """Yield a predictor for each target, which tolerates no unmeasured input."""
    session = Session(foreign.onnx)
    for column, dataset in enumerate(study.datasets):
        outputs = session.run(dataset.rows)
        _check_outputs(outputs, foreign, study)
        passes, tolerance = [], Tolerance(unmeasured=0, loss=0.0, margin=None)
        if is_classes(dataset.target) or not np.isnan(dataset.target).all():
            predicted = (
                _by_class(outputs, foreign, dataset) if foreign.classes else outputs[:, column]
            )
            passes = [HeldOut(dataset.target, predicted, Folds(10).assign(dataset.target), ())]
            tolerance = usual_tolerance(dataset.rows, passes)
        yield describe(
            dataset,
            study.inputs,
            foreign.onnx,
            foreign.name,
            foreign.classes,
            passes,
            [tolerance],
            column,
        )


def _check_outputs(outputs: Floats, foreign: ExternalModel, study: TrainingSet) -> None:
    name, width, targets = foreign.name, outputs.shape[1], len(study.datasets)
    if not np.isfinite(outputs).all():
        raise UserError(f"{name} gives no number for some rows. Check the order of the columns.")
    if not foreign.classes and any(is_classes(dataset.target) for dataset in study.datasets):
        raise UserError(f"{name} does not name its classes. Give --class for each, in its order.")
    if width != (len(foreign.classes) or targets) or (foreign.classes and targets > 1):
        raise UserError(
            f"{name} has {width} outputs. Give as many --target, or one and as many --class."
        )
    if foreign.classes and (outputs.min() < -1e-6 or np.abs(outputs.sum(axis=1) - 1).max() > 1e-3):
        raise UserError(f"The outputs of {name} are not probabilities. Export it with a softmax.")


def _by_class(outputs: Floats, foreign: ExternalModel, dataset: Dataset) -> Floats:
    """Return the probabilities in the order of the table's sorted classes."""
    labels = np.unique(dataset.target).tolist()
    if set(labels) != set(foreign.classes):
        raise UserError(
            f"The model's classes are {listing(foreign.classes)}, and the table's are "
            f"{listing(labels)}. Give --class for each, in the order of the model's outputs."
        )
    return outputs[:, [foreign.classes.index(label) for label in labels]]
