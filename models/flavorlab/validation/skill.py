"""Whether held-out predictions are clearly better than a guess that ignores the inputs."""

import numpy as np
from scipy.stats import t

from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.folds import Groups, Target, group_numbers
from flavorlab.validation.significance import permutation_p

SIGNIFICANCE = 0.01
# As R², or as the share of the way from chance to perfect balanced accuracy.
LEAST_SKILL = 0.05
_SHUFFLES = 2000


def why_unskilled(held: HeldOut, groups: Groups) -> str | None:
    """Return why a model is no better than a guess, or None. Replicates count once."""
    pairs = [group_numbers(key, len(held.truth)) for key in (groups, held.truth)]
    samples = np.unique(pairs, axis=1, return_index=True)[1]
    metrics = held.metrics()
    if held.classes is None:
        freedom, r = max(len(samples) - 2, 1), metrics["r_pooled"]
        p_value = t.sf(r * np.sqrt(freedom / max(1 - r**2, 1e-12)), freedom)
        skill, figure = metrics["r2"], f"R² {metrics['r2']:z.2f}"
    else:
        called = held.classes[held.predicted.argmax(axis=1)]
        p_value, chance = _chance_of(held.truth[samples], called[samples]), 1 / len(held.classes)
        skill = (metrics["balanced_accuracy"] - chance) / (1 - chance)
        figure = f"accuracy {metrics['accuracy']:.2f}"
    if skill >= LEAST_SKILL and p_value < SIGNIFICANCE:
        return None
    return (
        f"The model is not clearly better than a guess: {figure} on {len(samples)} held-out "
        "samples."
    )


def _chance_of(truth: Target, called: Target) -> float:
    """Return the probability of such a balanced accuracy if the calls were dealt at random."""
    _, codes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    rng, weights = np.random.default_rng(0), 1 / sizes[codes]
    null = [(rng.permutation(called) == truth) @ weights for _ in range(_SHUFFLES)]
    return permutation_p((called == truth) @ weights, np.array(null))
