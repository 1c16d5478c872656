"""Choosing each compound's quantifier and qualifiers from its pure spectra in the references."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.traces import nominal_mass
from flavorwatch.propose.recurrence import AlignedRun, RecurringPeak
from flavorwatch.propose.references import MASSES, Reference

_TRIED_IONS = 12
_LEAST_ABUNDANCE = 0.03
_AIR_AND_WATER_MZ = (14, 16, 17, 18, 28, 32, 40, 44)
_NEIGHBOUR_WIDTHS = 3.0
_QUALIFIERS = 2
_WORST_SPREAD = 0.5
# The ratios' spread among the references sets their tolerance, within these bounds.
_TOLERANCES_PERCENT = (30.0, 50.0)


@dataclass(frozen=True)
class IonChoice:
    """A peak's ions. `ratios` maps each qualifier to its height over the quantifier's."""

    quantifier_mz: int
    ratios: dict[int, float]
    tolerance_percent: float


def choose_ions(
    peak: RecurringPeak, runs: Sequence[AlignedRun], given_mz: Sequence[float]
) -> IonChoice | None:
    """Return a peak's ions, or None if it has none of its own. Given ions are kept."""
    given = [nominal_mass(mz) for mz in given_mz]
    pool = np.array(list(dict.fromkeys(given + _strongest(peak))), np.int64)
    if not pool.size:
        return None
    trials = [_try(runs[number].reference, row, pool) for number, row in peak.rows.items()]
    heights, noises, purities, merits = np.stack(trials, axis=1)
    first = 0 if given else int(merits.sum(axis=0).argmax())
    shown = heights[:, first] > 0
    if not shown.any():
        return None
    values, errors = (each[shown] / heights[shown, first, None] for each in (heights, noises / 2))
    ratios = np.median(values, axis=0)
    scale = np.maximum(ratios, 1e-9)
    spreads = np.quantile(abs(values / scale - 1) + errors / scale, 0.85, axis=0)
    # A faint ion is lost first in a weak sample, and an isotope says little that is new.
    costs = spreads + 0.02 / np.minimum(scale, 1) + 0.05 * (abs(pool - pool[first]) == 1)
    costs += 0.2 * (1 - purities.mean(axis=0))
    steady = [i for i in np.argsort(costs).tolist() if i != first and spreads[i] < _WORST_SPREAD]
    chosen = [i for i in range(1, len(set(given))) if ratios[i] > 0] or steady[:_QUALIFIERS]
    tolerance = np.clip(200 * spreads[chosen].max(initial=0), *_TOLERANCES_PERCENT)
    rounded = {int(pool[i]): float(f"{ratios[i]:.3g}") for i in chosen}
    return IonChoice(int(pool[first]), rounded, float(5 * round(tolerance / 5)))


def _strongest(peak: RecurringPeak) -> list[int]:
    spectrum = peak.spectrum.copy()
    spectrum[list(_AIR_AND_WATER_MZ)] = 0
    masses = np.flatnonzero(spectrum > _LEAST_ABUNDANCE * spectrum.max())
    return [int(mz) for mz in masses[np.argsort(-spectrum[masses] * masses)][:_TRIED_IONS]]


def _try(reference: Reference, row: int, pool: Ints) -> Floats:
    """Return the ions' heights, noises, purities and merits in one run.

    A good ion is clear of the noise, free of neighbours and background, strong and heavy.
    """
    survey, peaks = reference.survey, reference.peaks
    rt_s, reach_s = peaks["rt_s"][row], _NEIGHBOUR_WIDTHS * peaks["width_s"][row]
    times_s = survey.total.chromatogram.times_s
    first, last = times_s.searchsorted((rt_s - reach_s, rt_s + reach_s))
    table = survey.mass_table(min(first, times_s.size - 1), max(last, first + 1))
    floors = np.pad(np.quantile(table, 0.2, axis=0), (0, MASSES))[pool]
    heights = reference.spectra[row, pool]
    crowd = reference.spectra[abs(peaks["rt_s"] - rt_s) < reach_s][:, pool].sum(axis=0)
    purities = heights / np.maximum(crowd + floors / 2, 1e-9)
    noises = reference.noise.deviation(floors)
    merits = purities**2 * np.minimum(heights / noises, 50) ** 0.5 * (heights * pool) ** 0.25
    if clipped := survey.saturation:
        clipped_mz = clipped.mz[abs(clipped.times_s - rt_s) < peaks["width_s"][row]]
        merits[(abs(clipped_mz - pool[:, None]) < 0.7).any(axis=1)] /= 100
    return np.array([heights, noises, purities, merits])
