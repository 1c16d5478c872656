"""Learning a domain, whose limits are set by how far held-out training rows stray."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import median_abs_deviation

from flavorlab.validation.folds import Folds, Groups
from flavorwatch.arrays import Floats
from flavorwatch.scoring.domain import Domain, Extent, Limits, Ruler, on_scale
from flavorwatch.scoring.inputs import Input, Quantity

# A limit lies this far past nearly all held-out rows.
_QUANTILE, _HEADROOM = 0.98, 1.25
_LEAST_STEPS, _LEAST_DISTANCE = 4.0, 2.0
# A level may differ by this many standard deviations, but by no less or more than these factors.
_LEVEL_DEVIATIONS, _LEVEL_FACTORS = 4.5, (2.5, 100.0)
_LEAST_LOG_SPREAD, _LEAST_SPARSE_SPREAD = 0.1, 0.6


def fit_domain(rows: Floats, inputs: Sequence[Input], groups: Groups) -> Domain:
    """Return the domain of a model that was trained on these rows."""
    departures = []
    for kept, out in Folds(10).split(rows, np.zeros(len(rows)), groups):
        ruler = Ruler(_extents(rows[kept], inputs))
        departures += [ruler.measure(row) for row in rows[out]]
    levels = np.array([each.level for each in departures])
    # A failed injection among the training rows must not make room for the next one.
    reach = 4 * median_abs_deviation(levels, scale="normal")
    level_spread = np.sqrt(np.mean(np.clip(levels, -reach, reach) ** 2))
    limits = Limits(
        detected_share=float(np.quantile([each.detected_share for each in departures], 0.05)) / 2,
        level=float(np.clip(_LEVEL_DEVIATIONS * level_spread, *np.log(_LEVEL_FACTORS))),
        above=_limit([each.excess.max() for each in departures], _LEAST_STEPS),
        below=_limit([-each.excess.min() for each in departures], _LEAST_STEPS),
        # The distance over a few inputs varies as much as one of them does.
        distance=_limit(
            [each.distance for each in departures], _LEAST_DISTANCE + 3 / np.sqrt(len(inputs))
        ),
    )
    return Domain(extents=_extents(rows, inputs), limits=limits)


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


def _limit(scores: Sequence[float], least: float) -> float:
    # Twice the ninth decile bounds it, or else one wild training row would set the limit.
    nearly_all, most = np.quantile(scores, [_QUANTILE, 0.9])
    return float(max(min(_HEADROOM * nearly_all, 2 * max(most, least)), least))


def _extents(rows: Floats, inputs: Sequence[Input]) -> tuple[Extent, ...]:
    highs = np.fmax.reduce(rows)
    # What was never seen has no scale of its own, and is judged by that of the others.
    unseen = float(np.median(highs[highs > 0])) if (highs > 0).any() else 1.0
    return tuple(
        _extent(column[~np.isnan(column)], unseen, counted=each.quantity is not Quantity.BENCH)
        for column, each in zip(rows.T, inputs, strict=True)
    )


def _extent(known: Floats, unseen: float, *, counted: bool) -> Extent:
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
    )


def _middle(ascending: Floats) -> float:
    middle = (len(ascending) - 1) // 2
    return float(ascending[middle] + ascending[~middle]) / 2
