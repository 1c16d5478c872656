"""Whether a sample is like the class that it was given. A classifier knows only its own classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeFloat

from flavorwatch.arrays import Floats
from flavorwatch.scoring.inputs import Part

_TINY = 1e-6


class ClassProfiles(Part):
    """Each class's mean profile, in the standard scores of the domain, and the inputs' `weights`.

    The log odds that a sample is of a class not in training are `intercept`, plus `slopes` times
    the logs of its two `distances`. Past `limit`, the first distance alone withholds.
    """

    centres: tuple[tuple[float, ...], ...]
    weights: tuple[NonNegativeFloat, ...]
    limit: float
    intercept: float
    slopes: tuple[float, float]


@dataclass(frozen=True)
class ClassRuler:
    """Measures profiles against class centres, [classes, inputs]."""

    centres: Floats
    weights: Floats

    def distances(self, profiles: Floats, classes: Sequence[int]) -> Floats:
        """Return [rows, 2]: each profile's distance to its class, and to the middle of all classes.

        Each is a weighted root mean square over the inputs that were measured.
        """
        weights = self.weights * ~np.isnan(profiles)
        squares = [
            (np.nan_to_num(profiles - centre) ** 2 * weights).sum(axis=1)
            for centre in (self.centres[list(classes)], self.centres.mean(axis=0))
        ]
        means = np.column_stack(squares) / np.maximum(weights.sum(axis=1, keepdims=True), _TINY)
        return np.asarray(np.sqrt(means) + _TINY)

    def known_share(self, profiles: ClassProfiles, profile: Floats, called: int) -> float:
        """Return the probability that a sample is of any of the model's classes."""
        (distances,) = self.distances(profile[None], [called])
        if distances[0] > profiles.limit:
            return 0.0
        log_odds = profiles.intercept + np.log(distances) @ profiles.slopes
        return float(np.exp(-np.logaddexp(0, log_odds)))
