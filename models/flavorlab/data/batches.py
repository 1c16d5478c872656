"""Finding the seasons or panels of a training set, whose samples share part of a model's error."""

from dataclasses import replace

import numpy as np

from flavorlab.data.dataset import Dataset, class_labels
from flavorlab.data.headers import is_batch
from flavorlab.data.leaks import stranger_note
from flavorlab.data.replicates import MIN_GROUPS
from flavorlab.data.training_set import TrainingSet
from flavorlab.estimators.entry import Task
from flavorwatch.scoring.inputs import Quantity
from flavorwatch.tables.table import Table

# With fewer different ratings each, groups are samples in replicate rather than batches.
MIN_RATINGS = 3


def with_batches(data: TrainingSet, group: str | None) -> TrainingSet:
    """Give numeric targets their batches, from `group` or else from a column named like one.

    Of several such columns the coarsest is taken. It is no input, unless it is a bench value.
    """
    sheet = data.sheet
    if sheet is None:
        return data
    taken = {each.name for each in data.inputs if each.quantity is Quantity.BENCH}
    taken |= {dataset.target_name for dataset in data.datasets}
    named = [column for column in sheet.columns if is_batch(column) and column not in taken]
    columns = (
        [sheet.find(group)] if group else sorted(named, key=lambda c: len(set(sheet.texts(c))))
    )
    for column in filter(None, columns):
        datasets = [_batched(dataset, sheet, column) for dataset in data.datasets]
        if any(dataset.batches is not None for dataset in datasets):
            found = replace(data, datasets=datasets, batch_column=column)
            return found if group else _without_input(found, column)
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


def _without_input(data: TrainingSet, column: str) -> TrainingSet:
    kept = [index for index, name in enumerate(data.datasets[0].inputs) if name != column]
    note = (
        f"{column!r} names batches, so it is no input, and validation leaves out whole ones. "
        "To group by another column, add --group."
    )
    datasets = [
        replace(
            each,
            inputs=tuple(each.inputs[index] for index in kept),
            rows=each.rows[:, kept],
            notes=(*(n for n in each.notes if n != stranger_note(column)), note),
        )
        for each in data.datasets
    ]
    return replace(data, datasets=datasets, inputs=tuple(data.inputs[index] for index in kept))
