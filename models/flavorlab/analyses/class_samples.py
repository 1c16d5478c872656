"""Samples with classes, as the orange and fingerprinting analyses take them."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from flavorlab.estimators.classifiers.order import reading_order
from flavorlab.estimators.preparation import median_imputer
from flavorlab.validation.folds import Target, group_means, group_numbers
from flavorwatch.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class ClassSamples:
    """Raw rows, each with its name, its class, its group's number and its experiment."""

    names: Target
    rows: Floats
    labels: Target
    groups: Ints
    experiments: Target

    @cached_property
    def classes(self) -> list[str]:
        """The labels in the order of their stages, or else of the alphabet."""
        labels = np.unique(self.labels).tolist()
        return [labels[position] for position in reading_order(labels)]

    @cached_property
    def codes(self) -> Ints:
        """Each row's position in `classes`."""
        return np.asarray(np.argmax(self.labels[:, None] == self.classes, axis=1))

    def where(self, kept: Mask | Ints) -> "ClassSamples":
        return ClassSamples(*(getattr(self, field.name)[kept] for field in fields(self)))

    def filled_rows(self) -> Floats:
        """Return the rows with medians in their gaps, for the analyses that hold nothing out."""
        return np.asarray(median_imputer().fit_transform(self.rows))

    def normalised(self) -> "ClassSamples":
        """Divide each row by its total, such as the total ion current."""
        return replace(self, rows=self.rows / np.nansum(self.rows, axis=1, keepdims=True))

    def averaged(self) -> "ClassSamples":
        """Average the rows of each group that share a class and an experiment."""
        keys = [group_numbers(k, len(k)) for k in (self.groups, self.labels, self.experiments)]
        _, first, sample = np.unique(keys, axis=1, return_index=True, return_inverse=True)
        return replace(self.where(first), rows=group_means(self.rows, sample))
