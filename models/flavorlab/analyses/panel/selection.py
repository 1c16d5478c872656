"""Choosing the few inputs that serve one or more targets together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from flavorlab.algebra import standardise
from flavorlab.data.dataset import Dataset
from flavorlab.estimators.preparation import prepared
from flavorlab.validation.folds import Folds, is_classes
from flavorwatch.arrays import Floats, Ints, Mask

INNER_FOLDS = 10
# Penalties per row. Unshrunk, forward selection is so greedy that its later picks are noise.
SELECTION_RIDGE = 0.3
SCORING_RIDGE = 0.03


def shared_folds(datasets: Sequence[Dataset], folds: Folds) -> list[Ints]:
    """Return each dataset's folds, such that a sample is held out for all targets at once."""
    if len(datasets) == 1:
        return [folds.assign(datasets[0].target, datasets[0].groups)]
    keys = np.concatenate([d.lines if d.groups is None else d.groups for d in datasets])
    ends = np.cumsum([len(dataset.rows) for dataset in datasets])
    return np.split(folds.assign(np.zeros(len(keys)), keys), ends[:-1])


def panel_order(datasets: Sequence[Dataset], count: int) -> list[int]:
    """Return `count` inputs by forward selection, on the log scale where they allow it."""
    return _forward([_Split.of(d, np.zeros(len(d.rows), dtype=bool)) for d in datasets], count)


def panel_size(datasets: Sequence[Dataset], largest: int, seed: int) -> int:
    """Return the smallest size whose cross-validated error is within a standard error of the best.

    The standard error is that of the difference from the best size, fold by fold.
    """
    errors = []
    for splits in _splits(datasets, Folds(INNER_FOLDS, seed)):
        order = _forward(splits, largest)
        errors.append(
            [sum(s.error(order[:size]) for s in splits) for size in range(1, largest + 1)]
        )
    excess = np.array(errors) - np.array(errors)[:, [np.mean(errors, axis=0).argmin()]]
    margin = excess.std(axis=0) / np.sqrt(max(len(excess) - 1, 1))
    return int(np.argmax(excess.mean(axis=0) <= margin)) + 1


@dataclass(frozen=True)
class _Split:
    """Prepared inputs and responses (the target, or a column a class), and the rows held out."""

    inputs: Floats
    responses: Floats
    held: Mask

    @classmethod
    def of(cls, dataset: Dataset, held: Mask) -> "_Split":
        target = dataset.target[:, None]
        responses = (target == np.unique(target)) * 1.0 if is_classes(target) else target
        inputs = prepared().fit(dataset.rows[~held]).transform(dataset.rows)
        # Every target has a total variance of 1, however many classes it has.
        scaled = standardise(responses) / np.sqrt(responses.shape[1])
        return cls(inputs, scaled - scaled[~held].mean(axis=0), held)

    def gains(self, chosen: list[int]) -> Floats:
        """Return how far each further input would lower the ridge objective."""
        inputs = self.inputs[~self.held]
        left = inputs - inputs[:, chosen] @ self._ridge(chosen, inputs, SELECTION_RIDGE)
        sizes = (left * inputs).mean(axis=0) + SELECTION_RIDGE
        return np.asarray(
            ((left.T @ self.responses[~self.held] / len(left)) ** 2).sum(axis=1) / sizes
        )

    def error(self, chosen: list[int]) -> float:
        """Return the held-out rows' part of the mean squared error."""
        weights = self._ridge(chosen, self.responses[~self.held], SCORING_RIDGE)
        errors = (self.inputs[:, chosen] @ weights - self.responses)[self.held]
        return float((errors**2).sum() / len(self.inputs))

    def _ridge(self, chosen: list[int], values: Floats, penalty: float) -> Floats:
        own = self.inputs[~self.held][:, chosen]
        gram = own.T @ own + penalty * len(own) * np.eye(len(chosen))
        return np.asarray(np.linalg.solve(gram, own.T @ values), dtype=np.float64)


def _splits(datasets: Sequence[Dataset], folds: Folds) -> Iterator[list[_Split]]:
    assigned = shared_folds(datasets, folds)
    for fold in np.unique(np.concatenate(assigned)):
        pairs = zip(datasets, assigned, strict=True)
        yield [_Split.of(dataset, own == fold) for dataset, own in pairs if (own != fold).any()]


def _forward(splits: Sequence[_Split], count: int) -> list[int]:
    chosen: list[int] = []
    while len(chosen) < count:
        gains = np.sum([split.gains(chosen) for split in splits], axis=0)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
    return chosen
