"""Random forest margins, as distances between classes (Enot et al. 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.distance import squareform
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import scale

from flavorlab.validation.folds import Target
from flavorwatch.arrays import Floats


@dataclass(frozen=True)
class Forests:
    """Grows forests of one size, and computes out-of-bag margins and importances.

    Rows must be independent samples: a tree that saw one replicate knows the others.
    """

    trees: int
    seed: int

    def sample_margins(self, rows: Floats, labels: Target) -> Floats:
        """Return each row's share of votes for its class, less the largest share for another."""
        forest = RandomForestClassifier(self.trees, oob_score=True, random_state=self.seed)
        votes = forest.fit(_scaled(rows), labels).oob_decision_function_
        is_own = labels[:, None] == forest.classes_
        return np.asarray(votes[is_own] - np.where(is_own, 0, votes).max(axis=1))

    def pairwise_margins(self, rows: Floats, labels: Target, classes: Sequence[str]) -> Floats:
        """Return the mean margin of a forest on each pair of `classes`, as a square matrix."""
        pairs = [np.isin(labels, pair) for pair in combinations(classes, 2)]
        margins = Parallel()(delayed(self.sample_margins)(rows[p], labels[p]) for p in pairs)
        return np.asarray(squareform([margin.mean() for margin in margins]))

    def importance(self, rows: Floats, labels: Target) -> Floats:
        """Return the mean out-of-bag accuracy that a tree loses when a column is shuffled."""
        rows, codes = _scaled(rows), np.unique(labels, return_inverse=True)[1]
        forest = RandomForestClassifier(self.trees, random_state=self.seed).fit(rows, codes)
        rng, losses = np.random.default_rng(self.seed), np.zeros(rows.shape[1])
        for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
            unseen = np.setdiff1d(np.arange(len(rows)), drawn)
            used = np.unique(tree.tree_.feature[tree.tree_.feature >= 0])
            # The last copy stays as it is.
            copies = np.tile(rows[unseen], (len(used) + 1, 1, 1))
            for copy, column in zip(copies, used, strict=False):
                rng.shuffle(copy[:, column])
            predicted = tree.predict(copies.reshape(-1, rows.shape[1]), check_input=False)
            right = (predicted.reshape(len(copies), -1) == codes[unseen]).sum(axis=1)
            losses[used] += (right[-1] - right[:-1]) / max(len(unseen), 1)
        return losses / self.trees


def _scaled(rows: Floats) -> np.ndarray:
    """Standardise, because scikit-learn's trees do not split values less than 1e-7 apart."""
    return np.asarray(scale(rows), dtype=np.float32)
