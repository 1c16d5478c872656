"""Three ways to see a row of standard scores: as it is, with its logs undone, and as steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from flavorlab.estimators.blend.scores import Scores
from flavorlab.export import primitives as ops
from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats, Mask

STEP_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
# A step rises over about two thirds of a standard deviation.
STEEPNESS = 3.0


@dataclass(frozen=True)
class ScoreViews:
    """Turns scores [rows, inputs] into the columns that the kernels and the sparse model read."""

    logged: Mask
    log_scale: Floats
    plain_centre: Floats
    plain_scale: Floats
    # One row for each of `STEP_QUANTILES`.
    thresholds: Floats

    @classmethod
    def of(cls, scaling: Scores, scores: Floats) -> Self:
        """Fit the views to the training scores that `scaling` gave."""
        logged = np.asarray(scaling.log_.logged_)
        log_scale = np.where(logged, scaling.scale_, 0.0)
        plain = np.where(logged, np.exp(scores * log_scale), scores)
        spread = plain.std(axis=0)
        thresholds = np.quantile(scores, STEP_QUANTILES, axis=0).round(1)
        scale = np.where(spread > 1e-12, spread, 1.0)
        return cls(logged, log_scale, plain.mean(axis=0), scale, thresholds)

    def lines(self, scores: Floats) -> Floats:
        """Return [rows, 2 x inputs]: the scores, then the inputs standardised without a log.

        A response may follow a concentration or its log, and only the data can say which.
        """
        plain = np.where(self.logged, np.exp(scores * self.log_scale), scores)
        return np.hstack([scores, (plain - self.plain_centre) / self.plain_scale])

    def steps(self, scores: Floats) -> Floats:
        """Return [rows, steps x inputs]: on which side of each quantile each input lies.

        Distance here counts the splits that part two rows, as a forest does.
        """
        return np.tanh(STEEPNESS * (scores[:, None] - self.thresholds)).reshape(len(scores), -1)

    def lines_onnx(self, graph: Graph, scores: str) -> str:
        unlogged = graph.op("Exp", graph.op("Mul", scores, self.log_scale))
        plain = graph.op("Where", self.logged, unlogged, scores)
        scaled = ops.standardise(graph, plain, self.plain_centre, self.plain_scale)
        return graph.op("Concat", scores, scaled, axis=1)

    def steps_onnx(self, graph: Graph, scores: str) -> str:
        tiled = graph.op("Tile", scores, [1, len(self.thresholds)])
        past = graph.op("Sub", tiled, self.thresholds.ravel())
        # This is tanh, which onnxruntime does not vectorise in double precision, as it does exp.
        growth = graph.op("Exp", graph.op("Mul", past, 2 * STEEPNESS))
        return graph.op("Sub", 1.0, graph.op("Div", 2.0, graph.op("Add", growth, 1.0)))
