"""Support vector machines and randomised trees, as candidates."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.svm import SVC

from flavorlab.estimators.classifiers.candidates import LabelledRows, Scorer
from flavorlab.estimators.classifiers.linear import Linear, best_first, separation
from flavorlab.export import primitives as ops
from flavorlab.export.convert import convert
from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats, Ints

TREES = 120
MOST_COLUMNS = 200
# Pairs of the cost of an error and the kernel's sharpness, from a gentle boundary to a tight one.
KERNELS = ((10.0, 0.2), (3.0, 1.0))
# Keeps the logarithm of a class that no tree voted for finite.
VOTE_FLOOR = 0.01


@dataclass(frozen=True)
class Radial:
    """A weighted sum of Gaussian kernels about the support vectors."""

    columns: Ints
    centres: Floats
    gamma: float
    weights: Floats
    intercepts: Floats

    def scores(self, rows: Floats) -> Floats:
        distances = cdist(rows[:, self.columns], self.centres, "sqeuclidean")
        return np.asarray(np.exp(-self.gamma * distances) @ self.weights + self.intercepts)

    def to_onnx(self, graph: Graph, rows: str) -> str:
        chosen = ops.columns(graph, rows, self.columns)
        kernel = ops.rbf_kernel(graph, chosen, self.centres, self.gamma)
        return ops.linear(graph, kernel, self.weights, self.intercepts)


@dataclass(frozen=True)
class PairwiseMachines:
    """One machine for each pair of classes. A class scores its worst margin against another.

    A class that wins every duel, and so the usual vote, is the only one with a positive score.
    """

    margins: Linear | Radial
    classes: int

    def scores(self, rows: Floats) -> Floats:
        margins = self.margins.scores(rows)
        return np.asarray(np.hstack([margins, -margins])[:, self._pairs_by_class()].min(axis=2))

    def to_onnx(self, graph: Graph, rows: str) -> str:
        margins = self.margins.to_onnx(graph, rows)
        both_sides = graph.op("Concat", margins, graph.op("Neg", margins), axis=1)
        by_class = ops.columns(graph, both_sides, self._pairs_by_class())
        return graph.op("ReduceMin", by_class, [2], keepdims=0)

    def _pairs_by_class(self) -> Ints:
        """Return where each class's pairs lie, [classes, classes - 1], in [margins, -margins]."""
        sides = np.concatenate(np.triu_indices(self.classes, 1))
        return np.argsort(sides, kind="stable").reshape(self.classes, -1)


@dataclass(frozen=True)
class Forest:
    """The logarithm of a forest's votes, less that of each class's share of the training rows."""

    columns: Ints
    model: ExtraTreesClassifier
    shares: Floats

    def scores(self, rows: Floats) -> Floats:
        return np.asarray(
            np.log(self.model.predict_proba(rows[:, self.columns]) / self.shares + VOTE_FLOOR)
        )

    def to_onnx(self, graph: Graph, rows: str) -> str:
        votes = convert(self.model, graph, ops.columns(graph, rows, self.columns))
        return graph.op("Log", ops.rescale(graph, votes, 1 / self.shares, VOTE_FLOOR))


def linear_machine(training: LabelledRows) -> Iterator[tuple[str, Scorer]]:
    """Yield the linear SVM of Weka's defaults: a cost of 1, on columns scaled to their range."""
    low, span = training.rows.min(axis=0), np.ptp(training.rows, axis=0)
    span = np.where(span > 0, span, np.inf)
    machine = SVC(kernel="linear").fit((training.rows - low) / span, training.codes)
    duals, intercepts = _pairwise_duals(machine)
    weights = machine.support_vectors_.T @ duals / span[:, None]
    margins = Linear(np.arange(len(span)), weights, intercepts - low @ weights)
    yield "linear SVM", PairwiseMachines(margins, len(training.counts))


def forest_and_machines(training: LabelledRows) -> Iterator[tuple[str, Scorer]]:
    """Yield randomised trees, and radial SVMs on the columns that three kinds of evidence favour.

    F ratios find shifted columns, trees find thresholds, and products find columns that matter
    only together.
    """
    ratio = separation(training)
    first_view, first_columns = next(iter(training.views.items()))
    offered = best_first(first_columns, ratio)[: 2 * MOST_COLUMNS]
    trees = ExtraTreesClassifier(
        TREES, max_features=0.3, max_leaf_nodes=256, random_state=training.seed
    ).fit(training.rows[:, offered], training.codes)
    shares = training.counts / len(training.rows)
    yield f"randomised trees, {len(offered)} {first_view}", Forest(offered, trees, shares)
    favoured = np.searchsorted(first_columns, offered)[np.argsort(-trees.feature_importances_)]
    for view, columns in training.views.items():
        shifted = best_first(columns, ratio)[:MOST_COLUMNS]
        choices = {f"{len(shifted)} {view}": shifted}
        for evidence, ranked, sizes in (
            ("trees", columns[favoured], (20, 6, 2)),
            ("products", _interacting_first(training, shifted), (3,)),
        ):
            choices |= {
                f"{size} {view} chosen by {evidence}": ranked[:size]
                for size in sizes
                if 1.5 * size <= len(ranked)
            }
        for choice, chosen in choices.items():
            for cost, sharpness in KERNELS:
                machine = _radial_machine(training, chosen, cost, sharpness / len(chosen))
                yield f"radial SVM of sharpness {sharpness}, {choice}", machine


def _interacting_first(training: LabelledRows, columns: Ints) -> Ints:
    """Sort columns by how well their best product with any column separates the classes."""
    rows = training.rows[:, columns]
    mean = rows.T @ rows / len(rows)
    variance = (rows**2).T @ rows**2 / len(rows) - mean**2
    parts = [rows[training.codes == code] for code in range(len(training.counts))]
    between = sum(len(part) * (part.T @ part / len(part) - mean) ** 2 for part in parts)
    return columns[np.argsort(-(between / (variance + 1e-9)).max(axis=1), kind="stable")]


def _radial_machine(
    training: LabelledRows, columns: Ints, cost: float, gamma: float
) -> PairwiseMachines:
    machine = SVC(C=cost, gamma=gamma, class_weight="balanced")
    machine.fit(training.rows[:, columns], training.codes)
    margins = Radial(columns, machine.support_vectors_, gamma, *_pairwise_duals(machine))
    return PairwiseMachines(margins, len(training.counts))


def _pairwise_duals(machine: SVC) -> tuple[Floats, Floats]:
    """Unpack LIBSVM's weights to [support vectors, pairs], positive for a pair's first class."""
    classes = len(machine.classes_)
    owner = np.repeat(np.arange(classes), machine.n_support_)
    packed = machine.dual_coef_
    duals = [
        packed[second - 1] * (owner == first) + packed[first] * (owner == second)
        for first, second in combinations(range(classes), 2)
    ]
    # scikit-learn turns the signs round when there are two classes.
    sign = -1 if classes == 2 else 1
    return sign * np.column_stack(duals), sign * machine.intercept_
