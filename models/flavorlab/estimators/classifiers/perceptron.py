"""The multilayer perceptron of Taghadomi-Saberi et al. (2018).

Sigmoid hidden layers feed one linear output a class, trained by least squares on 0 and 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

from flavorlab.estimators.classifiers.backpropagation import forward, resilient_backpropagation
from flavorlab.estimators.classifiers.candidates import LabelledRows, Scorer
from flavorlab.estimators.classifiers.marquardt import levenberg_marquardt
from flavorlab.export.graph import Graph
from flavorlab.export.primitives import dense_network
from flavorwatch.arrays import Floats, Ints


class Activation(StrEnum):
    """The function of the hidden units."""

    TANH = "tanh"
    LOGISTIC = "logistic"


class Algorithm(StrEnum):
    """How the weights are found."""

    RESILIENT = "rprop"
    MARQUARDT = "levenberg-marquardt"


# The paper gives no stopping rule. Marquardt steps converge, and then overfit, far sooner.
EPOCHS = {Algorithm.RESILIENT: 100, Algorithm.MARQUARDT: 10}


@dataclass(frozen=True)
class Design:
    """What the paper searches over. The defaults are its winner."""

    hidden: tuple[int, ...] = (4, 13)
    activation: Activation = Activation.TANH
    algorithm: Algorithm = Algorithm.RESILIENT

    def sizes(self, inputs: int, classes: int) -> Ints:
        return np.array([inputs, *self.hidden, classes], dtype=np.int64)

    def weight_count(self, inputs: int, classes: int) -> int:
        sizes = self.sizes(inputs, classes)
        return int((sizes[:-1] + 1) @ sizes[1:])


@dataclass(frozen=True)
class Perceptron:
    """A trained network."""

    sizes: Ints
    weights: Floats
    activation: Activation

    def scores(self, rows: Floats) -> Floats:
        """Return the outputs [rows, classes]."""
        signals = _signals(rows, self.sizes)
        forward(self.weights, self.sizes, self.activation is Activation.LOGISTIC, signals)
        return signals[-self.sizes[-1] - 1 : -1].T

    def to_onnx(self, graph: Graph, rows: str) -> str:
        ends = np.cumsum((self.sizes[:-1] + 1) * self.sizes[1:])
        blocks = zip(np.split(self.weights, ends[:-1]), self.sizes[1:], strict=True)
        layers = [block.reshape(above, -1).T for block, above in blocks]
        weights, biases = [layer[:-1] for layer in layers], [layer[-1] for layer in layers]
        return dense_network(graph, rows, weights, biases, self.activation)


def train_perceptron(
    rows: Floats, codes: Ints, classes: int, design: Design, rng: np.random.Generator
) -> Perceptron:
    """Train on standardised `rows`, whose classes are numbered from 0 in `codes`."""
    sizes = design.sizes(rows.shape[1], classes)
    weights = np.concatenate(
        [
            rng.uniform(-1, 1, above * (below + 1)) * np.sqrt(6 / (below + above))
            for below, above in pairwise(sizes)
        ]
    )
    signals, targets = _signals(rows, sizes), np.eye(classes)[:, codes].copy()
    logistic, epochs = design.activation is Activation.LOGISTIC, EPOCHS[design.algorithm]
    if design.algorithm is Algorithm.MARQUARDT:
        levenberg_marquardt(weights, sizes, logistic, signals, targets, epochs)
    else:
        # Only the signs of the derivatives count, so single precision is enough, and faster.
        single, signals32, targets32 = (a.astype(np.float32) for a in (weights, signals, targets))
        resilient_backpropagation(single, sizes, logistic, signals32, targets32, epochs)
        weights[:] = single
    return Perceptron(sizes, weights, design.activation)


def perceptrons(training: LabelledRows, design: Design) -> Iterator[tuple[str, Scorer]]:
    """Yield the network of one design, as a family of one."""
    rng = np.random.default_rng(training.seed)
    network = train_perceptron(training.rows, training.codes, len(training.counts), design, rng)
    yield f"perceptron {'-'.join(map(str, network.sizes))}", network


def _signals(rows: Floats, sizes: Ints) -> Floats:
    signals = np.ones((sizes.sum() + sizes.size, len(rows)))
    signals[: sizes[0]] = rows.T
    return signals
