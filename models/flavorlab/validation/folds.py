"""Splitting rows into folds, so that the rows of a group never sit on both sides."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from flavorwatch.arrays import Floats, Ints, Mask

# One value a row: floats for regression, text for classification.
Target = NDArray[Any]
# One label a row, or None if every row stands alone.
Groups = NDArray[Any] | None
LARGEST_SMALL_GROUP = 8


def is_classes(target: Target) -> bool:
    """Tell whether a target holds class labels, as anything but floats does."""
    return target.dtype.kind != "f"


def is_known(target: Target) -> Mask:
    """Return the rows that have a label or a number."""
    return np.asarray(target != "" if is_classes(target) else ~np.isnan(target))


def group_numbers(groups: ArrayLike | None, row_count: int) -> Ints:
    """Return the number of each row's group, counted from 0."""
    if groups is None:
        return np.arange(row_count)
    return np.unique(np.asarray(groups), return_inverse=True)[1].astype(np.int64)


def is_grouped(groups: Groups) -> bool:
    """Tell whether more than the odd row shares its group with another."""
    return groups is not None and len(set(groups)) < 0.95 * len(groups)


def joined_by(groups: Groups, replicates: Groups) -> Groups:
    """Return groups that part no replicates.

    Small groups merge. Seasons would all merge over a few stray copies, so in groups as large as
    that, a row moves to the group of its first replicate.
    """
    if groups is None or replicates is None:
        return replicates if groups is None else groups
    if len(groups) <= LARGEST_SMALL_GROUP * len(set(groups)):
        return _merged(groups, replicates)
    _, first, numbers = np.unique(replicates, return_index=True, return_inverse=True)
    return np.asarray(groups[first][numbers])


def group_means(values: Floats, numbers: Ints, count: int | None = None) -> Floats:
    """Average the rows of each of `count` groups. A group with no value in a column gets NaN."""
    sums, counts = np.zeros((2, count or numbers.max() + 1, *values.shape[1:]))
    np.add.at(sums, numbers, np.nan_to_num(values))
    np.add.at(counts, numbers, np.isfinite(values))
    return np.asarray(sums / np.where(counts, counts, np.nan))


@dataclass(frozen=True)
class Folds:
    """Shuffled folds, grouped if given groups and stratified if given classes.

    It serves as scikit-learn's `cv`. Its own splitters refuse a class or a set of groups smaller
    than `count`, which is ordinary inside a fold of a small study; this one gives fewer folds.
    """

    count: int = 5
    seed: int = 0

    def assign(self, target: Target, groups: ArrayLike | None = None) -> Ints:
        """Return the fold of each row."""
        numbers = group_numbers(groups, len(target))
        strata = group_numbers(target, len(target)) if is_classes(target) else 0 * numbers
        members = np.zeros((numbers.max() + 1, strata.max() + 1))
        np.add.at(members, (numbers, strata), 1)
        order = np.random.default_rng(self.seed).permutation(len(members))
        filled = np.zeros((min(self.count, len(members)), members.shape[1]))
        fold_of_group = np.empty(len(members), dtype=np.int64)
        for group in order:
            # The fold with the least of this group's classes, and of those the smallest.
            fold = np.lexsort((filled.sum(axis=1), filled @ members[group]))[0]
            filled[fold] += members[group]
            fold_of_group[group] = fold
        return fold_of_group[numbers]

    def split(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Yield the training rows and the held-out rows of each fold."""
        folds = self.assign(np.asarray(y), groups)
        for fold in np.unique(folds):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def get_n_splits(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> int:
        return min(self.count, int(group_numbers(groups, len(np.asarray(y))).max()) + 1)


def _merged(*groupings: Target) -> Target:
    """Return the smallest groups that part no group of any of these groupings."""
    size = len(groupings[0])
    # Each row is linked to the first row of each of its groups.
    found = (np.unique(each, return_index=True, return_inverse=True) for each in groupings)
    firsts = np.concatenate([first[numbers] for _, first, numbers in found])
    rows = np.tile(np.arange(size), len(groupings))
    links = coo_array((np.ones(len(rows)), (rows, firsts)), (size, size))
    return np.asarray(connected_components(links, directed=False)[1])
