"""Whether held-out predictions are clearly better than a guess that ignores the inputs."""

import numpy as np
from scipy.stats import rankdata, t

from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.folds import Groups, Target, group_numbers
from flavorlab.validation.significance import permutation_p
from flavorwatch.arrays import Floats

SIGNIFICANCE = 0.01
# As R², or as the share of the way from chance to a perfect area under the ROC curve.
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
        skill, p_value = _class_skill(held.truth[samples], held.predicted[samples])
        figure = f"accuracy {metrics['accuracy']:.2f}"
    if skill >= LEAST_SKILL and p_value < SIGNIFICANCE:
        return None
    return (
        f"The model is not clearly better than a guess: {figure} on {len(samples)} held-out "
        "samples."
    )


def _class_skill(truth: Target, probabilities: Floats) -> tuple[float, float]:
    """Return twice the classes' mean area under the ROC curve, less 1, and its P value.

    Accuracy would miss a good model of a rare class, which is seldom the likeliest.
    """
    _, codes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    ranks = rankdata(probabilities, axis=0) - (len(truth) + 1) / 2
    shares = 2 * ranks / (sizes * np.maximum(len(truth) - sizes, 1) * len(sizes))
    rng, rows = np.random.default_rng(0), np.arange(len(truth))
    null = np.array([shares[rows, rng.permutation(codes)].sum() for _ in range(_SHUFFLES)])
    skill = float(shares[rows, codes].sum())
    return skill, permutation_p(skill, null)
