"""Noticing a change of the detector's gain, which scales the baseline noise with every peak."""

from collections.abc import Mapping, Sequence
from math import exp, log
from statistics import median

from pydantic import PositiveFloat

from flavorwatch.method.results import CompoundResult
from flavorwatch.scoring.inputs import Part
from flavorwatch.tables.names import compound_key


class NoiseLevel(Part):
    """The usual noise under each compound's peak, in counts, and the limit on `log_gain`."""

    usual: dict[str, PositiveFloat]
    limit: PositiveFloat

    def fault(self, compounds: Sequence[CompoundResult]) -> str | None:
        """Return why raw peak sizes cannot be compared with those of training, if so."""
        change = log_gain(self.usual, compounds)
        if abs(change) <= self.limit:
            return None
        return (
            f"The baseline noise is {exp(abs(change)):.2g} times "
            f"{'higher' if change > 0 else 'lower'} than in training, as after a change of the "
            "detector's gain, and the model takes peak sizes with no internal standard. "
            "Restore the tune, or train the model again."
        )


def peak_noises(compounds: Sequence[CompoundResult]) -> dict[str, float]:
    """Return the noise under each peak that was found, by `compound_key`."""
    return {
        compound_key(each.compound): each.height / each.signal_to_noise
        for each in compounds
        if each.height and each.signal_to_noise
    }


def log_gain(usual: Mapping[str, float], compounds: Sequence[CompoundResult]) -> float:
    """Return the median log ratio of a run's noise to the usual, or 0 if it has none."""
    noises = peak_noises(compounds).items()
    return median([log(n / usual[key]) for key, n in noises if key in usual and n > 0] or [0.0])
