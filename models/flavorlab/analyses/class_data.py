"""Samples with classes, from a table or from a ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flavorlab.analyses.class_samples import ClassSamples
from flavorlab.data.dataset import class_labels
from flavorlab.data.source import Source
from flavorlab.data.table import UNSTATED_NOTE
from flavorlab.validation.folds import group_numbers
from flavorwatch.errors import UserError
from flavorwatch.tables.table import column_key
from flavorwatch.tables.text import suggestion
from flavorwatch.wording import listing

MOST_CLASSES = 40
MOST_EXPERIMENTS = 12


@dataclass(frozen=True)
class ClassData:
    """Samples, and what a report says of them. `left_out` pairs runs with the reason."""

    name: str
    target: str
    inputs: Sequence[str]
    samples: ClassSamples
    notes: Sequence[str]
    simulated: bool = False
    left_out: Sequence[tuple[str, str]] = ()

    def spanning(self, first: str, last: str) -> "ClassData":
        """Keep the inputs from one column to another."""
        start, end = sorted(position(name, self.inputs, "an input") for name in (first, last))
        samples = replace(self.samples, rows=self.samples.rows[:, start : end + 1])
        return replace(self, inputs=self.inputs[start : end + 1], samples=samples)


def position(name: str, known: Sequence[str], kind: str) -> int:
    """Return the index in `known` of a name that a user typed."""
    for spelling in (str, column_key):
        if spelling(name) in (keys := [spelling(each) for each in known]):
            return keys.index(spelling(name))
    raise UserError(f"{name!r} is not {kind}. {suggestion(name, known)}")


def load_classes(source: Source, target: str, experiment: str | None = None) -> ClassData:
    """Read the samples, taking a numeric target as classes. `experiment` names a batch column."""
    ignore = [*(source.ignore or ()), *([experiment] if experiment and source.table else [])]
    read = replace(source, ignore=ignore, classify=True).load([target])
    (data,), cells = read.datasets, {}
    if experiment and read.sheet:
        cells = dict(zip(read.sheet.lines, read.sheet.texts(experiment), strict=True))
    labels = class_labels([cells.get(line, "one") for line in data.lines])
    names, groups = np.array(read.names(data)), group_numbers(data.groups, len(labels))
    samples = ClassSamples(names, data.rows, data.target, groups, labels)
    if unplaced := samples.names[labels == ""].tolist():
        raise UserError(f"No experiment is given for {listing(unplaced)}. Check --experiment.")
    for kind, count, most in (
        ("classes", len(samples.classes), MOST_CLASSES),
        ("experiments", len(set(labels)), MOST_EXPERIMENTS),
    ):
        if count > most:
            raise UserError(
                f"There are {count} {kind}, and the limit is {most}. Merge or drop some."
            )
    notes = [note for note in data.notes if note != UNSTATED_NOTE]
    return ClassData(
        read.source, data.target_name, data.inputs, samples, notes, read.simulated, read.left_out
    )
