"""A table as the inputs, the target and the groups that a model is fitted on."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from flavorlab.algebra import varies
from flavorlab.data.headers import is_id
from flavorlab.data.leaks import copy_cautions, input_cautions, is_no_measurement
from flavorlab.data.replicates import MIN_GROUPS, shared_ids, tie_replicates
from flavorlab.estimators.entry import Task
from flavorlab.validation.folds import (
    Groups,
    Target,
    group_numbers,
    is_classes,
    is_known,
    joined_by,
)
from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.errors import UserError
from flavorwatch.tables.numbers import is_missing, looks_numeric
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.table import Table
from flavorwatch.wording import Notes, listing

MIN_ROWS = 10


@dataclass(frozen=True)
class Dataset:
    """The rows that have a value of one target. `rows` has NaN where an input is missing.

    `lines` has each row's line in `source`. `notes` are for the user: what was left out, and why.
    `groups` tie replicates, and the rows that share their value of `--group`, which `individuals`
    has as typed. `batches` are seasons or panels, whose samples share part of a model's error.
    """

    source: str
    inputs: tuple[str, ...]
    rows: Floats
    target_name: str
    target: Target
    groups: Groups
    lines: Ints
    notes: tuple[str, ...] = ()
    grouped_by: str = ""
    individuals: Groups = None
    batches: Groups = None

    @property
    def task(self) -> Task:
        return Task.CLASSIFICATION if is_classes(self.target) else Task.REGRESSION

    @property
    def sample_count(self) -> int:
        """The number of groups, or of rows if there are no groups."""
        return int(group_numbers(self.groups, len(self.rows)).max()) + 1

    @property
    def fold_groups(self) -> Groups:
        """What a bundle's validation leaves out together: groups, and whole batches."""
        return joined_by(self.batches, self.groups)

    @property
    def fold_group_count(self) -> int:
        return int(group_numbers(self.fold_groups, len(self.rows)).max()) + 1

    def where(self, kept: Mask | Ints) -> "Dataset":
        """Return some of the rows."""
        by_row = {k: v[kept] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **cast(dict[str, Any], by_row))


def load_datasets(
    path: Path,
    targets: Sequence[str],
    *,
    ignore: Collection[str] | None = None,
    keep: Collection[str] | None = None,
    group: str | None = None,
    classify: bool = False,
    numeric: bool = False,
) -> list[Dataset]:
    """Return a dataset for each target. The table's measurements are its inputs.

    Replicates always share a group. `numeric` refuses a target of classes.
    """
    table = read_table(path, keys=targets)
    names = list(dict.fromkeys(map(table.column, targets)))
    if group and table.column(group) in names:
        raise UserError(f"{group!r} cannot be both the target and the group. Drop --group.")
    for name in names if numeric else ():
        table.numbers(name)
        if not table.is_numeric(name):
            raise UserError(f"{table.source} has no ratings in {name!r}. Choose another target.")
    values = [read_target(table, name, classify=classify) for name in names]
    exclude = [*names, *(ignore or ()), *([group] if group else [])]
    inputs, rows, notes = choose_inputs(table, exclude, keep or ())
    individuals = read_groups(table, group) if group else None
    ids = id_columns(table, [*names, *([group] if group else [])])
    tied = tie_replicates(ids, rows, values, individuals)
    notes += tied.notes
    if not group and tied.groups is None:
        remedy = "They count as independent; for what to expect of a new one, add --group."
        notes.name("Some rows share their value of", shared_ids(ids), remedy)
    lines, by = np.array(table.lines), group or tied.by
    whole = Dataset(table.source, inputs, rows, "", values[0], tied.groups, lines, tuple(notes), by)
    return [
        checked(replace(whole, target_name=name, target=target, individuals=individuals))
        for name, target in zip(names, values, strict=True)
    ]


def id_columns(table: Table, exclude: Collection[str] = ()) -> dict[str, Target]:
    """Return the columns that name rows: those headed as ids, and text that never repeats."""
    return {
        column: class_labels(table.texts(column))
        for column in table.columns
        if column not in exclude and (is_id(table, column) or _never_repeats(table, column))
    }


def row_names(table: Table) -> dict[int, str]:
    """Return what to call the row on each line: its most telling id, with the line if in doubt."""
    ids = max(id_columns(table).values(), key=lambda own: len(set(own)), default=np.array([]))
    uses = Counter(ids.tolist())
    return {
        line: name if uses[name] == 1 else f"{name} (line {line})"
        for line, name in zip(table.lines, ids.tolist(), strict=False)
        if name
    }


def data_notes(datasets: Sequence[Dataset]) -> list[str]:
    """Return the datasets' notes, each once."""
    return list(dict.fromkeys(note for dataset in datasets for note in dataset.notes))


def input_notes(datasets: Sequence[Dataset]) -> list[str]:
    """Return the datasets' notes, and name the inputs that are constant or have gaps."""
    notes = Notes(data_notes(datasets))
    names = np.array(datasets[0].inputs, dtype=object)
    for dataset in datasets:
        varied, gaps = varies(dataset.rows), np.isnan(dataset.rows).any(axis=0)
        notes.name("Constant, and so in no model", names[~varied])
        notes.name("Gaps, filled by the training rows' median", names[varied & gaps])
    return list(dict.fromkeys(notes))


def read_inputs(table: Table, exclude: Iterable[str] = ()) -> tuple[tuple[str, ...], Floats]:
    """Return the names and the values of the numeric columns, but for ids and those excluded."""
    excluded = set(map(table.column, exclude))
    others = (column for column in table.columns if column not in excluded)
    names = tuple(c for c in others if table.is_numeric(c) and not is_id(table, c))
    if not names:
        raise UserError(f"{table.source} has no other numeric column. Add the measurements.")
    return names, np.column_stack([table.numbers(name) for name in names])


