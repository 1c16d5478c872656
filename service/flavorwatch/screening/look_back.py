"""Seeking one spectrum in a past run."""

from collections.abc import Sequence
from dataclasses import dataclass

from flavorwatch.chromatography.drift import drift_limit_s
from flavorwatch.chromatography.run import Run
from flavorwatch.chromatography.survey import survey_run
from flavorwatch.screening.composition import Composition, PureComponent, compose, spectra_of
from flavorwatch.screening.matching import SAME_MATCH, match


@dataclass(frozen=True, slots=True)
class Sought:
    """A component's or a library entry's spectrum, by nominal mass. The time may be unknown."""

    mz: Sequence[int]
    counts: Sequence[float]
    rt_s: float | None = None


@dataclass(frozen=True, slots=True)
class Sighting:
    """Where a run holds it. `height` and `area` are summed over its ions, and `match` is 0 to 1."""

    rt_s: float
    height: float
    area: float
    match: float


def seek_in_composition(sought: Sought, composition: Composition) -> Sighting | None:
    """Return the best match among a run's stored components. This is the faster way."""
    own = PureComponent(0, 0, 0, 0, 0, tuple(sought.mz), tuple(sought.counts))
    near = [
        each
        for each in composition.components
        if sought.rt_s is None or abs(each.rt_s - sought.rt_s) <= drift_limit_s(sought.rt_s)
    ]
    wanted, *spectra = spectra_of([own, *near])
    sightings = [
        Sighting(each.rt_s, each.height, each.area, score)
        for each, spectrum in zip(near, spectra, strict=True)
        if (score := match(wanted, spectrum)) >= SAME_MATCH
    ]
    return max(sightings, key=lambda sighting: sighting.match, default=None)


def seek_in_scans(sought: Sought, run: Run) -> Sighting | None:
    """Return the best match in a run's kept scans, for a run that has no stored components."""
    return seek_in_composition(sought, compose(survey_run(run)))
