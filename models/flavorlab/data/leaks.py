"""What in a table would make a model look better than it is: replicates, and telltale inputs."""

from collections.abc import Mapping, Sequence

import numpy as np

from flavorlab.data.headers import is_design_factor, is_rating
from flavorlab.validation.folds import Target, is_classes, is_known
from flavorlab.validation.metrics import correlation
from flavorwatch.arrays import Floats
from flavorwatch.tables.table import column_key
from flavorwatch.wording import Notes

# The fewest groups, in all and of each class, that folds can be made of.
MIN_GROUPS = 3
# No chemistry predicts a panel this well, so such an input is a copy of the target.
_COPY_CORRELATION = 0.98
_FEWEST_PAIRS = 10


def shared_ids(ids: Mapping[str, Target]) -> list[str]:
    """Return the id columns in which some rows share a value, those with the most values first."""
    counts = {column: len(set(own[own != ""])) for column, own in ids.items()}
    shared = (column for column, own in ids.items() if 1 < counts[column] < (own != "").sum())
    return sorted(shared, key=lambda column: -counts[column])


def replicate_column(ids: Mapping[str, Target], targets: Sequence[Target]) -> str | None:
    """Return the id column whose rows are replicates, which must stay in one fold.

    That is `sample_id`, or the coarsest column whose rows merely repeat their targets.
    A genotype that was rated anew in each row is left to the user's `--group`.
    """
    shared = shared_ids(ids)
    copying = [c for c in shared if all(_repeats(ids[c], target) for target in targets)]
    named = (column for column in shared if column_key(column) == column_key("sample_id"))
    return next(named, copying[-1] if copying else None)


def input_cautions(inputs: Sequence[str], rows: Floats) -> list[str]:
    """Name the inputs that seem to be no measurements of the fruit."""
    notes, remedy = Notes(), "If so, add --ignore: they flatter any accuracy."
    strangers = [name for name in inputs if is_rating(name) or is_design_factor(name)]
    notes.name("Inputs that look like ratings or design", strangers, remedy)
    for name, values in zip(inputs, rows.T, strict=True):
        rising = (np.diff(values) >= 0).all() and values[0] < values[-1]
        if rising and (values % 1 == 0).all() and name not in strangers:
            notes.append(f"The input {name!r} looks like an id or a date. If so, add --ignore.")
    return notes


def copy_cautions(inputs: Sequence[str], rows: Floats, name: str, target: Target) -> list[str]:
    """Name the inputs that give the target away."""
    return [
        f"The input {column!r} all but equals the target {name!r}. If it is a copy, add --ignore."
        for column, values, known in zip(inputs, rows.T, ~np.isnan(rows.T), strict=True)
        if known.sum() >= _FEWEST_PAIRS and _is_copy(values[known], target[known])
    ]


def _is_copy(values: Floats, target: Target) -> bool:
    if is_classes(target):
        return 1 < len(set(values)) == len(set(target)) == len({*zip(values, target, strict=True)})
    return abs(correlation(target, values)) > _COPY_CORRELATION


def _repeats(ids: Target, target: Target) -> bool:
    """Tell whether each id has one value of the target, and there are ids enough for folds."""
    rows = (ids != "") & is_known(target)
    pairs = set(zip(ids[rows].tolist(), target[rows].tolist(), strict=True))
    if not MIN_GROUPS <= len(pairs) == len(set(ids[rows])) < rows.sum():
        return False
    sizes = np.unique([value for _, value in pairs], return_counts=True)[1]
    return not is_classes(target) or bool(sizes.min() >= MIN_GROUPS)
