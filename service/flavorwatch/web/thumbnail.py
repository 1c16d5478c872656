"""A compound's traces as the paths of a small picture, of which a page can hold dozens."""

from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.interface.evidence import CompoundPeak
from flavorwatch.method.responses import QUANTITATION_NOISES

# The picture's own units, which are its viewBox in evidence.html.
_WIDTH, _HEIGHT = 200, 60
_MOST_POINTS = 64
# A qualifier that is this many times higher than it should be is a neighbour's, and is cut off.
_MOST_ABOVE = 2.5


@dataclass(frozen=True)
class Thumbnail:
    """SVG paths: the quantifier and then the qualifiers, and what was integrated.

    `due` is how far across the compound was expected.
    """

    traces: list[str]
    area: str
    due: int | None


def thumbnail(peak: CompoundPeak) -> Thumbnail | None:
    """Draw a compound to the scale of its own peak, if it has traces."""
    if not (peak.traces and peak.span_s):
        return None
    start_s, end_s, top = *peak.span_s, top_of(peak)

    def across(times_s: Floats) -> Floats:
        return (times_s - start_s) * _WIDTH / (end_s - start_s)

    def path(times_s: Floats, counts: Floats) -> str:
        down = (_HEIGHT - 1) * (1 - np.minimum(counts / top, 1.1))
        steps = np.diff(np.rint([across(times_s), down]), prepend=0).astype(int)
        return "m" + " ".join(map(str, steps.T.ravel().tolist())).replace(" -", "-")

    traces = [_thinned(each.times_s, each.counts) for each in peak.traces if each.times_s.size]
    area, due_s = "", peak.signal.expected_s
    if limits := peak.signal.evidence:
        times_s, counts = peak.traces[0].times_s, peak.traces[0].counts
        counts = next((part.counts for part in peak.parts if part.own), counts)
        within = (limits.start_s - 0.01 <= times_s) & (times_s <= limits.end_s + 0.01)
        times_s, counts = _thinned(times_s[within], counts[within])
        area = path(
            np.r_[limits.start_s, times_s, limits.end_s],
            np.r_[limits.baseline_start, counts, limits.baseline_end],
        )
    due = round(across(np.array(due_s)).item()) if due_s else None
    return Thumbnail([path(*each) for each in traces], area, due)


def top_of(peak: CompoundPeak) -> float:
    """Return the counts at the top of a chart, so that no tall neighbour flattens a found peak."""
    limits = peak.signal.evidence if peak.signal.rt_s else None
    start_s, end_s = (limits.start_s, limits.end_s) if limits else peak.span_s or (0, 0)
    tops = [
        float(each.counts[(start_s <= each.times_s) & (each.times_s <= end_s)].max(initial=0))
        for each in peak.traces
    ]
    if tops and peak.signal.evidence:
        most = _MOST_ABOVE * max((1.0, *peak.compound.qualifier_ratios)) * tops[0]
        tops = [min(top, most) for top in tops]
    # Noise that filled the chart would look like peaks.
    return (
        1.12 * max([QUANTITATION_NOISES * (peak.signal.noise or 0), peak.signal.height or 0, *tops])
        or 1.0
    )


def _thinned(times_s: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Keep the highest point of each stretch, so that a spike still shows."""
    if times_s.size <= _MOST_POINTS:
        return times_s, counts
    starts = np.arange(0, times_s.size, -(-times_s.size // _MOST_POINTS))
    middles_s = np.add.reduceat(times_s, starts) / np.diff(starts, append=times_s.size)
    return middles_s, np.maximum.reduceat(counts, starts)
