"""Sparse regression as a sum of single effects (SuSiE; Wang, Sarkar, Carbonetto and Stephens 2020).

Each effect belongs to exactly one column, and averages over which. It needs no penalty to be
tuned and does not shrink a clear effect, so it suits a target that few of many inputs decide.
"""

import numpy as np

from flavorwatch.arrays import Floats

MOST_EFFECTS = 20
MOST_SWEEPS = 25
TOLERANCE = 2e-3
# The variances that an effect may have, for a target of unit variance. Zero switches it off.
EFFECT_VARIANCES = np.array([[0.0], [0.002], [0.01], [0.05], [0.3]])


def single_effects(columns: Floats, target: Floats) -> Floats:
    """Return the posterior mean slopes, for standardised columns and a standardised target."""
    count = len(target)
    effects = np.zeros((MOST_EFFECTS, columns.shape[1]))
    fits = np.zeros((MOST_EFFECTS, count))
    uncertainty = np.zeros(MOST_EFFECTS)
    residual, noise = target.copy(), 0.5
    for _ in range(MOST_SWEEPS):
        before = residual.copy()
        for effect in range(MOST_EFFECTS):
            unused = not effects[effect].any()
            residual += fits[effect]
            effects[effect], square = _single_effect(residual @ columns / count, noise / count)
            fits[effect] = columns @ effects[effect]
            residual -= fits[effect]
            uncertainty[effect] = square - fits[effect] @ fits[effect] / count
            if unused and not square:
                # Further unused effects would meet the same residual.
                break
        noise = max(residual @ residual / count + uncertainty.sum(), 1e-8)
        if np.std(residual - before) < TOLERANCE * np.sqrt(noise):
            break
    return np.asarray(effects.sum(axis=0))


def _single_effect(slopes: Floats, variance: float) -> tuple[Floats, float]:
    """Return one effect's mean slopes and mean square, from each column's own estimate."""
    shrinkage = EFFECT_VARIANCES / (EFFECT_VARIANCES + variance)
    log_odds = (np.log1p(-shrinkage) + shrinkage * slopes**2 / variance) / 2
    odds = np.exp(log_odds - log_odds.max())
    best = odds.sum(axis=1).argmax()
    chance, means = odds[best] / odds[best].sum(), shrinkage[best] * slopes
    return chance * means, float(chance @ (means**2 + shrinkage[best] * variance))
