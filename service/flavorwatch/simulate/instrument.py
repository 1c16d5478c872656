"""A simulated GC-MS: known peaks in, a run out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.run import Run, Scans, SelectedIon
from flavorwatch.simulate.peaks import TruePeak

_BACKGROUND_MZ = (40.0, 41.0, 43.0, 44.0, 55.0, 57.0, 69.0, 73.0, 207.0, 281.0)
_BLEED_SHARES = {73.0: 0.2, 207.0: 0.55, 281.0: 0.25}


@dataclass(frozen=True)
class Instrument:
    """How a run is acquired, and what is wrong with the instrument that day.

    `background_counts`, `bleed_counts` (reached at the end of the run) and `noise_counts` (a
    standard deviation) are those of the total ion trace. `relative_noise`, `threshold_counts`
    and `saturation_counts` act on each ion. A peak elutes at `rt_s * (1 + stretch) + drift_s`.
    Each m/z is recorded `skew_s_per_mz` later than the one below it, and `mass_offset` too high.
    Give `sim_mz` for SIM beside the full scans, and no `scan_range_mz` for SIM alone.
    """

    start_s: float = 10.0
    end_s: float = 600.0
    scan_interval_s: float = 0.3
    scan_range_mz: tuple[float, float] | None = (35.0, 500.0)
    sim_mz: tuple[float, ...] = ()
    background_counts: float = 5000.0
    bleed_counts: float = 2000.0
    noise_counts: float = 100.0
    relative_noise: float = 0.0
    threshold_counts: float = 10.0
    saturation_counts: float = np.inf
    gain: float = 1.0
    drift_s: float = 0.0
    stretch: float = 0.0
    empty_scan_share: float = 0.0
    skew_s_per_mz: float = 0.0
    mass_offset: float = 0.0


def simulate_run(
    peaks: Sequence[TruePeak],
    instrument: Instrument | None = None,
    *,
    seed: int = 0,
    sample_name: str | None = None,
    acquired_at: datetime | None = None,
) -> Run:
    """Inject a sample. The same arguments give the same run."""
    instrument = instrument or Instrument()
    rng = np.random.default_rng(seed)
    times_s = np.arange(instrument.start_s, instrument.end_s, instrument.scan_interval_s)

    sim_mz = sorted(map(float, instrument.sim_mz))
    sim_times_s = times_s + (instrument.scan_interval_s / 2 if instrument.scan_range_mz else 0)
    sim = _detect(peaks, instrument, sim_times_s, sim_mz, sim_mz, rng)
    if instrument.scan_range_mz:
        low, high = instrument.scan_range_mz
        ions = {*_BACKGROUND_MZ, *(mz for peak in peaks for mz in peak.ion_shares)}
        scan_mz = sorted(mz for mz in ions if low <= mz <= high)
        counts = _detect(peaks, instrument, times_s, scan_mz, _BACKGROUND_MZ, rng)
        counts[rng.random(times_s.size) < instrument.empty_scan_share] = 0
        scans = Scans.from_matrix(
            times_s, np.array(scan_mz) + instrument.mass_offset, counts, counts > 0
        )
    else:
        scans = Scans.from_matrix(times_s, np.array(sim_mz), sim, sim >= 0)
    return Run(
        scans,
        instrument.scan_range_mz,
        tuple(SelectedIon(mz, sim_times_s, sim[:, i].copy()) for i, mz in enumerate(sim_mz)),
        acquired_at=acquired_at,
        sample_name=sample_name,
        instrument="simulated GC-MS",
        simulated=True,
    )


def _detect(
    peaks: Sequence[TruePeak],
    instrument: Instrument,
    times_s: Floats,
    ions_mz: Sequence[float],
    background_mz: Sequence[float],
    rng: np.random.Generator,
) -> Floats:
    """Return the recorded counts, a row for each time and a column for each ion."""
    counts = np.zeros((times_s.size, len(ions_mz)))
    column = {mz: i for i, mz in enumerate(ions_mz)}
    undrifted_s = (times_s - instrument.drift_s) / (1 + instrument.stretch)
    if skew_s := instrument.skew_s_per_mz:
        sources = [
            (peak.counts_at(undrifted_s + skew_s * mz), {mz: share})
            for peak in peaks
            for mz, share in peak.ion_shares.items()
        ]
    else:
        sources = [(peak.counts_at(undrifted_s), peak.ion_shares) for peak in peaks]
    sources.append((instrument.bleed_counts * (times_s / instrument.end_s) ** 4, _BLEED_SHARES))
    for trace, shares in sources:
        for mz in shares.keys() & column.keys():
            counts[:, column[mz]] += shares[mz] * trace
    noisy = [column[mz] for mz in background_mz if mz in column]
    counts[:, noisy] += rng.normal(
        instrument.background_counts / len(_BACKGROUND_MZ),
        instrument.noise_counts / np.sqrt(len(_BACKGROUND_MZ)),
        (times_s.size, len(noisy)),
    )
    counts *= rng.normal(instrument.gain, instrument.gain * instrument.relative_noise, counts.shape)
    counts[counts < instrument.threshold_counts] = 0
    # Files hold single precision, so this makes a run equal to itself written and read back.
    return np.minimum(counts, instrument.saturation_counts).astype(np.float32).astype(np.float64)
