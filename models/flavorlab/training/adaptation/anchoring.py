"""Setting a model's offset and intervals from a few rated samples.

A sample's error is the sum of an offset for the lab, one for its batch, and a part of its own.
The model's held-out errors give their sizes beforehand, so two ratings move the offset only part
of the way, and the interval allows for what they leave unknown.
"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import chi2, norm, t

from flavorlab.validation.folds import Target
from flavorlab.validation.metrics import correlation
from flavorwatch.arrays import Floats, Mask
from flavorwatch.scoring.anchors import Anchors, Correction
from flavorwatch.scoring.inputs import label_key
from flavorwatch.scoring.manifest import CONFIDENCE, Errors

MIN_ANCHORS = 2
# How many ratings the model's own errors count for. Batches differ in their scatter too.
_PRIOR_RATINGS = 4
# Ratings are on another scale if the model's scale would give such a spread less often than this.
_SCALE_P = 0.001
_REFUTING_P, _REFUTING_R = 0.01, 0.2


@dataclass(frozen=True)
class Rated:
    """The name, the model's value, the rating and the batch ("" for none) of each sample."""

    names: list[str]
    predicted: Floats
    ratings: Floats
    batches: Target


def fit_anchors(rated: Rated, errors: Errors | None, *, moved: bool) -> Anchors:
    """Return the corrections. `moved` says that the model's own level means nothing here."""
    # A model with no known errors is taken to err as much as the ratings vary.
    spread = float(rated.ratings.std(ddof=1))
    errors = errors or Errors(target=spread, within=spread)
    slope = _slope(rated, errors)
    own = max(slope * errors.within, 1e-9) ** 2
    shared = (slope * (errors.shared or 0.0)) ** 2
    residuals = rated.ratings - slope * rated.predicted
    # The variance of the lab's offset beforehand. Unknown batches may hide one at home too.
    level = errors.target**2 if moved else own / 2 if errors.shared is None else 0.0
    if slope != 1:
        level = 100 * (residuals.mean() ** 2 + own)
    count, weight = len(residuals), _PRIOR_RATINGS
    keys = np.array([label_key(name) for name in rated.batches])
    named = [key for key in dict.fromkeys(keys.tolist()) if key]

    def correction(same_batch: Mask, member: Mask, least_level: float) -> Correction:
        noise = own * np.eye(count) + shared * same_batch
        # An offset that the ratings show clearly is believed, however unlikely beforehand.
        shown = residuals.mean() ** 2 - noise.mean()
        lab = max(shown, least_level)
        link = lab + shared * member
        weights, scaled = np.linalg.solve(lab + noise, np.column_stack([link, residuals])).T
        size = (weight + residuals @ scaled) / (weight + count)
        # At home, ratings that the model was trained on would make it look better than it is.
        variance = (size if moved else max(size, 1.0)) * (lab + shared + own - weights @ link)
        margin = t.ppf((1 + CONFIDENCE) / 2, weight + count) * np.sqrt(variance)
        return Correction(offset=weights @ residuals, margin=margin)

    nobody, alone = np.zeros(count, dtype=bool), np.eye(count, dtype=bool)
    # Unnamed, the rated samples may be of one batch or of many, and this errs wide for both.
    pooled = correction(alone, nobody, max(level, shared))
    together = (keys[:, None] == keys) & (keys != "") | alone
    other = correction(together, nobody, level) if named else pooled
    batches = {key: correction(together, keys == key, level) for key in named}
    batches[""] = other if len(named) > 1 else pooled
    return Anchors(count=count, slope=slope, batches=batches, other=other)


def why_refuted(rated: Rated, errors: Errors | None) -> str | None:
    """Return a reason to withhold, if enough ratings show that the model does not follow them."""
    count = len(rated.ratings)
    if count < 10 or not errors:
        return None
    found, spread = correlation(rated.ratings, rated.predicted), rated.predicted.std()
    expected = spread / np.hypot(spread, np.hypot(errors.within, errors.shared or 0.0))
    shortfall = np.diff(np.arctanh(np.clip([found, expected], -0.999, 0.999)))[0]
    if found >= _REFUTING_R or norm.sf(shortfall * np.sqrt(count - 3)) >= _REFUTING_P:
        return None
    return (
        f"The model does not follow this lab's ratings: r = {found:z.2f} on {count} samples, "
        f"where {expected:.2f} was expected. Train a model on them."
    )


def _slope(rated: Rated, errors: Errors) -> float:
    """Return 1, unless the ratings are clearly on another scale, as 1 to 9 is beside 0 to 100."""
    freedom, found = len(rated.ratings) - 1, rated.ratings.var(ddof=1)
    least = rated.predicted.var(ddof=1) + errors.within**2
    most = least + (errors.shared or 0.0) ** 2
    if freedom < 3 or not found or not least:
        return 1.0
    low, high = chi2.ppf([_SCALE_P, 1 - _SCALE_P], freedom) / freedom
    # Within a factor of two, it is as likely that this panel is steadier, or less steady.
    if found < min(low, 1 / 4) * least or found > max(high, 4) * most:
        return float(np.sqrt(found / least))
    return 1.0
