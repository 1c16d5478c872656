"""What is recorded of a run's components, and of their screening against good lots."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Component:
    """One substance's peak. `height` and `area` are summed over its ions, `mz` and `counts`.

    The fields up to `counts` come from the scans alone. `compound` is the method's name for it, and
    `size_percent` its area against the internal standard's. `difference` is `new` or `higher` if
    it is unexpected. It is `parted` if only the good lots' spectra could tell it from a larger
    component. `library_name` is the best candidate, whose scores are the two matches.
    """

    rt_s: float
    height: float
    area: float
    width_s: float
    signal_to_noise: float
    mz: tuple[int, ...]
    counts: tuple[float, ...]
    compound: str | None = None
    retention_index: float | None = None
    size_percent: float | None = None
    difference: str | None = None
    parted: bool = False
    accepted_by: str | None = None
    library_name: str | None = None
    match: float | None = None
    reverse_match: float | None = None

    @property
    def unexpected(self) -> bool:
        """Whether it is new or far higher than in the good lots, even if it has been accepted."""
        return self.difference is not None

    @property
    def base_mz(self) -> int:
        """Its tallest ion."""
        return self.mz[self.counts.index(max(self.counts))]


@dataclass(frozen=True, slots=True)
class Deviation:
    """How one component differs from the good lots: `new`, `higher`, `lower` or `missing`.

    `aligned_rt_s` is its time in a typical good lot. `usual_percent` has the good lots' least,
    typical and greatest size, on the scale of `size_percent`.
    """

    difference: str
    rt_s: float
    aligned_rt_s: float
    base_mz: int
    size_percent: float
    usual_percent: tuple[float, ...]
    compound: str | None = None
    library_name: str | None = None
    match: float | None = None
    accepted_by: str | None = None


@dataclass(frozen=True, slots=True)
class Unnamed:
    """What the method does not name, in percent of the area of all the sample's components."""

    sum_percent: float
    largest_percent: float
    largest_rt_s: float | None
    is_large: bool


class ScreenStatus(StrEnum):
    """The words in `screens.status`. `NOT_SCREENED` is a lot that should have been."""

    SCREENED = "screened"
    NOT_SCREENED = "not_screened"
    REFERENCE = "reference"
    NO_REFERENCES = "no_references"


@dataclass(frozen=True, slots=True)
class GoodLot:
    """A run that a person named as a reference, with the sample and product that it was then.

    Those are absent if nobody had stated them. `left_out` says why it does not count now. A
    calibrant counts only if it `was_calibrant` then, since a lot that becomes one was mixed up.
    """

    run_id: str
    sample_id: str | None = None
    product: str | None = None
    left_out: str | None = None
    was_calibrant: bool = False
