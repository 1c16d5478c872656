"""The four models that are blended, fitted to the same rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from xgboost import XGBRegressor

from flavorlab.estimators.blend.process import Process, fit_process
from flavorlab.estimators.blend.scores import Scores
from flavorlab.estimators.blend.single_effects import single_effects
from flavorlab.estimators.blend.views import ScoreViews
from flavorlab.export import primitives as ops
from flavorlab.export.graph import Graph
from flavorlab.export.trees import Tree, sklearn_tree, tree_sum, xgboost_trees
from flavorwatch.arrays import Floats, Ints

FOREST_TREES = 39
# No leaf holds one sample's target, and the size of a tree has a limit.
LEAST_LEAF_ROWS = 3
MOST_LEAVES = 400
BOOSTING_ROUNDS = 150
LEARNING_RATE = 0.05
# A draft has this many times fewer trees, and learns as much faster.
DRAFT_SAVING = 3


@dataclass(frozen=True)
class Members:
    """Predicts from raw rows, on the target's own scale.

    The columns are the Gaussian process, the single effects, the extra trees and boosting.
    """

    scaling: Scores
    target_mean: float
    target_scale: float
    process: Process
    sparse_slopes: Floats
    forest: ExtraTreesRegressor
    boosting: XGBRegressor

    @classmethod
    def fit(
        cls, rows: Floats, target: Floats, groups: Ints | None, seed: int, *, draft: bool = False
    ) -> Self:
        """Fit all four. A draft is good enough to judge them by, in an inner fold."""
        scaling = Scores().fit(rows)
        scores = scaling.transform(rows)
        views = ScoreViews.of(scaling, scores)
        mean, scale = float(target.mean()), float(target.std()) or 1.0
        standard = (target - mean) / scale
        saving = DRAFT_SAVING if draft else 1
        # More rows bear more trees and finer splits before they overfit.
        growth = float(np.clip(np.sqrt(len(rows) / 200), 1.0, 4.0))
        return cls(
            scaling,
            mean,
            scale,
            fit_process(views, scores, standard, groups, np.random.default_rng(seed)),
            single_effects(views.lines(scores), standard),
            _forest(rows.shape[1], growth, saving, seed).fit(scores, standard),
            _boosting(growth, saving, seed).fit(scores, standard),
        )

    def predict(self, rows: Floats) -> Floats:
        scores = self.scaling.transform(rows)
        standard = [
            self.process.predict(scores),
            self.process.views.lines(scores) @ self.sparse_slopes,
            self.forest.predict(scores),
            self.boosting.predict(scores),
        ]
        return np.column_stack(standard) * self.target_scale + self.target_mean

    def to_onnx(self, graph: Graph, rows: str) -> str:
        scores, forest = self.scaling.to_onnx(graph, rows), self.forest.estimators_
        boosted = _gapless_sum(graph, scores, xgboost_trees(self.boosting))
        standard = [
            self.process.to_onnx(graph, scores),
            ops.linear(graph, self.process.views.lines_onnx(graph, scores), self.sparse_slopes),
            _gapless_sum(graph, scores, [sklearn_tree(each, 1 / len(forest)) for each in forest]),
            graph.op("Add", boosted, self.boosting.intercept_.astype(np.float64)),
        ]
        joined = graph.op("Concat", *standard, axis=1)
        return ops.rescale(graph, joined, self.target_scale, self.target_mean)


def _gapless_sum(graph: Graph, scores: str, trees: list[Tree]) -> str:
    """Export trees without their rules for missing values, since scores have none."""
    plain = [
        replace(tree, missing_goes_left=np.zeros_like(tree.missing_goes_left)) for tree in trees
    ]
    return tree_sum(graph, scores, plain)


def _forest(inputs: int, growth: float, saving: int, seed: int) -> ExtraTreesRegressor:
    return ExtraTreesRegressor(
        round(FOREST_TREES * growth / saving),
        max_features=min(inputs, max(inputs // 3, 5)),
        min_samples_leaf=LEAST_LEAF_ROWS,
        max_leaf_nodes=MOST_LEAVES,
        random_state=seed,
    )


def _boosting(growth: float, saving: int, seed: int) -> XGBRegressor:
    return XGBRegressor(
        n_estimators=round(BOOSTING_ROUNDS * growth / saving),
        learning_rate=LEARNING_RATE * saving,
        max_depth=4,
        min_child_weight=LEAST_LEAF_ROWS,
        subsample=0.6,
        colsample_bynode=0.4,
        max_bin=round(32 * growth**1.5),
        n_jobs=1,
        random_state=seed,
    )
