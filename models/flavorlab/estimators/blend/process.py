"""The mean of a Gaussian process."""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto
from scipy.linalg import solve

from flavorlab.estimators.blend.kernels import Block, Kernel, fit_kernel
from flavorlab.estimators.blend.views import ScoreViews
from flavorlab.export import primitives as ops
from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats, Ints

# The cost is cubic in the rows of a block. The kernel is fitted on a few small blocks, and the
# mean is the average of the means of large ones, which between them hold every row.
KERNEL_BLOCK_ROWS = 400
MOST_KERNEL_BLOCKS = 4
MEAN_BLOCK_ROWS = 2500

# Distilled centres lie on a grid of this spacing in scores, so that a coordinate is one byte.
GRID = 1 / 16


@dataclass(frozen=True)
class Process:
    """A line, plus two surfaces that are each a weighted sum of kernels around `centres`."""

    views: ScoreViews
    kernel: Kernel
    slopes: Floats
    intercept: float
    centres: Floats
    # Those of the smooth kernels, then those of the kernels of steps.
    coefficients: Floats

    def predict(self, scores: Floats) -> Floats:
        return self.views.lines(scores) @ self.slopes + self.intercept + self.surfaces(scores)

    def surfaces(self, scores: Floats) -> Floats:
        batches = np.array_split(scores, 1 + len(scores) * len(self.centres) // 2_000_000)
        return np.concatenate([self.basis(batch) @ self.coefficients for batch in batches])

    def basis(self, scores: Floats) -> Floats:
        """Return both kernels between rows and centres, [rows, 2 x centres]."""
        smooth, _ = self.kernel.smooth(scores, self.centres)
        stepped = self.kernel.stepped(self.views.steps(scores), self.views.steps(self.centres))
        return np.hstack([smooth, stepped])

    def to_onnx(self, graph: Graph, scores: str) -> str:
        """Export a distilled process. Any other would have its rows rounded and stored."""
        stored = np.rint(self.centres / GRID).astype(np.int8)
        centres = graph.op("Mul", graph.op("Cast", stored, to=TensorProto.DOUBLE), GRID)
        kernel, views = self.kernel, self.views
        distance = graph.op("Sqrt", _distances(graph, scores, centres, kernel.smooth_weights))
        smooth = graph.op("Div", graph.op("Add", distance, 1.0), graph.op("Exp", distance))
        steps = views.steps_onnx(graph, scores), views.steps_onnx(graph, centres)
        stepped = graph.op("Exp", graph.op("Neg", _distances(graph, *steps, kernel.step_weights)))
        variances = np.repeat([kernel.smooth_variance, kernel.step_variance], len(stored))
        terms = graph.op("Concat", views.lines_onnx(graph, scores), smooth, stepped, axis=1)
        weights = np.concatenate([self.slopes, variances * self.coefficients])
        return ops.linear(graph, terms, weights, self.intercept)


def fit_process(
    views: ScoreViews,
    scores: Floats,
    target: Floats,
    groups: Ints | None,
    random: np.random.Generator,
) -> Process:
    """Return the posterior mean for a standardised target, with the training rows as centres.

    What the rows of a group share counts as noise, since a new row comes from a new group.
    """
    order = random.permutation(len(scores))

    def blocks(size: int, most: int | None = None) -> list[Block]:
        parts = np.array_split(order, -(-len(order) // size))[:most]
        return [
            Block.of(views, scores[rows], target[rows], None if groups is None else groups[rows])
            for rows in parts
        ]

    kernel = fit_kernel(blocks(KERNEL_BLOCK_ROWS, MOST_KERNEL_BLOCKS))
    duals = [_dual(kernel, block) for block in blocks(MEAN_BLOCK_ROWS)]
    dual, centres = np.concatenate(duals) / len(duals), scores[order]
    slopes = kernel.line_weights * (dual @ views.lines(centres))
    return Process(views, kernel, slopes, float(dual.sum()), centres, np.tile(dual, 2))


def _dual(kernel: Kernel, block: Block) -> Floats:
    surfaces = kernel.smooth(block.scores, block.scores)[0]
    surfaces += kernel.stepped(block.steps, block.steps)
    return np.asarray(solve(kernel.covariance(block, surfaces), block.target, assume_a="pos"))


def _distances(graph: Graph, rows: str, centres: str, weights: Floats) -> str:
    """Return weighted squared distances, from centres that the graph computes."""
    rows, centres = (graph.op("Mul", points, np.sqrt(weights)) for points in (rows, centres))
    lengths = graph.op("ReduceSumSquare", centres, [1], keepdims=0)
    cross = graph.op("Gemm", rows, centres, lengths, alpha=-2.0, transB=1)
    return graph.op("Relu", graph.op("Add", cross, graph.op("ReduceSumSquare", rows, [1])))
