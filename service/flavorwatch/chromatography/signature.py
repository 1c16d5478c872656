"""Recognising one injection in any of its exports, by the noise of its total ion trace.

Exporters round times and masses, merge ions and leave out empty scans, but they keep each scan's
total. No two injections share those totals, and a peak of any size changes some of them. They are
compared as sums and not as a digest, because numpress moves each count by a part in 10,000.
"""

from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats, Ints, Singles
from flavorwatch.chromatography.run import Run

# Signatures are stored, so a change to any of these parts new ones from the old.
_SUMS = 16
_KEY_BITS = 16
_DECIMALS = 7
_EXACT = 1e-6
_NUMPRESS_SD = 1e-4
_DEVIATIONS = 5.0
_FEWEST_ZIGZAGS = 12


@dataclass(frozen=True, slots=True)
class Signature:
    """What the exports of one injection have in common. Only scans with ions count.

    `key` spells out the zigzag of the first scans. It finds candidates for `same_injection`, and
    proves nothing. Each of `sums` adds up the logged totals of every 16th scan, and `squares` adds
    the squares of them all. `tolerance` is how far an export may move one of the sums. It is 0 if
    the counts are whole numbers, which have not been through numpress and cannot be rounded.
    """

    key: int
    scans: int
    sums: tuple[float, ...]
    squares: float
    tolerance: float


def signature_of(run: Run) -> Signature | None:
    """Return a run's signature, or None if it has too few scans or no noise to be known by."""
    counts, offsets = run.scans.counts, run.scans.offsets
    starts = offsets[:-1][np.diff(offsets) > 0]
    totals = np.add.reduceat(counts, starts, dtype=float)
    starts, totals = starts[totals > 0], totals[totals > 0]
    if totals.size < 3 * _KEY_BITS or not _is_noisy(totals):
        return None
    levels, places = np.log(totals), np.arange(totals.size) % _SUMS
    tolerance = 0.0
    if (rounding := counts - np.rint(counts)).any():
        errors = np.square(rounding, dtype=float) + np.square(_NUMPRESS_SD * counts, dtype=float)
        variances = np.bincount(places, np.add.reduceat(errors, starts) / totals**2)
        tolerance = max(_DEVIATIONS * float(np.sqrt(variances.max())), _EXACT)
    return Signature(
        key=_key(counts, starts),
        scans=totals.size,
        sums=tuple(np.bincount(places, levels).round(_DECIMALS).tolist()),
        squares=round(float(np.square(levels).sum()), _DECIMALS),
        tolerance=round(tolerance, _DECIMALS),
    )


def same_injection(a: Signature, b: Signature) -> bool:
    """Tell whether two runs are exports of one injection. An exact export may lack one scan."""
    if a.key != b.key:
        return False
    tolerance = max(a.tolerance, b.tolerance)
    if a.scans == b.scans:
        return all(abs(x - y) <= tolerance + _EXACT for x, y in zip(a.sums, b.sums, strict=True))
    if tolerance or abs(a.scans - b.scans) > 1:
        return False
    # If one scan is all the difference, the sums and the squares agree on its total.
    level = sum(a.sums) - sum(b.sums)
    square = (a.squares - b.squares) * (a.scans - b.scans)
    return abs(square - level**2) <= 2 * _EXACT * (1 + abs(level))


def _is_noisy(totals: Floats) -> bool:
    """Look for steps that go up, down and up again, or the reverse, as no smooth peak's do."""
    steps = np.diff(totals)
    # Rounding alone makes small steps.
    signs = np.sign(steps) * (np.abs(steps) > np.maximum(_NUMPRESS_SD * totals[1:], 2))
    turns = signs[1:] * signs[:-1] < 0
    return bool(np.count_nonzero(turns[1:] & turns[:-1]) >= _FEWEST_ZIGZAGS)


def _key(counts: Singles, starts: Ints) -> int:
    """Return a bit for each three scans: whether the middle one lies above the others' mean."""
    edges = np.append(starts, counts.size)[: 3 * _KEY_BITS + 1]
    # Rounding undoes numpress for all counts under a few thousand.
    totals = np.add.reduceat(np.rint(counts[: edges[-1]]), edges[:-1], dtype=float)
    before, middle, after = totals.reshape(_KEY_BITS, 3).T
    return int.from_bytes(np.packbits(2 * middle > before + after).tobytes())
