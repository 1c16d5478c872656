"""Selected ion monitoring (SIM), between its two shapes: a scan a cycle and a trace an ion."""

from collections.abc import Sequence

import numpy as np

from flavorwatch.arrays import Floats, Ints, ranges
from flavorwatch.chromatography.run import Scans, SelectedIon
from flavorwatch.readers.spectra import scan_of_each_point

MOST_IONS_IN_A_GROUP = 60
_FEWEST_SCANS_IN_A_GROUP = 25
# Exporters leave out zeros, so an ion that is absent this briefly was still being monitored.
_LONGEST_DROPOUT_SCANS = 10
_FEWEST_STEPS, _LONGEST_STEP_SCANS = 4, 10
_LASTING_SHARE = 0.9


def looks_like_sim(scans: Scans) -> bool:
    """Tell whether scans repeat one short list of m/z for long stretches, and are no quiet scan."""
    sizes = np.diff(scans.offsets)
    if not sizes.size or sizes.max() > MOST_IONS_IN_A_GROUP or np.median(sizes) == 0:
        return False
    lists = _lists(scans)[sizes > 0]
    starts = np.flatnonzero(np.diff(lists, prepend=-1))
    if starts.size * _FEWEST_SCANS_IN_A_GROUP > lists.size:
        return False
    return not _is_quiet_scan(scans, sizes[sizes > 0], starts)


def take_turns(scans: Scans) -> bool:
    """Tell whether most scans list other m/z than the scan before, as interleaved kinds do."""
    return bool(2 * np.count_nonzero(np.diff(_lists(scans))) > scans.times_s.size)


def _lists(scans: Scans) -> Floats:
    """Return a number for each scan that stands for its list of m/z."""
    return np.bincount(scan_of_each_point(scans), scans.mz**2, scans.times_s.size).astype(float)


def _is_quiet_scan(scans: Scans, sizes: Ints, starts: Ints) -> bool:
    """Tell whether ions join a lasting background one after another, and leave it likewise.

    So they do on the flanks of a peak, as each crosses the threshold. A SIM group starts at once.
    `starts` are the scans at which the list of m/z changes.
    """
    changes = np.diff(sizes[starts])
    steps = (changes[:-1] * changes[1:] > 0) & (np.diff(starts)[1:] <= _LONGEST_STEP_SCANS)
    if np.count_nonzero(steps) < max(_FEWEST_STEPS, starts.size / 4):
        return False
    return bool(np.unique_counts(scans.mz).counts.max() >= _LASTING_SHARE * sizes.size)


def scans_as_ions(scans: Scans) -> tuple[SelectedIon, ...]:
    """Return a trace for each nominal mass, at the times when it was monitored."""
    if not scans.mz.size:
        return ()
    nominal = np.rint(scans.mz - 0.1)  # hydrogen-rich ions lie above their nominal mass
    order = np.argsort(nominal, kind="stable")
    scan_indices = scan_of_each_point(scans)
    ions = []
    for points in np.split(order, np.flatnonzero(np.diff(nominal[order])) + 1):
        counts = np.bincount(scan_indices[points], scans.counts[points])
        monitored = _with_dropouts(np.unique(scan_indices[points]))
        mz = round(float(np.median(scans.mz[points])), 4)
        ions.append(SelectedIon(mz, scans.times_s[monitored], counts[monitored].astype(float)))
    return tuple(ions)


def ions_as_scans(ions: Sequence[SelectedIon]) -> Scans:
    """Return a scan for each cycle of the instrument, which measures each ion once in turn."""
    times_s = np.concatenate([ion.times_s for ion in ions])
    order = np.argsort(times_s, kind="stable")
    times_s = times_s[order]
    due_s = np.concatenate([_next_due_s(ion.times_s) for ion in ions])[order]
    # A cycle ends when the first of its ions comes round again.
    ends = np.searchsorted(times_s, np.minimum.accumulate(due_s[::-1])[::-1])
    starts = [0]
    while starts[-1] < times_s.size:
        starts.append(int(ends[starts[-1]]))
    offsets = np.array(starts)
    mz = np.concatenate([np.full(ion.times_s.size, ion.mz) for ion in ions])[order]
    counts = np.concatenate([ion.counts for ion in ions])[order]
    by_mz = np.lexsort((mz, np.repeat(offsets[:-1], np.diff(offsets))))
    middles_s = (times_s[offsets[:-1]] + times_s[offsets[1:] - 1]) / 2
    return Scans(middles_s, offsets, mz[by_mz], counts[by_mz].astype(np.float32))


def _with_dropouts(present: Ints) -> Ints:
    steps = np.diff(present)
    if not steps.size or np.median(steps) > 1:
        return present  # it takes turns with other ions
    lengths = np.append(np.where(steps <= _LONGEST_DROPOUT_SCANS + 1, steps, 1), 1)
    return ranges(present, lengths)


def _next_due_s(times_s: Floats) -> Floats:
    """Return each measurement's next one, or a little less than a cycle on where there is none."""
    cycle_s = np.median(np.diff(times_s)) if times_s.size > 1 else 1e-6
    following_s = np.append(times_s[1:], np.inf)
    due_s = np.where(following_s - times_s < 1.5 * cycle_s, following_s, times_s + 0.75 * cycle_s)
    return np.maximum(due_s, np.nextafter(times_s, np.inf))
