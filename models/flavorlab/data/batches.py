"""Finding the seasons or panels of a training set, whose samples share part of a model's error."""

from dataclasses import replace

import numpy as np

from flavorlab.data.dataset import Dataset, class_labels
from flavorlab.data.headers import is_batch
from flavorlab.data.replicates import MIN_GROUPS
from flavorlab.data.training_set import TrainingSet
from flavorlab.estimators.entry import Task
from flavorwatch.tables.table import Table

# With fewer different ratings each, groups are samples in replicate rather than batches.
MIN_RATINGS = 3


def with_batches(data: TrainingSet, group: str | None) -> TrainingSet:
    """Give numeric targets their batches, from `group` or else from a column named like one.

    Of several such columns the coarsest is taken. One that was made an input is passed over.
    """
    sheet = data.sheet
    if sheet is None:
        return data
    taken = {each.name for each in data.inputs}
    taken |= {dataset.target_name for dataset in data.datasets}
    named = [column for column in sheet.columns if is_batch(column) and column not in taken]
    columns = (
        [sheet.find(group)] if group else sorted(named, key=lambda c: len(set(sheet.texts(c))))
    )
    for column in filter(None, columns):
        datasets = [_batched(dataset, sheet, column) for dataset in data.datasets]
        if any(dataset.batches is not None for dataset in datasets):
            noted = datasets if group else [_noted(dataset, column) for dataset in datasets]
            return replace(data, datasets=noted, batch_column=column)
    return data


def _batched(dataset: Dataset, sheet: Table, column: str) -> Dataset:
    by_line = dict(zip(sheet.lines, class_labels(sheet.texts(column)), strict=True))
    batches = np.array([by_line[line] for line in dataset.lines])
    batched, ratings = (
        replace(dataset, batches=batches),
        {*zip(batches, dataset.target, strict=True)},
    )
    suits = dataset.task is Task.REGRESSION and len(ratings) >= MIN_RATINGS * len(set(batches))
    return batched if suits and batched.fold_group_count >= MIN_GROUPS else dataset


def _noted(dataset: Dataset, column: str) -> Dataset:
    note = (
        f"{column!r} names batches, so validation leaves out whole ones. "
        "To group by another column, add --group."
    )
    return replace(dataset, notes=(*dataset.notes, note))
