"""Classifiers that choose among candidates, and calibrate them, by inner validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from flavorlab.estimators.classifiers.calibration import (
    HeldOutLabels,
    Softened,
    soften,
    usual_knees,
)
from flavorlab.estimators.classifiers.candidates import (
    Family,
    LabelledRows,
    Scorer,
    fit_candidates,
    held_out_scores,
)
from flavorlab.estimators.classifiers.linear import shrinkage_discriminants
from flavorlab.estimators.classifiers.nonlinear import forest_and_machines
from flavorlab.estimators.classifiers.order import stage_order
from flavorlab.estimators.classifiers.views import Views
from flavorlab.export.graph import Graph
from flavorlab.validation.folds import Folds, Groups, Target, group_numbers
from flavorwatch.arrays import Floats

INNER_FOLDS = 5
MOST_MEMBERS = 12
LEAST_SHARE_OF_LEADER = 0.05
# That one class has 4 rows and another 7 says little of which a new sample belongs to.
PRIOR_ROWS_PER_CLASS = 4
# With nothing to validate on, scores only break ties.
UNTESTED_FACTOR = 1e-6


@dataclass(frozen=True)
class Member:
    """A chosen candidate, its share of the vote, and the factor from its scores to log odds."""

    name: str
    scorer: Scorer
    share: float
    factor: float


class Committee(ClassifierMixin, BaseEstimator):
    """Adds up the calibrated scores of `members_`. Subclasses say how they are chosen."""

    seed: int
    classes_: Target
    log_priors_: Floats

    def predict_proba(self, X: Floats) -> Floats:
        logits = sum(member.factor * member.scorer.scores(X) for member in self.members_)
        return np.asarray(softmax(logits + self.log_priors_, axis=1))

    def predict(self, X: Floats) -> Target:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def to_onnx(self, graph: Graph, rows: str) -> str:
        votes = [graph.op("Mul", m.scorer.to_onnx(graph, rows), m.factor) for m in self.members_]
        return graph.op("Softmax", graph.op("Add", graph.op("Sum", *votes), self.log_priors_))

    @property
    def composition_(self) -> str:
        """The chosen candidates and their shares of the vote, in words."""
        return "; ".join(f"{member.share:.0%} {member.name}" for member in self.members_)

    def _choose_members(
        self, families: Sequence[Family], training: LabelledRows, groups: Groups, most: int
    ) -> None:
        numbers = group_numbers(groups, len(training.rows))
        names, scorers = zip(*fit_candidates(families, training).items(), strict=True)
        held_out = held_out_scores(families, training, numbers, Folds(INNER_FOLDS, self.seed))
        if held_out is None:
            self.members_ = [Member(names[0], scorers[0], 1.0, UNTESTED_FACTOR)]
            return
        tested, scores = held_out
        codes, tested_groups = training.codes[tested], group_numbers(numbers[tested], len(tested))
        evidence, knees = HeldOutLabels(codes, tested_groups, self.log_priors_), usual_knees(scores)
        scores = soften(scores, knees[:, None, None])
        factors = evidence.sharpness(scores)
        shares = evidence.shares(scores * factors[:, None, None], np.random.default_rng(self.seed))
        chosen = np.argsort(-shares, kind="stable")[:most]
        chosen = chosen[shares[chosen] >= LEAST_SHARE_OF_LEADER * shares.max()]
        shares /= shares[chosen].sum()
        factors *= shares
        factors *= evidence.sharpness(np.tensordot(factors[chosen], scores[chosen], axes=1)[None])
        self.members_ = [
            Member(names[i], Softened(scorers[i], knees[i]), shares[i], factors[i]) for i in chosen
        ]


class BestCandidate(Committee):
    """The one candidate of a family that inner validation favours. It takes prepared rows."""

    def __init__(self, family: Family, seed: int = 0) -> None:
        self.family = family
        self.seed = seed

    def fit(self, X: Floats, y: Target, groups: Groups = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        # Adding priors would change the decisions of the published methods.
        self.log_priors_ = np.zeros(len(self.classes_))
        self._choose_members(
            [self.family], LabelledRows(X, codes, {}, None, self.seed), groups, most=1
        )
        return self


class DefaultClassifier(Committee):
    """A calibrated average of shrinkage LDAs, radial SVMs and randomised trees, on raw rows.

    The candidates differ in their view of the inputs, in how many they keep, and in whether they
    use the order of the stages. Each selects its inputs anew in every inner fold.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, X: Floats, y: Target, groups: Groups = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.log_priors_ = np.log(np.bincount(codes) + PRIOR_ROWS_PER_CLASS)
        self.views_ = Views().fit(X)
        stages = stage_order([str(label) for label in self.classes_])
        training = LabelledRows(
            self.views_.transform(X), codes, self.views_.names_, stages, self.seed
        )
        self._choose_members(
            [shrinkage_discriminants, forest_and_machines], training, groups, MOST_MEMBERS
        )
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return super().predict_proba(self.views_.transform(X))

    def to_onnx(self, graph: Graph, rows: str) -> str:
        return super().to_onnx(graph, self.views_.to_onnx(graph, rows))
