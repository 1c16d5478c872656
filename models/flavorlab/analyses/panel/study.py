"""Accuracy against the number of compounds measured, with their selection inside the folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from flavorlab.algebra import varies
from flavorlab.analyses.panel.selection import panel_order, panel_size, shared_folds
from flavorlab.data.dataset import Dataset
from flavorlab.data.training_set import TrainingSet
from flavorlab.estimators.baseline.entries import LDA, RIDGE
from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.registry import find_entry
from flavorlab.training.models import build_estimator
from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.fitting import fit_model, predict_rows
from flavorlab.validation.folds import Folds, is_classes
from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.errors import UserError
from flavorwatch.scoring.inputs import Input

ROWS_PER_COMPOUND = 3
USUAL_MODELS = {Task.REGRESSION: RIDGE, Task.CLASSIFICATION: LDA}


@dataclass(frozen=True)
class Curve:
    """One target's held-out predictions. Each list has one pass for each repeat."""

    dataset: Dataset
    entry: ModelEntry
    by_size: dict[int, list[HeldOut]]  # the last size is every input
    chosen: list[HeldOut]  # each fold at the size that it chose for itself


@dataclass(frozen=True)
class Panel:
    """The inputs in order of selection, of which the first `size` are the panel."""

    order: list[int]
    size: int
    fold_shares: Floats  # for each input, the share of the folds whose own panel has it
    curves: tuple[Curve, ...]

    @property
    def compounds(self) -> tuple[str, ...]:
        return tuple(self.curves[0].dataset.inputs[column] for column in self.order[: self.size])


def find_panel(
    study: TrainingSet,
    model: str | None,
    repeats: Sequence[Folds],
    *,
    largest: int,
    size: int | None = None,
) -> Panel:
    """Choose a panel on all rows, and score the same procedure in each fold.

    Without `size`, cross-validation chooses one up to `largest`.
    """
    datasets = study.datasets
    entries = [find_entry(model, d.task) if model else USUAL_MODELS[d.task] for d in datasets]
    varying = np.any([varies(d.rows) for d in datasets], axis=0)
    limit = min(int(varying.sum()), min(len(d.rows) for d in datasets) // ROWS_PER_COMPOUND)
    if size and size > limit:
        raise UserError(
            f"--size {size} is too large: {datasets[0].source} supports {limit} at most, given "
            f"its inputs that vary and {ROWS_PER_COMPOUND} rows a compound. Ask for fewer."
        )
    search = _Search(
        study.inputs, entries, min(max(largest, size or 0), limit), size, repeats[0].seed
    )
    assigned = [shared_folds(datasets, folds) for folds in repeats]
    passes = [
        Parallel()(
            delayed(search.fold)(datasets, folds, fold)
            for fold in range(np.concatenate(folds).max() + 1)
        )
        for folds in assigned
    ]

    def held_out(target: int, fixed: int | None) -> list[HeldOut]:
        found = []
        for folds, results in zip(assigned, passes, strict=True):
            parts = [result.predicted[target][fixed or len(result.panel)] for result in results]
            places = np.argsort(np.argsort(folds[target], kind="stable"))
            found.append(
                HeldOut(datasets[target].target, np.concatenate(parts)[places], folds[target], ())
            )
        return found

    sizes = passes[0][0].predicted[0]
    curves = tuple(
        Curve(dataset, entry, {k: held_out(t, k) for k in sizes}, held_out(t, None))
        for t, (dataset, entry) in enumerate(zip(datasets, entries, strict=True))
    )
    columns = np.arange(len(varying))
    shares = np.mean([np.isin(columns, r.panel) for results in passes for r in results], axis=0)
    return Panel(*search.choose(datasets), shares, curves)


@dataclass(frozen=True)
class _FoldResult:
    panel: list[int]
    predicted: list[dict[int, Floats]]  # by target, then by size


@dataclass(frozen=True)
class _Search:
    inputs: Sequence[Input]
    entries: Sequence[ModelEntry]
    largest: int
    size: int | None
    seed: int

    def choose(self, datasets: Sequence[Dataset]) -> tuple[list[int], int]:
        size = self.size or panel_size(datasets, self.largest, self.seed)
        return panel_order(datasets, self.largest), size

    def fold(self, datasets: Sequence[Dataset], folds: Sequence[Ints], fold: int) -> _FoldResult:
        training = [d.where(own != fold) for d, own in zip(datasets, folds, strict=True)]
        order, size = self.choose(training)
        panels = [order[:k] for k in range(1, len(order) + 1)]
        panels.append(list(range(len(datasets[0].inputs))))
        predicted = [
            {len(p): self._predict(entry, whole, train, own == fold, p) for p in panels}
            for entry, whole, train, own in zip(
                self.entries, datasets, training, folds, strict=True
            )
        ]
        return _FoldResult(order[:size], predicted)

    def _predict(
        self, entry: ModelEntry, whole: Dataset, train: Dataset, held: Mask, columns: list[int]
    ) -> Floats:
        classes = np.unique(whole.target) if is_classes(whole.target) else None
        if not held.any():
            return np.empty(0 if classes is None else (0, len(classes)))
        estimator = build_estimator(entry, [self.inputs[column] for column in columns], self.seed)
        model = fit_model(estimator, train.rows[:, columns], train.target, train.groups)
        return predict_rows(model, whole.rows[held][:, columns], classes)
