"""From the spectra of any format to a run: full scans apart from SIM, repaired and checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.run import Run, Scans, ScanSegment, SelectedIon
from flavorwatch.errors import RefusedError
from flavorwatch.readers.labels import Labels
from flavorwatch.readers.selected_ions import (
    MOST_IONS_IN_A_GROUP,
    ions_as_scans,
    looks_like_sim,
    scans_as_ions,
    take_turns,
)
from flavorwatch.readers.spectra import repair, take

_FEWEST_SCANS = 5
_LONGEST_STAMP = 60


@dataclass(frozen=True)
class Acquisition:
    """What a format's reader found, in the file's order and not yet repaired.

    `spectra` are those that the file does not mark as SIM, and `window_mz` is the scan range
    that it states for them, with `segments` if that changes. `total_ions` stands in where there
    are no other data.
    """

    spectra: Scans | None = None
    window_mz: tuple[float, float] | None = None
    segments: tuple[ScanSegment, ...] = ()
    sim_spectra: Scans | None = None
    sim_traces: Sequence[SelectedIon] = ()
    total_ions: Scans | None = None
    damaged_s: tuple[float, ...] = ()


def assemble(found: Acquisition, labels: Labels) -> Run:
    """Return the run, or refuse it if there is no chromatogram to be had."""
    damaged_s = set(found.damaged_s)

    def repaired(spectra: Scans | None) -> Scans | None:
        if spectra is None or not spectra.times_s.size:
            return None
        result = repair(spectra)
        damaged_s.update(result.damaged_s)
        return result.scans

    full, sim = repaired(found.spectra), repaired(found.sim_spectra)
    if full and not sim:
        full, sim = _without_unmarked_sim(full, found.window_mz)
    ions = scans_as_ions(sim) if sim else tuple(found.sim_traces)
    if full and ions and full.times_s.size < _FEWEST_SCANS:
        full = None
    scans = full or _sim_cycles(sim, ions) or repaired(found.total_ions)
    if scans is None:
        raise RefusedError(
            "the file holds no spectra from a full scan or SIM, and no ion chromatograms; "
            "check that the acquisition started, and export it again with its mass spectra"
        )
    _check_times(scans.times_s)
    return Run(
        scans,
        _scan_range_mz(full, found.window_mz) if full else None,
        ions,
        labels.start if isinstance(labels.start, datetime) else None,
        _tidy(labels.sample_name),
        _tidy(labels.instrument),
        tuple(sorted(damaged_s)),
        labels.simulated,
        found.segments if full else (),
        _tidy(labels.acquisition_method),
        labels.start[:_LONGEST_STAMP] if isinstance(labels.start, str) else None,
    )


def _without_unmarked_sim(
    scans: Scans, window_mz: tuple[float, float] | None
) -> tuple[Scans | None, Scans | None]:
    """Return the full scans and the SIM scans, for a file that does not mark them."""
    if window_mz and scans.mz.size and window_mz[1] - window_mz[0] > np.ptp(scans.mz) + 5:
        return scans, None  # a window round SIM ions would end at them
    if looks_like_sim(scans):
        return None, scans
    sizes = np.diff(scans.offsets)
    for first in (0, 1):
        # This part of the test comes first because it spares ordinary runs a copy.
        if sizes[first::2].max(initial=0) <= MOST_IONS_IN_A_GROUP and take_turns(scans):
            is_sim = np.arange(sizes.size) % 2 == first
            if looks_like_sim(sim := take(scans, is_sim)):
                others = take(scans, ~is_sim)
                return (None, scans) if looks_like_sim(others) else (others, sim)
    return scans, None


def _sim_cycles(sim: Scans | None, ions: Sequence[SelectedIon]) -> Scans | None:
    """Return SIM data as one scan a cycle. Some instruments write a spectrum for each ion."""
    if not ions:
        return sim
    if sim:
        steps = np.concatenate([np.diff(np.searchsorted(sim.times_s, ion.times_s)) for ion in ions])
        if not steps.size or np.median(steps) == 1:
            return sim
    return ions_as_scans(ions)


def _scan_range_mz(scans: Scans, window_mz: tuple[float, float] | None) -> tuple[float, float]:
    """Return the stated range, or else the whole masses that the recorded ions span."""
    if window_mz or not scans.mz.size:
        return window_mz or (0.0, 0.0)
    return float(np.floor(scans.mz.min())), float(np.ceil(scans.mz.max()))


def _check_times(times_s: Floats) -> None:
    if times_s.size < _FEWEST_SCANS:
        raise RefusedError(
            f"the file holds too few scans for a chromatogram ({times_s.size}); "
            "check that the acquisition ran, and export the whole run"
        )
    interval_s = float(np.median(np.diff(times_s)))
    # A fast time-of-flight instrument scans every 2 ms, but its runs still last minutes.
    if interval_s > 10 or interval_s < 5e-4 or (interval_s < 0.02 and times_s[-1] < 60):
        raise RefusedError(
            f"the scans are {interval_s:.2g} s apart and end at {times_s[-1]:.3g} s, which no "
            "GC-MS does, so their time unit is probably wrong; export it with another converter"
        )


def _tidy(text: str) -> str | None:
    return " ".join(text.replace("\0", " ").split()) or None