def choose_inputs(
    table: Table, exclude: Iterable[str] = (), keep: Iterable[str] = ()
) -> tuple[tuple[str, ...], Floats, Notes]:
    """Return the names and the values of a table's measurements, and notes on its other columns.

    A column named like a rating or a batch flatters any accuracy, so it is an input only if kept.
    """
    excluded, kept = set(map(table.column, exclude)), set(map(table.column, keep))
    numeric, rows = read_inputs(table, excluded)
    if unusable := sorted(kept.difference(numeric)):
        raise UserError(
            f"{unusable[0]!r} cannot be an input: it is a target, a group, an id, ignored or not "
            "numeric. Drop its --keep or --bench."
        )
    left_out = [name for name in numeric if is_no_measurement(name) and name not in kept]
    named = listing(map(repr, left_out), len(left_out))
    note = f"Taken as ratings or batches, not as inputs: {named}. To use one, add --keep COL."
    if len(left_out) == len(numeric):
        raise UserError(f"{table.source} has no measurements. {note}")
    inputs = tuple(name for name in numeric if name not in left_out)
    rows = np.ascontiguousarray(rows[:, [name not in left_out for name in numeric]])
    notes = Notes([note] if left_out else [])
    notes += _unused_notes(table, {*numeric, *excluded}) + input_cautions(inputs, rows)
    return inputs, rows, notes


def _unused_notes(table: Table, accounted: Collection[str]) -> Notes:
    """Say which other columns are no inputs, though they might be."""
    others = [column for column in table.columns if column not in accounted]
    cells = {c: [text for text in table.texts(c) if not is_missing(text)] for c in others}
    notes = Notes()
    notes.name("Taken as ids, not as inputs", filter(table.is_numeric, others))
    notes.name("Empty, and so no inputs", (column for column in others if not cells[column]))
    for column, texts in cells.items():
        words = [text for text in texts if not looks_numeric(text)]
        if 0 < len(words) <= len(texts) / 2 and not is_id(table, column):
            notes.append(f"{column!r} is no input, because it holds text such as {words[0]!r}.")
    return notes


def read_target(table: Table, column: str, *, classify: bool = False) -> Target:
    """Return numbers with NaN where missing, or labels with "" where missing."""
    texts = table.texts(column)
    # So many different numbers are ratings with stray text among them, which `numbers` names.
    rated = not classify and len({text for text in texts if looks_numeric(text)}) > len(texts) / 3
    if not rated and not table.is_numeric(column):
        return class_labels(texts)
    numbers = table.numbers(column)
    return class_labels([f"{number:.10g}" for number in numbers]) if classify else numbers


def read_groups(table: Table, column: str) -> Target:
    """Return each row's group."""
    groups = class_labels(table.texts(column))
    if (groups == "").any():
        message = "this row has no group. Give it one, or a label of its own."
        raise table.error(int(np.argmax(groups == "")), message, table.column(column))
    return groups


def class_labels(texts: Sequence[str]) -> Target:
    """Return labels in which `Ripe` and `ripe` take the commoner spelling, and NA is ""."""
    spellings: dict[str, str] = {}
    labels = {}
    for text, _ in Counter(texts).most_common():
        plain = unicodedata.normalize("NFKC", text).casefold()
        spelling = spellings.setdefault(" ".join(plain.split()), text)
        labels[text] = "" if is_missing(text) else spelling
    return np.array([labels[text] for text in texts], dtype=str)


def checked(whole: Dataset) -> Dataset:
    """Return the rows that have the target and an input, or say why nothing can be learnt."""
    name, target = whole.target_name, whole.target
    kept = is_known(target) & ~np.isnan(whole.rows).all(axis=1)
    if kept.sum() < MIN_ROWS:
        raise UserError(
            f"Too few rows: {whole.source} has {kept.sum()} with a value of {name!r}, "
            f"and a model needs at least {MIN_ROWS}. Add samples."
        )
    dataset = whole.where(kept)
    notes = [*whole.notes, *copy_cautions(whole.inputs, dataset.rows, name, dataset.target)]
    if not kept.all():
        notes.append(f"Rows left out for lack of {name!r} or of any input: {(~kept).sum()}.")
    _check_learnable(dataset)
    return replace(dataset, notes=tuple(notes))


def _never_repeats(table: Table, column: str) -> bool:
    return not table.is_numeric(column) and len(set(table.texts(column))) == len(table)


def _check_learnable(dataset: Dataset) -> None:
    name, target = dataset.target_name, dataset.target
    if len(set(target)) == 1:
        raise UserError(
            f"The target {name!r} is constant: {target[0]} in every row of {dataset.source}. "
            "Choose a target that varies."
        )
    if not varies(dataset.rows).any():
        raise UserError(f"No input varies in {dataset.source}. Add the measurements.")
    if dataset.sample_count < MIN_GROUPS:
        raise UserError(
            f"Too few groups: {dataset.source} has {dataset.sample_count}, and validation needs "
            f"at least {MIN_GROUPS}. Group by another column."
        )
    if is_classes(target):
        groups = group_numbers(dataset.groups, len(target))
        sizes = Counter(label for label, _ in set(zip(target.tolist(), groups, strict=True)))
        if few := [f"{c!r} ({n})" for c, n in sorted(sizes.items()) if n < MIN_GROUPS]:
            raise UserError(
                f"Classes of {name!r} with too few samples: {listing(few)}. Each needs at least "
                f"{MIN_GROUPS}, where replicates, near-copies or a group count as one. "
                "Add samples, or merge or drop those classes."
            )
