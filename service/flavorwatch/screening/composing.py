"""From a run's scans to its composition."""

import numpy as np

from flavorwatch.chromatography.blocks import FEWEST_POINTS
from flavorwatch.chromatography.components import resolve_run
from flavorwatch.chromatography.survey import Survey
from flavorwatch.screening.composition import Composition, PureComponent

_SHOWS_AT_DEVIATIONS, _THRESHOLD_NOISE = 8.0, 0.8
_STRETCHES, _NOISIEST = 24, 8
# For normal noise: the standard deviation over the mean size of a second difference.
_BEND_TO_DEVIATION = 0.512


def compose(survey: Survey) -> Composition:
    """Resolve a run. The result does not depend on any method or reference."""
    components = tuple(
        PureComponent(
            each.rt_s,
            each.height,
            each.area,
            each.width_s,
            each.signal_to_noise,
            tuple(each.mz.tolist()),
            tuple(each.counts.astype(np.float32).tolist()),
        )
        for each in resolve_run(survey, fit_flanks=True)
    )
    first_s, last_s = survey.total.chromatogram.times_s[[0, -1]].tolist()
    return Composition(components, (first_s, last_s), survey.run.scan_range_mz, _faintest(survey))


def _faintest(survey: Survey) -> float:
    """Go by one of the noisiest ions, in the quieter stretches of the run."""
    firsts = np.linspace(0, survey.total.noise.size - FEWEST_POINTS, _STRETCHES, dtype=int)
    tables = np.array([survey.mass_table(first, first + FEWEST_POINTS) for first in firsts])
    noises = np.sort(abs(np.diff(tables, 2, axis=1)).mean(axis=1) * _BEND_TO_DEVIATION)
    noise = float(np.quantile(noises[:, -_NOISIEST:].min(axis=1), 0.25))
    return _SHOWS_AT_DEVIATIONS * max(noise, _THRESHOLD_NOISE * survey.threshold)
