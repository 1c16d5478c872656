"""Tree ensembles from scikit-learn and XGBoost, as one ONNX node."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, numpy_helper

from flavorlab.export.graph import Graph
from flavorwatch.arrays import Floats, Ints, Mask, Singles


@dataclass(frozen=True)
class Tree:
    """Nodes as arrays, the root first. A row goes left if its input is at most the threshold.

    A leaf has -1 for its children, and adds `values` [nodes, outputs] to the outputs.
    """

    left: Ints
    right: Ints
    inputs: Ints
    thresholds: Singles
    missing_goes_left: Mask
    values: Floats


def sklearn_tree(estimator: Any, weight: float) -> Tree:
    """Read a fitted decision tree, whose leaves count for `weight` in its ensemble."""
    tree = estimator.tree_
    # scikit-learn compares single inputs with double thresholds, so these must round down.
    nearest = tree.threshold.astype(np.float32)
    below = np.nextafter(nearest, np.float32(-np.inf))
    return Tree(
        tree.children_left,
        tree.children_right,
        tree.feature,
        np.where(nearest > tree.threshold, below, nearest),
        tree.missing_go_to_left.astype(bool),
        weight * tree.value[:, 0, :],
    )


def xgboost_trees(estimator: Any) -> list[Tree]:
    """Read the trees that a fitted XGBoost model predicts with. They omit its intercept."""
    booster = estimator.get_booster()
    if hasattr(booster, "best_iteration"):
        booster = booster[: booster.best_iteration + 1]
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    outputs = np.eye(max(model["tree_info"]) + 1)
    trees = []
    for tree, output in zip(model["trees"], model["tree_info"], strict=True):
        # One array holds the thresholds, which XGBoost compares strictly, and the leaves' values.
        conditions = np.array(tree["split_conditions"], dtype=np.float32)
        trees.append(
            Tree(
                np.array(tree["left_children"]),
                np.array(tree["right_children"]),
                np.array(tree["split_indices"]),
                np.nextafter(conditions, np.float32(-np.inf)),
                np.array(tree["default_left"], dtype=bool),
                np.outer(conditions, outputs[output]),
            )
        )
    return trees


def tree_sum(graph: Graph, rows: str, trees: Sequence[Tree]) -> str:
    """Return the sum of the trees' leaves, [rows, outputs]."""
    parts: dict[str, list[np.ndarray]] = {}
    roots, split_count, leaf_count = [], 0, 0
    for tree in trees:
        # An ONNX leaf adds to one output, so a tree with mixed leaves is repeated.
        mixed = np.count_nonzero(tree.values[tree.left < 0], axis=1).max()
        for rank in range(max(mixed, 1)):
            attributes = _attributes(tree, rank, split_count, leaf_count)
            for name, values in attributes.items():
                parts.setdefault(name, []).append(values)
            roots.append(split_count)
            split_count += len(attributes["nodes_splits"])
            leaf_count += len(attributes["leaf_weights"])
    joined = {name: np.concatenate(values) for name, values in parts.items()}
    if not joined["nodes_missing_value_tracks_true"].any():
        # That is the default, and spelling it out takes a twelfth of the node's size.
        del joined["nodes_missing_value_tracks_true"]
    total = graph.op(
        "TreeEnsemble",
        graph.op("Cast", rows, to=TensorProto.FLOAT),
        domain="ai.onnx.ml",
        n_targets=trees[0].values.shape[1],
        tree_roots=roots,
        nodes_modes=numpy_helper.from_array(np.zeros(split_count, dtype=np.uint8)),
        **{
            name: numpy_helper.from_array(v) if v.dtype == np.float32 else v.astype(int).tolist()
            for name, v in joined.items()
        },
    )
    return graph.op("Cast", total, to=TensorProto.DOUBLE)


def _attributes(tree: Tree, rank: int, first_split: int, first_leaf: int) -> dict[str, np.ndarray]:
    """Return a tree's part of the node, in which each leaf adds its `rank`-th largest value."""
    is_leaf = tree.left < 0
    place = np.where(is_leaf, first_leaf + is_leaf.cumsum(), first_split + (~is_leaf).cumsum()) - 1
    # A tree that is one leaf still needs a split, both of whose sides lead to it.
    splits = np.flatnonzero(~is_leaf) if len(is_leaf) > 1 else np.array([0])
    left, right = np.maximum(tree.left[splits], 0), np.maximum(tree.right[splits], 0)
    leaves = tree.values[is_leaf]
    outputs = np.argsort(-np.abs(leaves), axis=1)[:, rank]
    return {
        "nodes_featureids": np.maximum(tree.inputs[splits], 0),
        "nodes_splits": tree.thresholds[splits],
        "nodes_missing_value_tracks_true": tree.missing_goes_left[splits],
        "nodes_trueleafs": is_leaf[left],
        "nodes_truenodeids": place[left],
        "nodes_falseleafs": is_leaf[right],
        "nodes_falsenodeids": place[right],
        "leaf_targetids": outputs,
        "leaf_weights": leaves[np.arange(len(leaves)), outputs].astype(np.float32),
    }
