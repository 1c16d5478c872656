"""Whether a classification is better than chance."""

import numpy as np
from scipy.stats import binom

from flavorlab.validation.folds import Groups, Target, group_numbers
from flavorwatch.arrays import Floats


def chance_accuracy(labels: Target) -> float:
    """Return the accuracy of always naming the largest class."""
    return float(np.unique(labels, return_counts=True)[1].max() / len(labels))


def binomial_p(right: int, labels: Target) -> float:
    """Return the probability of so many right answers, or more, at the chance accuracy."""
    return float(binom.sf(right - 1, len(labels), chance_accuracy(labels)))


def shuffled_labels(labels: Target, groups: Groups, rng: np.random.Generator) -> Target:
    """Deal the labels out anew. Rows of one group that shared a label still share one."""
    pairs = np.column_stack([group_numbers(key, len(labels)) for key in (groups, labels)])
    _, first, sample = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
    return np.asarray(rng.permutation(labels[first])[sample])


def permutation_p(observed: float, null: Floats) -> float:
    """Return the share of permutations that match the observed value, counting it among them."""
    return float((np.sum((null >= observed) | np.isclose(null, observed)) + 1) / (len(null) + 1))
