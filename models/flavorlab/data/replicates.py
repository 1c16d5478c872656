"""Finding replicates, which must stay in one fold: by their ids, their names and their values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from flavorlab.algebra import varies
from flavorlab.estimators.preparation import LogScale, median_imputer
from flavorlab.validation.folds import (
    Groups,
    Target,
    group_numbers,
    is_classes,
    is_known,
    joined_by,
)
from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.tables.table import column_key

# The fewest groups, in all and of each class, that folds can be made of.
MIN_GROUPS = 3
MOST_COPIES = 8
# Rows are near-copies if they are this much nearer to each other than to any other row. The looser
# ratio holds only if this share of the rows are in sets of one size, since chance makes a few.
SURE_RATIO, LIKELY_RATIO, HABIT_SHARE = 0.15, 0.6, 0.5
# In fewer dimensions, different samples often lie close together.
MIN_INPUTS = 5
_FAR = 1e4
_NAMED_REPLICATE = re.compile(
    r"(.*?\w)(?:[\s_.(-]+|(?<=\d))(?:rep|repl|replicate|inj|injection|dup|tech)[\s_.#-]*(?:\d+|[a-z])\)?"
    r"(?:\.[a-z.]+)?",
    re.I,
)
_NUMBERED = re.compile(
    r"(.*\w)(?:[\s_.-]+r?\d|[\s_.-]+[a-f]|(?<=\d)(?:r\d|[a-f]))(?:\.[a-z.]+)?", re.I
)


@dataclass(frozen=True)
class Ties:
    """Each row's group, or None if every row stands alone; what made them; and notes on that."""

    groups: Groups
    by: str
    notes: list[str]


def tie_replicates(
    ids: Mapping[str, Target], rows: Floats, targets: Sequence[Target], given: Groups = None
) -> Ties:
    """Join the `given` groups wherever they would part replicates. `ids` are the id columns."""
    found = []
    if column := _replicate_column(ids, targets):
        found.append((ids[column], column, f"Rows that share their {column!r} are replicates"))
    for column, names in ids.items():
        if (stems := _stems(names, targets)) is not None:
            found.append(
                (stems, column, f"Rows whose {column!r} differs in its ending are replicates")
            )
    if (copies := near_copies(rows, targets)) is not None:
        found.append((copies.astype(str), "near-copies", "Some rows are near-copies of others"))
    groups, by, notes = given, "", []
    for labels, source, note in found:
        own = np.where(labels == "", np.char.mod("\n%d", np.arange(len(rows))), labels)
        parts = len({*zip(own, group_numbers(groups, len(rows)), strict=True)}) > len(set(own))
        if parts:
            groups, by = joined_by(groups, own), by or source
            notes.append(f"{note}, and were kept together.")
    return Ties(groups, by, notes)


def shared_ids(ids: Mapping[str, Target]) -> list[str]:
    """Return the id columns in which some rows share a value, those with the most values first."""
    counts = {column: len(set(own[own != ""])) for column, own in ids.items()}
    shared = (column for column, own in ids.items() if 1 < counts[column] < (own != "").sum())
    return sorted(shared, key=lambda column: -counts[column])


