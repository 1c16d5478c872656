"""The Gibbs sampler behind the five Bayesian regressions, with BGLR's default priors.

Two departures from BGLR leave the posterior as it is. The intercept is integrated out, by
centring. And an effect is integrated out when deciding whether it is in the model, which mixes
faster than deciding with its current value.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.jit import kernel

PRIOR_DF = 5.0
PRIOR_R2 = 0.5
HYPER_SHAPE = 1.1
# Half of the effects are in the model at first, a belief worth a dozen effects.
INCLUSION_COUNT = 6.0
SEGMENTS = 4


class Prior(IntEnum):
    """The distribution of the effects."""

    RIDGE = 0  # normal
    LASSO = 1  # double exponential
    BAYES_A = 2  # Student's t
    BAYES_B = 3  # zero, or Student's t
    BAYES_C = 4  # zero, or normal


@dataclass(frozen=True)
class Posterior:
    """Each effect's posterior mean, standard deviation and split R-hat."""

    mean: Floats
    deviation: Floats
    rhat: Floats


def sample_effects(
    rows: Floats, target: Floats, prior: Prior, iterations: int, random: np.random.Generator
) -> Posterior:
    """Regress `target` (n) on `rows` (n, p). The first third of the chain is burn-in.

    R-hat compares the quarters of the rest, and tends to 1 as they agree. No column may be
    constant.
    """
    centred, target = rows - rows.mean(axis=0), target - target.mean()
    squares = (centred**2).sum(axis=0)
    # A sweep costs p * p on X'X, and 2 * n * p on the rows themselves.
    on_gram = rows.shape[1] <= 2 * len(rows)
    matrix = centred.T @ centred if on_gram else np.ascontiguousarray(centred.T)
    start = centred.T @ target if on_gram else target
    draws = iterations * 2 // 3 // SEGMENTS
    means, mean_squares = _chain(
        matrix, start, on_gram, squares, target, prior, iterations, draws, random
    )
    within = (mean_squares - means**2).mean(axis=0)
    total = within + means.var(axis=0, ddof=1)
    rhat = np.sqrt(np.divide(total, within, out=np.ones_like(total), where=within > 0))
    return Posterior(means.mean(axis=0), np.sqrt(total), rhat)


