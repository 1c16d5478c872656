"""From held-out scores to calibrated probabilities, and to the weights of an average.

Scores are [candidates, rows, classes]. A group counts once however many rows it has, because three
injections of one oil are one piece of evidence.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from flavorlab.estimators.classifiers.candidates import Scorer
from flavorlab.export.graph import Graph
from flavorlab.export.primitives import rescale
from flavorwatch.arrays import Floats, Ints

FLATTEST, SHARPEST = 0.005, 100.0
BISECTIONS = 11
BOOTSTRAPS = 300


@dataclass(frozen=True)
class Softened:
    """A scorer whose classes trail the leader by `log(1 + gap / knee)`.

    Real samples stray further than any model expects. Without this, one that is wildly wrong
    would flatten the probabilities of all the others.
    """

    scorer: Scorer
    knee: float

    def scores(self, rows: Floats) -> Floats:
        return soften(self.scorer.scores(rows), self.knee)

    def to_onnx(self, graph: Graph, rows: str) -> str:
        scores = self.scorer.to_onnx(graph, rows)
        gaps = graph.op("Sub", graph.op("ReduceMax", scores, [1]), scores)
        return graph.op("Neg", graph.op("Log", rescale(graph, gaps, 1 / self.knee, 1.0)))


def soften(scores: Floats, knee: Floats | float) -> Floats:
    """Return scores as `Softened` gives them."""
    return np.asarray(-np.log1p((scores.max(axis=-1, keepdims=True) - scores) / knee))


def usual_knees(scores: Floats) -> Floats:
    """Return half of each candidate's median lead of the first class over the second."""
    ranked = np.sort(scores, axis=2)
    return np.asarray(np.maximum(np.median(ranked[..., -1] - ranked[..., -2], axis=1) / 2, 1e-6))


@dataclass(frozen=True)
class HeldOutLabels:
    """The class of each held-out row, its group numbered from 0, and the classes' log priors."""

    codes: Ints
    groups: Ints
    log_priors: Floats

    @property
    def weights(self) -> Floats:
        return 1 / np.bincount(self.groups)[self.groups]

    def sharpness(self, scores: Floats) -> Floats:
        """Return the factor on each candidate's scores that gives the best log-likelihood.

        As in Platt's scaling, a little of each label goes to its nearest rival, so a small study
        with no errors does not yield certainty. The likelihood is concave: its slope is bisected.
        """
        weights, one_of = self.weights, np.eye(scores.shape[2])
        doubt = 0.5 / (weights.sum() + 1)
        rivals = np.where(one_of[self.codes], -np.inf, scores).argmax(axis=2)
        targets = (1 - doubt) * one_of[self.codes] + doubt * one_of[rivals]
        low, high = np.full(len(scores), FLATTEST), np.full(len(scores), SHARPEST)
        for _ in range(BISECTIONS):
            middle = np.sqrt(low * high)
            excess = softmax(scores * middle[:, None, None] + self.log_priors, axis=2) - targets
            too_sharp = (excess * scores).sum(axis=2) @ weights >= 0
            low, high = np.where(too_sharp, low, middle), np.where(too_sharp, middle, high)
        return np.asarray(np.sqrt(low * high))

    def shares(self, logits: Floats, rng: np.random.Generator) -> Floats:
        """Return each candidate's share of the likelihood, averaged over reweighted groups.

        This is Yao et al.'s (2018) pseudo-BMA+: the candidates that luck cannot tell apart share
        the vote.
        """
        rows = np.arange(len(self.codes))
        log_likelihoods = log_softmax(logits + self.log_priors, axis=2)[:, rows, self.codes]
        count = self.groups.max() + 1
        draws = count * rng.dirichlet(np.ones(count), BOOTSTRAPS)[:, self.groups] * self.weights
        return np.asarray(softmax(draws @ log_likelihoods.T, axis=1).mean(axis=0))
