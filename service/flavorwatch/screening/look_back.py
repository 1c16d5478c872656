"""Seeking one spectrum in a past run.

A run is resolved once, when it lands, and its components are searched. To unpack and resolve its
scans again would take thirty times as long.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.drift import USUAL_SHARE, search_range_s
from flavorwatch.screening.composition import (
    Composition,
    PureComponent,
    masses_of,
    spectra_of,
)
from flavorwatch.screening.lining_up import as_landmarks, line_up
from flavorwatch.screening.matching import SAME_MATCH
from flavorwatch.screening.pairs import fast_match
from flavorwatch.screening.peak_table import PeakTable

# A component with fewer ions than this matches too many spectra.
_FEWEST_IONS = 3


@dataclass(frozen=True)
class Sought:
    """A component's or a library entry's spectrum, by nominal mass. The time may be unknown.

    Give the composition that a component is from as its `source`, so that the drift between the
    two runs can be taken out. Without it, an isomer some seconds away may pass for the component.
    """

    mz: Sequence[int]
    counts: Sequence[float]
    rt_s: float | None = None
    source: Composition | None = None

    def spectrum_in(self, mz_range: tuple[float, float] | None) -> Floats:
        """Return the counts by nominal mass that a run would record."""
        spectrum = np.bincount(self.mz, self.counts).astype(np.float64)
        low, high = mz_range or (0, np.inf)
        masses = np.arange(spectrum.size)
        return np.asarray(spectrum * ((masses > low - 0.5) & (masses < high + 0.5)))

    @cached_property
    def landmarks(self) -> PeakTable | None:
        """The tallest peaks of the source."""
        source = self.source
        if source is None:
            return None
        return as_landmarks(PeakTable.of(source.components, masses_of([source])))


@dataclass(frozen=True, slots=True)
class Sighting:
    """Where a run holds it. `height` and `area` are summed over its ions, and `match` is 0 to 1."""

    rt_s: float
    height: float
    area: float
    match: float


def seek_in_composition(
    sought: Sought, composition: Composition, whole: Callable[[], Composition] | None = None
) -> Sighting | None:
    """Return the component that is nearest to the time, or with no time the best match.

    If the composition holds only a run's likely components, `whole` fetches them all. It is called
    only where drift must be told from an isomer.
    """
    wanted, rt_s = sought.spectrum_in(composition.mz_range), sought.rt_s
    base, fewest = int(wanted.argmax()), min(_FEWEST_IONS, int(np.count_nonzero(wanted)))
    near = [
        each
        for each in composition.components
        if (rt_s is None or abs(each.rt_s - rt_s) <= search_range_s(rt_s))
        and len(each.mz) >= fewest
        and base in each.mz
    ]
    spectra = spectra_of(near, max([wanted.size, *(each.mz[-1] + 1 for each in near)]))
    wanted = np.append(wanted, np.zeros(spectra.shape[1] - wanted.size))
    alike = [
        (each, score)
        for each, spectrum in zip(near, spectra, strict=True)
        if (score := fast_match(wanted, spectrum)) >= SAME_MATCH
    ]
    if rt_s is None:
        alike.sort(key=lambda pair: -pair[1])
    elif alike:
        rt_s, reach_s = _expected_s(
            sought, rt_s, whole or (lambda: composition), [each for each, _ in alike]
        )
        alike = [
            pair for pair in alike if abs(pair[0].rt_s - rt_s) <= max(reach_s, pair[0].width_s)
        ]
        alike.sort(key=lambda pair: abs(pair[0].rt_s - rt_s))
    return next((Sighting(each.rt_s, each.height, each.area, score) for each, score in alike), None)


def _expected_s(
    sought: Sought, rt_s: float, whole: Callable[[], Composition], alike: Sequence[PureComponent]
) -> tuple[float, float]:
    """Return the sought time in another run, and by how much that may be out."""
    if any(abs(each.rt_s - rt_s) <= max(each.width_s, USUAL_SHARE * rt_s) for each in alike):
        return rt_s, USUAL_SHARE * rt_s
    if (landmarks := sought.landmarks) is not None:
        composition = whole()
        own = masses_of([composition])
        masses = range(own.start, max(own.stop, landmarks.spectra.shape[1]))
        peaks = PeakTable.of(composition.components, masses)
        lined = line_up(peaks, landmarks.at(masses))
        if lined.shared:
            nearest = abs(lined.peaks.times_s - rt_s).argmin()
            return rt_s + (peaks.times_s - lined.peaks.times_s).item(nearest), USUAL_SHARE * rt_s
    return rt_s, search_range_s(rt_s) / 2
