"""What stands between a sample and one of its gates."""

from dataclasses import dataclass

from flavorwatch.ledger.outcomes import GateName, Release, SampleFlag


@dataclass(frozen=True, slots=True)
class Objection:
    """A reason why a gate is not met, and the best state that the sample can have because of it."""

    gate: GateName
    reason: str
    release: Release = Release.PROVISIONAL
    flag: SampleFlag | None = None


def weakest(objections: list[Objection]) -> Release:
    """Return the state of a sample, given all that stands against it."""
    order = Release.HELD, Release.PROVISIONAL, Release.UNCHECKED, Release.RELEASED
    return min((each.release for each in objections), key=order.index, default=Release.RELEASED)
