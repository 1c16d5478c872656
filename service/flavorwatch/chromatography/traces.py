"""From scans to traces: the total ion current, single ions and summed spectra."""

import numpy as np

from flavorwatch.arrays import Floats, Ints, Singles
from flavorwatch.chromatography.masses import BIN_BELOW
from flavorwatch.chromatography.masses import mz_window as mz_window
from flavorwatch.chromatography.masses import nominal_mass as nominal_mass
from flavorwatch.chromatography.run import Scans
from flavorwatch.jit import kernel

_HEAVIEST_MZ = 2000


def total_ion_trace(scans: Scans) -> Floats:
    """Return each scan's summed counts."""
    total = np.zeros(scans.times_s.size)
    _sum_scans(scans.offsets, scans.counts, total)
    return total


def ion_traces(scans: Scans, windows: list[tuple[float, float]], points: Ints) -> Floats:
    """Return a row of counts for each m/z window. The windows are equally wide, and sorted.

    Each row of `points` lists the scans that are averaged into one point of the traces.
    """
    lows, highs = np.array([*windows, (np.inf, np.inf)]).T.copy()
    first_window = np.searchsorted(highs, np.arange(_HEAVIEST_MZ + 1))
    traces = np.zeros((len(windows), len(points)))
    if windows:
        _extract(scans.offsets, scans.mz, scans.counts, points, lows, highs, first_window, traces)
    return traces


def mass_table(scans: Scans, points: Ints, masses: int) -> Floats:
    """Return the counts at the first nominal masses, averaged over each row of `points`."""
    table = np.zeros((len(points), min(masses, _HEAVIEST_MZ + 1)))
    _tabulate(scans.offsets, scans.mz, scans.counts, points, table)
    return table


def summed_spectrum(scans: Scans, start_s: float = -np.inf, end_s: float = np.inf) -> Floats:
    """Return the counts at each nominal mass, summed over the scans between two times."""
    first, last = scans.offsets[scans.times_s.searchsorted((start_s, end_s))]
    spectrum = np.zeros(_HEAVIEST_MZ + 1)
    heaviest = _sum_masses(scans.mz[first:last], scans.counts[first:last], spectrum)
    return spectrum[: heaviest + 1]


@kernel
def _sum_scans(offsets: Ints, counts: Singles, total: Floats) -> None:
    for scan in range(total.size):
        running = 0.0
        for count in counts[offsets[scan] : offsets[scan + 1]]:
            running += count
        total[scan] = running


@kernel
def _sum_masses(mz: Floats, counts: Singles, spectrum: Floats) -> int:
    heaviest = 0
    for i in range(mz.size):
        mass = int(min(max(mz[i] + BIN_BELOW, 0.0), _HEAVIEST_MZ))
        spectrum[mass] += counts[i]
        heaviest = max(heaviest, mass)
    return heaviest


@kernel
def _tabulate(offsets: Ints, mz: Floats, counts: Singles, points: Ints, table: Floats) -> None:
    weight, heaviest = 1 / points.shape[1], table.shape[1] - 1
    for point in range(len(points)):
        for scan in points[point]:
            for i in range(offsets[scan], offsets[scan + 1]):
                table[point, int(min(max(mz[i] + BIN_BELOW, 0.0), heaviest))] += counts[i] * weight


@kernel
def _extract(
    offsets: Ints,
    mz: Floats,
    counts: Singles,
    points: Ints,
    lows: Floats,
    highs: Floats,
    first_window: Ints,
    traces: Floats,
) -> None:
    weight = 1 / points.shape[1]
    for point in range(len(points)):
        for scan in points[point]:
            for i in range(offsets[scan], offsets[scan + 1]):
                window = first_window[int(min(max(mz[i], 0.0), _HEAVIEST_MZ))]
                while window < len(traces) and lows[window] <= mz[i]:
                    if mz[i] < highs[window]:
                        traces[window, point] += counts[i] * weight
                    window += 1