def near_copies(rows: Floats, targets: Sequence[Target]) -> Ints | None:
    """Return a number for each row that its near-copies share, or None if there are none.

    A tight class looks like a set of copies, and is not taken for one.
    """
    varied = rows[:, varies(rows)]
    if varied.shape[1] < MIN_INPUTS or len(rows) <= 2 * MIN_GROUPS:
        return None
    # Only copies that share a class can leak it, so the classes are set far apart.
    classes = [target for target in targets if is_classes(target)]
    apart = [_FAR * group_numbers(labels, len(rows)) for labels in classes]
    search = NearestNeighbors(n_neighbors=min(MOST_COPIES, len(rows) // MIN_GROUPS))
    distances, nearest = search.fit(np.column_stack([_profiles(varied), *apart])).kneighbors()
    # Exact copies are 0 apart, give or take rounding, and only the step away from them is a gap.
    ratios = (distances[:, :-1] + 1e-2) / (distances[:, 1:] + 1e-2)
    ratios[distances[:, 1:] > _FAR / 2] = 1.0
    before_gap = np.arange(ratios.shape[1]) <= ratios.argmin(axis=1, keepdims=True)
    for ratio, least_share in (LIKELY_RATIO, HABIT_SHARE), (SURE_RATIO, 0.0):
        near = before_gap & (ratios.min(axis=1, keepdims=True) < ratio)
        copies = _mutual_groups(nearest, near, classes)
        rows_by_size = np.bincount(np.bincount(copies)[copies])
        if rows_by_size[2:].max(initial=0) > least_share * len(rows):
            return copies
    return None


def _profiles(rows: Floats) -> Floats:
    """Return standardised logs, less each row's level, which differs between injections."""
    scale = LogScale().fit(rows)
    values = median_imputer().fit_transform(scale.transform(rows))
    values -= np.median(values, axis=0)
    # Never the smaller spread, or one steady column would outweigh all the others.
    spreads = values.std(axis=0)
    if scale.logged_.sum() >= 2 * MIN_INPUTS:
        found = scale.logged_ & (rows > 0)
        values -= found * np.median(values[:, scale.logged_], axis=1, keepdims=True)
    return np.asarray(values / np.maximum(spreads, values.std(axis=0)))


def _mutual_groups(nearest: Ints, near: Mask, classes: Sequence[Target]) -> Ints:
    """Group the rows that are `near` each other, but not so many that they are most of a class."""
    first, place = np.nonzero(near)
    size = len(nearest)
    links = coo_array((np.ones(len(first)), (first, nearest[first, place])), (size, size)).tocsr()
    copies = connected_components(links.multiply(links.T), directed=False)[1]
    alone = np.bincount(copies)[copies] > MOST_COPIES
    for labels in classes:
        for own in (labels == label for label in np.unique(labels)):
            alone |= own & (2 * np.bincount(copies[own]).max() > own.sum())
    return np.asarray(np.where(alone, size + np.arange(size), copies))


def _replicate_column(ids: Mapping[str, Target], targets: Sequence[Target]) -> str | None:
    """Return `sample_id`, or the coarsest id column whose rows merely repeat their targets.

    A genotype that was rated anew in each row is left to the user's `--group`.
    """
    shared = shared_ids(ids)
    copying = [c for c in shared if all(_repeats(ids[c], target) for target in targets)]
    named = (column for column in shared if column_key(column) == column_key("sample_id"))
    return next(named, copying[-1] if copying else None)


def _stems(names: Target, targets: Sequence[Target]) -> Target | None:
    """Return names without their endings, if those number replicates, as in S1_rep2 or S1-b.

    `ripe_rep1` to `ripe_rep9` number the samples of a class, and a bare number may count anything.
    So `rep` counts unless a stem is a whole class, and a bare ending if a stem repeats its target.
    """
    for pattern in _NAMED_REPLICATE, _NUMBERED:
        stems = np.array([m[1] if (m := pattern.fullmatch(name)) else name for name in names])
        if not MIN_GROUPS <= len(set(stems)) < len(set(names)):
            continue
        said = pattern is _NAMED_REPLICATE
        if all((said and not _are_classes(stems, t)) or _repeats(stems, t) for t in targets):
            return stems
    return None


def _are_classes(stems: Target, target: Target) -> bool:
    """Tell whether each class has a single stem, which then names the class and no sample."""
    pairs = set(zip(stems[is_known(target)], target[is_known(target)], strict=True))
    return is_classes(target) and len(pairs) == len({label for _, label in pairs})


def _repeats(ids: Target, target: Target) -> bool:
    """Tell whether each id has one value of the target, and there are ids enough for folds."""
    rows = (ids != "") & is_known(target)
    pairs = set(zip(ids[rows].tolist(), target[rows].tolist(), strict=True))
    if not MIN_GROUPS <= len(pairs) == len(set(ids[rows])) < rows.sum():
        return False
    sizes = np.unique([value for _, value in pairs], return_counts=True)[1]
    return not is_classes(target) or bool(sizes.min() >= MIN_GROUPS)
