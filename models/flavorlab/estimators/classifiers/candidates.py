"""Candidate models, and their scores on rows that they were not fitted on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from flavorlab.export.graph import Graph
from flavorlab.validation.folds import Folds
from flavorwatch.arrays import Floats, Ints

# Past this many held-out rows, further folds cost time and change no choice.
ENOUGH_HELD_OUT_ROWS = 600


class Scorer(Protocol):
    """A fitted model that gives each class a score, the highest to the likeliest."""

    def scores(self, rows: Floats) -> Floats: ...

    def to_onnx(self, graph: Graph, rows: str) -> str: ...


@dataclass(frozen=True)
class LabelledRows:
    """Prepared rows, with classes numbered from 0 in `codes`, none of them absent.

    `views` names sets of columns that each describe the whole sample. `stages` has the codes in
    their natural order, if they have one.
    """

    rows: Floats
    codes: Ints
    views: Mapping[str, Ints]
    stages: Ints | None
    seed: int

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def membership(self) -> Floats:
        """Ones and zeros, [rows, classes]."""
        return np.eye(len(self.counts))[self.codes]

    @cached_property
    def means(self) -> Floats:
        """Each class's mean, [classes, columns]."""
        return self.membership.T @ self.rows / self.counts[:, None]

    @cached_property
    def loadings(self) -> Floats:
        """The principal axes, [components, columns]."""
        return np.linalg.svd(self.rows - self.rows.mean(axis=0), full_matrices=False)[2]

    def part(self, kept: Ints) -> "LabelledRows":
        return LabelledRows(self.rows[kept], self.codes[kept], self.views, self.stages, self.seed)


# Fits related candidates at once, so that they share work. It yields the same names on any part.
Family = Callable[[LabelledRows], Iterator[tuple[str, Scorer]]]


def fit_candidates(families: Sequence[Family], training: LabelledRows) -> dict[str, Scorer]:
    """Return every family's fitted candidates by name."""
    return {name: scorer for family in families for name, scorer in family(training)}


def held_out_scores(
    families: Sequence[Family], training: LabelledRows, groups: Ints, folds: Folds
) -> tuple[Ints, Floats] | None:
    """Return the rows that were held out, and their scores [candidates, rows, classes].

    A group stays in training if a class would vanish without it. None means that all had to.
    """
    tested: list[Ints] = []
    scores = []
    for kept, held in folds.split(training.rows, training.codes, groups):
        needed = groups[~np.isin(training.codes, training.codes[kept])]
        held = held[~np.isin(groups[held], needed)]
        if held.size and sum(map(len, tested)) < ENOUGH_HELD_OUT_ROWS:
            rest = training.part(np.setdiff1d(np.arange(len(groups)), held))
            rows = training.rows[held]
            scores.append([s.scores(rows) for s in fit_candidates(families, rest).values()])
            tested.append(held)
    return (np.concatenate(tested), np.concatenate(scores, axis=1)) if tested else None
