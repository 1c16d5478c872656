"""Telling scans that the instrument lost from scans in which nothing passed its threshold."""

import statistics

import numpy as np

from flavorwatch.arrays import Floats, Mask

_EDGE_SCANS = 5
_BRIEF_SCANS = 2
_RARE_SHARE = 0.02
_ROUTINE = 10
# In multiples of the instrument's threshold: levels that noise seldom, and never, takes to zero.
_CLEAR = 3.0
_STRONG = 30.0
_SHEER = 8.0


def stretches(mask: Mask) -> list[tuple[int, int]]:
    """Return the start and the stop of each unbroken stretch of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def lost_scans(total: Floats, threshold: float) -> Mask:
    """Mark the empty scans that a signal breaks off into, as against those it fades into."""
    empty = total <= 0
    lost = np.zeros_like(empty)
    rare = empty.mean() < _RARE_SHARE
    padded = np.concatenate((np.zeros(_EDGE_SCANS), total, np.zeros(_EDGE_SCANS))) / threshold
    spans = stretches(empty)
    # Where long silences are routine, the level that they start from is the real threshold.
    edges = [padded[stop + _EDGE_SCANS] for start, stop in spans if stop - start > _BRIEF_SCANS]
    unit = max(float(np.median(edges)), 1.0) if len(edges) >= _ROUTINE else 1.0
    for start, stop in spans:
        before = padded[start : start + _EDGE_SCANS][::-1]
        after = padded[stop + _EDGE_SCANS : stop + 2 * _EDGE_SCANS]
        if stop - start <= _BRIEF_SCANS:
            lost[start:stop] = rare or min(before[0], after[0]) >= _CLEAR
        elif max(before[0], after[0]) >= _CLEAR:
            levels = _break_level(before) / unit, _break_level(after) / unit
            lost[start:stop] = min(levels) >= _CLEAR or max(levels) >= _STRONG
    return lost


def collapsed_scans(total: Floats, threshold: float) -> Mask:
    """Mark the scans between a sheer fall of a steady signal and its equally sheer return."""
    collapsed = np.zeros(total.size, bool)
    returns = [total.size - i for i in reversed(_cliffs(total[::-1], threshold))]
    for start in _cliffs(total, threshold):
        stop = next((stop for stop in returns if stop > start), None)
        if stop and total[start:stop].max() < min(total[start - 1], total[stop]):
            collapsed[start:stop] = True
    return collapsed


def _cliffs(total: Floats, threshold: float) -> list[int]:
    """Return the scans that are far below all of the few before them."""
    drops = np.flatnonzero(_SHEER * total[_EDGE_SCANS:] < total[_EDGE_SCANS - 1 : -1])
    return [
        first + _EDGE_SCANS
        for first in drops[total[drops + _EDGE_SCANS - 1] > _STRONG * threshold].tolist()
        if _break_level(before := total[first : first + _EDGE_SCANS][::-1])
        and before.min() > _SHEER * total[first + _EDGE_SCANS]
    ]


def _break_level(inward: Floats) -> float:
    """Return the level at which a signal stopped, or 0 if it was dying away like a peak's foot."""
    levels = inward.tolist()
    edge, usual = float(levels[0]), float(statistics.median(levels))
    return min(edge, usual) if 2 * edge >= usual else 0.0
