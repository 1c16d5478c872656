"""Learning a domain, whose limits are set by how far held-out training rows stray."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from flavorlab.algebra import varies
from flavorlab.validation.folds import Folds, Groups
from flavorwatch.arrays import Floats, Mask
from flavorwatch.scoring.domain import Domain, Extent, Limits, Ruler, on_scale
from flavorwatch.scoring.inputs import Input, Quantity

# A limit lies this far past nearly all held-out rows.
_QUANTILE, _HEADROOM = 0.98, 1.25
_LEAST_STEPS, _LEAST_DISTANCE = 4.0, 2.0
# A level may differ by this many standard deviations, but by no less or more than these factors.
_LEVEL_DEVIATIONS, _LEVEL_FACTORS = 4.5, (2.5, 100.0)
# The scale is known more closely than the level, so its limit is tighter.
_SCALE_DEVIATIONS, _LEAST_SCALE_FACTOR = 4.0, 1.5
# How far the inputs' correlations are discounted, and how many may share in the scale.
_SCALE_RIDGE, _MOST_STEADY = 0.5, 100
_LEAST_LOG_SPREAD, _LEAST_SPARSE_SPREAD = 0.1, 0.6


def fit_domain(
    rows: Floats, inputs: Sequence[Input], groups: Groups, unscaled: Mask | bool = False
) -> Domain:
    """Return the domain of a model that was trained on these rows.

    `unscaled` marks the inputs whose common scale the model divides out.
    """
    departures = []
    for kept, out in Folds(10).split(rows, np.zeros(len(rows)), groups):
        ruler = Ruler(_extents(rows[kept], inputs, unscaled))
        departures += [ruler.measure(row) for row in rows[out]]
    level_spread = _robust_spread([each.level for each in departures])
    scales = [abs(each.scale) * np.sqrt(each.scale_share) for each in departures]
    least_scale = max(_SCALE_DEVIATIONS * _robust_spread(scales), np.log(_LEAST_SCALE_FACTOR))
    limits = Limits(
        detected_share=float(np.quantile([each.detected_share for each in departures], 0.05)) / 2,
        level=float(np.clip(_LEVEL_DEVIATIONS * level_spread, *np.log(_LEVEL_FACTORS))),
        above=limit_past([each.excess.max() for each in departures], _LEAST_STEPS),
        below=limit_past([-each.excess.min() for each in departures], _LEAST_STEPS),
        scale=limit_past(scales, least_scale),
        # The distance over a few inputs varies as much as one of them does.
        distance=limit_past(
            [each.distance for each in departures], _LEAST_DISTANCE + 3 / np.sqrt(len(inputs))
        ),
    )
    return Domain(extents=_extents(rows, inputs, unscaled), limits=limits)


def simulated_rows(domain: Domain, count: int) -> Floats:
    """Return rows drawn about the domain's centre, which are no sample's."""
    centre, spread, offset, low, high = np.array(
        [(e.centre, e.spread, e.offset, e.low, e.high) for e in domain.extents], dtype=np.float64
    ).T
    scaled = np.random.default_rng(0).normal(centre, spread, (count, len(centre)))
    logged = ~np.isnan(offset)
    scaled[:, logged] = np.exp(scaled[:, logged]) - offset[logged]
    return np.asarray(np.vectorize(rounded)(np.clip(scaled, low, high)))


def rounded(value: float) -> float:
    """Return a value to six figures, which keeps a manifest short."""
    return float(f"{value:.6g}")


def limit_past(scores: Sequence[float], least: float) -> float:
    """Return a limit a little past nearly all held-out scores, and no less than `least`."""
    # Twice the ninth decile bounds it, or else one wild training row would set the limit.
    nearly_all, most = np.quantile(scores, [_QUANTILE, 0.9])
    return float(max(min(_HEADROOM * nearly_all, 2 * max(most, least)), least))


def _robust_spread(values: Sequence[float]) -> float:
    # A failed injection among the training rows must not make room for the next one.
    reach = 6 * np.median(np.abs(values))
    return float(np.sqrt(np.mean(np.clip(values, -reach, reach) ** 2)))


def _extents(rows: Floats, inputs: Sequence[Input], unscaled: Mask | bool) -> tuple[Extent, ...]:
    highs = np.fmax.reduce(rows)
    # What was never seen has no scale of its own, and is judged by that of the others.
    unseen = float(np.median(highs[highs > 0])) if (highs > 0).any() else 1.0
    return tuple(
        _extent(column[~np.isnan(column)], unseen, weight, each.quantity is not Quantity.BENCH)
        for column, each, weight in zip(rows.T, inputs, _scale_weights(rows, unscaled), strict=True)
    )


def _scale_weights(rows: Floats, unscaled: Mask | bool) -> Floats:
    """Return the weights, none negative, under which a row's mean log varies least.

    A dilution or a change of gain moves that mean in full, while the samples themselves hardly do.
    """
    always = ((rows > 0).mean(axis=0) >= 0.9) & ~(rows < 0).any(axis=0) & varies(rows)
    columns, weights = np.flatnonzero(always & np.logical_not(unscaled)), np.zeros(rows.shape[1])
    if not len(columns):
        return weights
    logs = np.log(np.where(rows > 0, rows, np.nan)[:, columns])
    ratios = np.nan_to_num(logs - np.nanmedian(logs, axis=0)) / np.sqrt(len(rows))
    spreads = np.maximum(np.linalg.norm(ratios, axis=0), _LEAST_LOG_SPREAD / 2)
    steady = np.argsort(spreads)[:_MOST_STEADY]
    system = np.vstack(
        [ratios[:, steady], _SCALE_RIDGE * np.diag(spreads[steady]), np.ones(len(steady))]
    )
    found = nnls(system, np.append(np.zeros(len(system) - 1), 1.0))[0]
    weights[columns[steady]] = found / found.sum()
    return weights


def _extent(known: Floats, unseen: float, weight: float, counted: bool) -> Extent:
    values = np.sort(known) if len(known) else np.zeros(1)
    positive = values[values > 0]
    if values[0] < 0:
        offset, least_spread = None, 1e-6 * -values[0]
    else:
        offset = rounded(positive[0] / 4) if len(positive) else rounded(unseen)
        least_spread = _LEAST_LOG_SPREAD if values[0] > 0 else _LEAST_SPARSE_SPREAD
    scaled = on_scale(values, np.array(offset, dtype=np.float64))
    return Extent(
        low=rounded(values[0]),
        median=rounded(_middle(values)),
        high=rounded(values[-1]),
        offset=offset,
        centre=rounded(scaled.mean()),
        spread=rounded(max(scaled.std(), least_spread)),
        usual=rounded(_middle(positive)) if counted and offset and len(positive) else None,
        weight=rounded(weight),
    )


def _middle(ascending: Floats) -> float:
    middle = (len(ascending) - 1) // 2
    return float(ascending[middle] + ascending[~middle]) / 2
