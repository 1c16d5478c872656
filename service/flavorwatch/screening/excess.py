"""What the good lots' components cannot account for, ion by ion.

Each component of a good lot accounts for as much of a peak as fits under that peak's spectrum, up
to a few times its own size. So it does not matter how the two runs were divided into components,
and a taint shows even where it was not parted from a larger peak.
"""

from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.screening.pairs import greatest
from flavorwatch.screening.peak_table import PeakTable

# A peak is expected within the first of these of its usual time, and may stray to the second.
_NEAR_WIDTHS, _STRAY_WIDTHS = 1.0, 2.5
# An ion may be this many times what the rest of its spectrum suggests, plus a share of the base.
_ION_TOLERANCE, _HAZE = 1.8, 0.002
# The fit of a large peak leaves pieces, with up to this share of each ion, this far from it.
_PIECE_SHARE, _PIECE_WIDTHS = 0.35, 1.2
# Peaks this near may be one component in a good lot, whose ions may be this many times as strong.
_TOGETHER_WIDTHS, _JOINT_TOLERANCE = 0.5, 1.35
_STRONG_ION, _LEAST_SCATTER, _DEVIATIONS = 0.05, 0.005, 3.0


@dataclass(frozen=True)
class Excess:
    """Two spectra for each peak: as much of it as is `usual`, and what is `beyond` all doubt."""

    usual: Floats
    beyond: Floats


def excess(peaks: PeakTable, known: PeakTable, most: Floats, faintest: float) -> Excess:
    """Compare a lot's peaks with the good lots', all lined up and in one unit.

    `most` says how many times over each known peak may be in a good lot.
    """
    rows, sources, amounts = _sources(peaks, known, most > 0, faintest)
    fitting = (np.minimum(times * amounts, most[sources]) for times in (1, _ION_TOLERANCE))
    usual, allowed = (greatest(known.spectra, sources, each, rows, len(peaks)) for each in fitting)
    allowed += _HAZE * usual.max(axis=1, keepdims=True)
    whole = np.maximum(peaks.spectra, usual)
    allowed += _PIECE_SHARE * peaks.shadows_on(peaks, _PIECE_WIDTHS) @ whole
    allowed = np.maximum(allowed, _left_by_companions(peaks, known, most, rows, sources, faintest))
    return Excess(usual, np.maximum(peaks.spectra - allowed, 0))


def without_host(mixture: Floats, host: Floats, beyond: Floats) -> Floats:
    """Return the spectrum of a taint in a usual peak, given that peak's usual spectrum.

    The ions `beyond` doubt are the taint's. Others are, if the host's ratios are steady enough.
    """
    strong = host >= _STRONG_ION * host.max()
    ratios = mixture[strong] / host[strong]
    amount = np.median(ratios)
    scatter = max(1.48 * np.median(abs(ratios - amount)), _LEAST_SCATTER * amount)
    rest = mixture - amount * host
    # Counting noise makes the minor ions less steady than the strong ones.
    doubt = _DEVIATIONS * scatter * np.sqrt(host * np.maximum(host, np.median(host[strong])))
    sure = (rest > doubt) & (doubt < beyond.max() / 2)
    return np.where(sure | (beyond > 0), np.maximum(rest, beyond), 0.0)


def _left_by_companions(
    peaks: PeakTable, known: PeakTable, most: Floats, rows: Ints, sources: Ints, faintest: float
) -> Floats:
    """Return what the good lots allow each peak, if they hold it and its companions as one.

    Substances that elute together are parted in one run, and not in the next.
    """
    together = (peaks.widths_apart(peaks) <= _TOGETHER_WIDTHS) & ~np.eye(len(peaks), dtype=bool)
    has_company = together.sum(axis=1)[rows] > 0
    rows, sources = rows[has_company], sources[has_company]
    companions = together @ peaks.spectra
    amounts = known.amounts_in(sources, peaks.spectra + companions, rows, faintest / 2)
    tolerated = np.minimum(_JOINT_TOLERANCE * amounts, most[sources])
    return greatest(known.spectra, sources, tolerated, rows, len(peaks)) - companions


def _sources(
    peaks: PeakTable, known: PeakTable, usable: Mask, faintest: float
) -> tuple[Ints, Ints, Floats]:
    """Return each peak's row beside each known row that may be in it, and how many times over."""
    rows, sources, apart = peaks.near(known, _STRAY_WIDTHS)
    kept = usable[sources]
    rows, sources, apart = rows[kept], sources[kept], apart[kept]
    amounts = known.amounts_in(sources, peaks.spectra, rows, faintest / 2)
    # A peak may have strayed from its time, but only if no other has taken its place.
    claims, best = amounts.clip(max=1 / 3) / (1 + apart), np.zeros(len(known))
    np.maximum.at(best, sources, claims)
    kept = (apart <= _NEAR_WIDTHS) | (claims == best[sources])
    return rows[kept], sources[kept], amounts[kept]
