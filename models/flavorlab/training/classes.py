"""Learning how far a sample may lie from its class, by leaving out samples and whole classes."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from flavorlab.training.domain import limit_past, rounded
from flavorlab.validation.folds import Folds, Groups, Target, group_means, group_numbers
from flavorwatch.arrays import Floats, Ints
from flavorwatch.scoring.classes import ClassProfiles, ClassRuler
from flavorwatch.scoring.domain import Domain, Ruler

# Beforehand, a class that was not in training is as likely as each that was, up to this share.
# Any more, and overlapping classes could never reach the probability that a release needs.
MOST_UNKNOWN = 0.15
# An input's variance within the classes is drawn to the typical one, as if by this many rows.
_PRIOR_ROWS = 4
_MOST_LEFT_OUT = 12


def fit_class_profiles(
    rows: Floats, labels: Target, groups: Groups, domain: Domain
) -> ClassProfiles:
    """Return the classes' profiles, and the odds of an unknown class at each distance from them.

    Held-out samples show how far a known class strays. Each class in turn, measured against the
    nearest of the others, shows how near an unknown one comes.
    """
    ruler = Ruler(domain.extents)
    profiles = np.array([ruler.profile(row, ruler.measure(row)) for row in rows])
    codes = group_numbers(labels, len(labels))
    count = int(codes.max()) + 1
    known = np.vstack(
        [
            _fit(profiles[kept], codes[kept], count).distances(profiles[out], codes[out].tolist())
            for kept, out in Folds(10).split(rows, labels, groups)
        ]
    )
    left_out = np.random.default_rng(0).permutation(count)[:_MOST_LEFT_OUT]
    unknown = np.vstack([_to_other_classes(profiles, codes, code) for code in left_out])
    intercept, slopes = _unknown_odds(np.log(known), np.log(unknown), count)
    whole = _fit(profiles, codes, count)
    return ClassProfiles(
        centres=whole.centres.round(3).tolist(),
        weights=tuple(map(rounded, whole.weights)),
        # Over few inputs, a distance varies as much as one of them does.
        limit=limit_past(known[:, 0].tolist(), _least_limit(known[:, 0], whole.weights)),
        intercept=intercept,
        slopes=slopes,
    )


def _least_limit(distances: Floats, weights: Floats) -> float:
    effective_inputs = weights.sum() ** 2 / np.sum(weights**2)
    return float(np.sqrt(np.mean(distances**2)) * (1 + 2.5 / np.sqrt(effective_inputs)))


def _fit(profiles: Floats, codes: Ints, count: int) -> ClassRuler:
    """Weigh each input by its precision within classes, times how far it parts them."""
    centres = np.nan_to_num(group_means(profiles, codes, count))
    freedom = max(len(codes) - count, 1)
    within = np.nansum((profiles - centres[codes]) ** 2, axis=0) / freedom
    typical = np.median(within[within > 1e-12]) if (within > 1e-12).any() else 1.0
    within = (freedom * within + _PRIOR_ROWS * typical) / (freedom + _PRIOR_ROWS)
    weights = (centres.var(axis=0) + 1e-9) / within**2
    return ClassRuler(centres, weights / weights.mean())


def _to_other_classes(profiles: Floats, codes: Ints, code: int) -> Floats:
    own, others = profiles[codes == code], codes != code
    count = int(codes.max())
    ruler = _fit(profiles[others], group_numbers(codes[others], int(others.sum())), count)
    each = np.array([ruler.distances(own, [other] * len(own)) for other in range(count)])
    return np.asarray(each.min(axis=0))


def _unknown_odds(known: Floats, unknown: Floats, count: int) -> tuple[float, tuple[float, float]]:
    """Fit a logistic regression on log distances, in which a greater distance never reassures."""
    logs = np.vstack([known, unknown])
    is_unknown = np.arange(len(logs)) >= len(known)
    centre, spread = logs.mean(axis=0), logs.std(axis=0) + 1e-9
    prior = float(logit(min(1 / (count + 1), MOST_UNKNOWN)))
    # With two classes, the one that is left is also the middle, and the second distance is void.
    used = [0] if np.allclose(*unknown.T) else [0, 1]
    model = LogisticRegression(class_weight="balanced")
    model.fit(((logs - centre) / spread)[:, used], is_unknown)
    slopes = np.zeros(2)
    slopes[used] = model.coef_[0] / spread[used]
    if slopes[0] <= 0:
        return prior, (0.0, 0.0)
    # Nor does it reassure to be far from all classes at once.
    slopes[1] = max(slopes[1], -slopes[0])
    return float(prior + model.intercept_[0] - slopes @ centre), (slopes[0], slopes[1])
