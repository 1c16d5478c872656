"""What a run's record keeps of the lab's methods, so that a late sheet can move it among them."""

from dataclasses import dataclass

from flavorwatch.method.results import CompoundSignal

# The topic of the samples that look for standards with no method.
NO_METHOD = "no method"


@dataclass(frozen=True, slots=True)
class Choice:
    """The versions of a method and its models. An `earlier` one has since been replaced."""

    method: str
    models: tuple[str, ...] = ()
    earlier: bool = False


@dataclass(frozen=True, slots=True)
class MethodWait:
    """A run is not under a method that is known to be its own, and `may_be` for those named.

    `reading` is a digest of the methods under which it is to be read again, if it is.
    """

    may_be: tuple[str, ...] = ()
    reading: str | None = None


@dataclass(frozen=True, slots=True)
class SharedReading:
    """The compounds in a blank under one version of the several methods that it serves."""

    method: str
    identified_by: str | None
    signals: tuple[CompoundSignal, ...]