@kernel
def _chain(
    matrix: Floats,
    start: Floats,
    on_gram: bool,
    squares: Floats,
    target: Floats,
    prior: Prior,
    iterations: int,
    draws: int,
    random: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Return the effects' means and mean squares in each of the last segments of `draws`."""
    n, p = len(target), len(squares)
    spiked = prior == Prior.BAYES_B or prior == Prior.BAYES_C
    target_squares = (target * target).sum()
    noise = target_squares / (n - 1) * (1 - PRIOR_R2)
    noise_scale = noise * (PRIOR_DF + 2)
    variance = target_squares / (n - 1) * PRIOR_R2 / (squares.sum() / n) * (2 if spiked else 1)
    # The prior's own parameter: the lasso's squared rate, or the scale of the effects' variance.
    first_scale = 2 * noise / variance if prior == Prior.LASSO else variance * (PRIOR_DF + 2)
    scale, share_in = first_scale, 0.5

    effects, precisions = np.zeros(p), np.full(p, 1 / variance)
    state, scratch = start.copy(), np.empty((3, p))
    sums, sums_of_squares = np.zeros((SEGMENTS, p)), np.zeros((SEGMENTS, p))
    for step in range(draws * SEGMENTS - iterations, draws * SEGMENTS):
        odds_out = (1 - share_in) / share_in if spiked else 0.0
        _sweep(
            matrix, state, on_gram, squares, effects, precisions, noise, odds_out, scratch, random
        )
        error = 0.0
        if on_gram:
            error = target_squares
            for j in range(p):
                error -= effects[j] * (start[j] + state[j])
        else:
            error = np.dot(state, state)

        if prior == Prior.LASSO:
            scale, penalty = _draw_lasso(effects, precisions, noise, scale, first_scale, random)
            noise = (error + noise_scale + penalty) / random.chisquare(n - 1 + PRIOR_DF + p)
            precisions /= noise
        else:
            scale = _draw_precisions(effects, precisions, prior, scale, first_scale, random)
            noise = (error + noise_scale) / random.chisquare(n - 1 + PRIOR_DF)
        if spiked:
            count_in = np.count_nonzero(effects)
            share_in = random.beta(INCLUSION_COUNT + count_in, INCLUSION_COUNT + p - count_in)
        if step >= 0:
            segment = step // draws
            for j in range(p):
                sums[segment, j] += effects[j]
                sums_of_squares[segment, j] += effects[j] ** 2
    return sums / draws, sums_of_squares / draws


@kernel
def _sweep(
    matrix: Floats,
    state: Floats,
    on_gram: bool,
    squares: Floats,
    effects: Floats,
    precisions: Floats,
    noise: float,
    odds_out: float,
    scratch: Floats,
    random: np.random.Generator,
) -> None:
    """Redraw each effect. `state` is the residual e, or X'e when `matrix` is X'X."""
    gains, spreads, hurdles = scratch[0], scratch[1], scratch[2]
    # Whatever does not wait on the previous effect is done first, where it vectorises.
    for j in range(len(effects)):
        gains[j] = 1 / (squares[j] + noise * precisions[j])
        spreads[j] = np.sqrt(noise * gains[j])
        hurdles[j] = odds_out / (spreads[j] * np.sqrt(precisions[j]))
    if odds_out:
        for j in range(len(effects)):
            chance = random.random()
            hurdles[j] = 2 * noise * np.log(hurdles[j] * chance / (1 - chance))
    for j in range(len(effects)):
        pull = (state[j] if on_gram else np.dot(matrix[j], state)) + squares[j] * effects[j]
        effect = pull * gains[j]
        if odds_out and pull * effect < hurdles[j]:
            effect = 0.0
        else:
            effect += spreads[j] * random.standard_normal()
        change = effect - effects[j]
        if change:
            effects[j] = effect
            for k in range(len(state)):
                state[k] -= change * matrix[j, k]


@kernel
def _draw_precisions(
    effects: Floats,
    precisions: Floats,
    prior: Prior,
    scale: float,
    first_scale: float,
    random: np.random.Generator,
) -> float:
    """Redraw the effects' precisions, one for all or one each, and return their scale."""
    if prior == Prior.RIDGE or prior == Prior.BAYES_C:
        df = PRIOR_DF + np.count_nonzero(effects)
        precisions[:] = random.chisquare(df) / (scale + np.dot(effects, effects))
        return scale
    for j in range(len(effects)):
        # A chi-square on the prior's 5 degrees of freedom, or 6 with an effect. Exponentials give
        # two each, in less time than the general sampler takes.
        four = 2 * (random.standard_exponential() + random.standard_exponential())
        rest = 2 * random.standard_exponential() if effects[j] else random.standard_normal() ** 2
        precisions[j] = (four + rest) / (scale + effects[j] ** 2)
    rate = precisions.sum() / 2 + (HYPER_SHAPE - 1) / first_scale
    return float(random.standard_gamma(len(effects) * PRIOR_DF / 2 + HYPER_SHAPE) / rate)


@kernel
def _draw_lasso(
    effects: Floats,
    precisions: Floats,
    noise: float,
    scale: float,
    first_scale: float,
    random: np.random.Generator,
) -> tuple[float, float]:
    """Redraw the precisions, relative to the noise's. Return the squared rate and the penalty."""
    rate, penalty = (HYPER_SHAPE - 1) / first_scale, 0.0
    spread = np.sqrt(noise * scale)
    for j in range(len(effects)):
        precisions[j] = inverse_gaussian(spread / abs(effects[j]), scale, random)
        rate += 0.5 / precisions[j]
        penalty += effects[j] ** 2 * precisions[j]
    return random.standard_gamma(len(effects) + HYPER_SHAPE) / rate, penalty


@kernel
def inverse_gaussian(mean: float, shape: float, random: np.random.Generator) -> float:
    """Draw as `Generator.wald` does, but without the subtraction that gives 0 at a vast mean."""
    stretch = mean * random.standard_normal() ** 2 / (2 * shape)
    ratio = 1 + stretch + np.sqrt(stretch * (stretch + 2))
    return float(mean / ratio if random.random() * (1 + ratio) <= ratio else mean * ratio)
