"""What belongs in a product, as learnt from its good lots."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.screening.background import is_background, is_bleed
from flavorwatch.screening.composition import Composition, PureComponent
from flavorwatch.screening.excess import excess
from flavorwatch.screening.lining_up import as_landmarks, line_up
from flavorwatch.screening.peak_table import PeakTable
from flavorwatch.screening.substances import identified, likeness, sizes_of, substances_of

FEWEST_REFERENCES = 5
# An ion that no good lot accounts for is reported from this many times the faintest that shows.
CLEAR, _SEEN = 3.5, 3.5
# Far higher is this many times the largest good lot: the more so, the more the good lots vary.
_FAR_HIGHER = (2.0, 6.0)
# The default limit clears what most good lots show against the others, but has a ceiling.
_MARGIN, _HIGHEST_LIMIT_SHARE, _MOST_TRIALS = 1.5, 0.001, 40


@dataclass(frozen=True, slots=True)
class UsualComponent:
    """A component of `lots` of the good lots, with its range of sizes in those that hold it.

    Sizes are in percent, as in a `Finding`. `background` marks bleed and the blanks' peaks.
    """

    component: PureComponent
    lots: int
    low_percent: float
    typical_percent: float
    high_percent: float
    background: bool


@dataclass(frozen=True, eq=False)
class GoodLots:
    """The good lots as arrays, lined up and in percent.

    `peaks` holds those of every lot, and `most` how many times over each may be in a good lot.
    `substances` has a row for each usual component, and `sizes` a row a lot and a column for each.
    Only the `counted` columns are the product's own. A narrow peak is `narrow_s` wide.
    """

    masses: range
    by_internal_standard: bool
    landmarks: PeakTable
    peaks: PeakTable
    most: Floats
    substances: PeakTable
    sizes: Floats
    counted: Mask
    narrow_s: float
    blanks: tuple[Composition, ...]


@dataclass(frozen=True)
class GoldStandard:
    """The good lots' components in order of time. Learn it again instead of storing it.

    `references` counts the good lots that were used. `limit_percent` is the default size from which
    an unexpected component matters. `similarity_range` spans the good lots' own similarities.
    """

    usual: tuple[UsualComponent, ...]
    references: int
    limit_percent: float
    similarity_range: tuple[float, float]
    lots: GoodLots = field(compare=False, repr=False)

    @property
    def too_few(self) -> bool:
        """Whether the good lots are too few to show how much a good lot may differ."""
        return self.references < FEWEST_REFERENCES


def learn(references: Sequence[Composition], blanks: Sequence[Composition] = ()) -> GoldStandard:
    """Learn from one good lot or more. Their order does not matter.

    A run that lacks most of the peaks which the others share, as a failed injection does, is left
    out, and so is a second copy of a run.
    """
    references = sorted(set(references), key=_in_any_order)
    masses = masses_of(references)
    tables = [PeakTable.of(each.components, masses) for each in references]
    by_standard = 2 * sum(each.standard_area is not None for each in references) > len(references)
    landmarks = _landmarks(references, tables, by_standard)
    lined = [line_up(table, landmarks) for table in tables]
    fewest = np.median([each.shared for each in lined]) / 3
    kept = [pair for pair in zip(references, lined, strict=True) if pair[1].shared >= fewest]
    units = [unit_of(lot, each.strength, by_standard) for lot, each in kept]
    tables = [each.peaks.over(unit) for (_, each), unit in zip(kept, units, strict=True)]
    peaks, owners = _joined(tables)
    substances = substances_of(peaks, owners)
    which = identified(peaks, substances)
    sizes = np.array(
        [sizes_of(own, which[owners == lot], len(substances)) for lot, own in enumerate(tables)]
    )
    usual = _usual(substances, sizes, float(np.median(units)), blanks)
    counted = np.array([*(not each.background for each in usual), True])
    for lot, (reference, _) in enumerate(kept):
        if reference.internal_standard is not None:
            counted[which[owners == lot][reference.internal_standard]] = False
    counted[-1] = True
    spreads = sizes.max(axis=0) / np.median(sizes, axis=0).clip(min=1e-30)
    most = np.clip(_FAR_HIGHER[0] * spreads, *_FAR_HIGHER)[which]
    narrow_s = float(np.quantile(landmarks.widths_s, 0.25)) if len(landmarks) else 1.0
    lots = GoodLots(
        masses,
        by_standard,
        landmarks,
        peaks,
        most,
        substances,
        sizes,
        counted,
        narrow_s,
        (*blanks,),
    )
    faintest = [lot.faintest / unit for (lot, _), unit in zip(kept, units, strict=True)]
    bleed = np.array([is_bleed(each) for lot, _ in kept for each in lot.components], bool)
    limit_percent = _limit_percent(lots, owners, faintest, bleed)
    return GoldStandard(usual, len(kept), limit_percent, _similarity_range(sizes * counted), lots)


def masses_of(lots: Sequence[Composition]) -> range:
    """Return the masses from the lowest that all the runs scanned, to the heaviest ion of any."""
    lowest = max(round(lot.mz_range[0]) if lot.mz_range else 0 for lot in lots)
    heaviest = max((each.mz[-1] for lot in lots for each in lot.components), default=0)
    return range(lowest, max(heaviest, lowest) + 1)


def unit_of(lot: Composition, strength: float, by_internal_standard: bool) -> float:
    """Return the area that is 1% in a run, given its strength against landmarks in percent."""
    return lot.standard_area / 100 if by_internal_standard and lot.standard_area else strength


def _in_any_order(lot: Composition) -> tuple[object, ...]:
    return [(each.rt_s, each.area) for each in lot.components], lot.faintest, lot.standard_area or 0


def _joined(tables: Sequence[PeakTable]) -> tuple[PeakTable, Ints]:
    return PeakTable.joined(tables), np.repeat(np.arange(len(tables)), [*map(len, tables)])


def _landmarks(
    lots: Sequence[Composition], tables: list[PeakTable], by_standard: bool
) -> PeakTable:
    """Return the tallest peaks that half the lots share, at typical times and in percent."""
    sums = np.sqrt([table.spectra.sum(axis=0) for table in tables])
    sums /= np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-30)
    pivot = as_landmarks(tables[int((sums @ sums.sum(axis=0)).argmax())])
    lined = [line_up(table, pivot) for table in tables]
    peaks, owners = _joined([as_landmarks(each.peaks).over(each.strength) for each in lined])
    substances = substances_of(peaks, owners)
    which = identified(peaks, substances)
    holders = np.array([np.unique(owners[which == k]).size for k in range(len(substances))])
    shared = substances.take(2 * holders >= holders.max(initial=0))
    wholes = [
        whole / each.strength
        for lot, table, each in zip(lots, tables, lined, strict=True)
        if (whole := lot.standard_area if by_standard else table.areas.sum())
    ]
    return as_landmarks(shared).over(float(np.median(wholes or 1.0)) / 100)


def _usual(
    substances: PeakTable, sizes: Floats, unit: float, blanks: Sequence[Composition]
) -> tuple[UsualComponent, ...]:
    usual = []
    for row, spectrum in enumerate(unit * substances.spectra):
        (mz,), held = spectrum.nonzero(), sizes[sizes[:, row] > 0, row].tolist()
        time_s, width_s, size = (
            each.item(row) for each in (substances.times_s, substances.widths_s, substances.areas)
        )
        ions = tuple(mz.tolist()), tuple(spectrum[mz].tolist())
        own = PureComponent(time_s, float(spectrum.sum()), unit * size, width_s, 0.0, *ions)
        low, typical, high = (
            min(held or [size]),
            float(np.median(held or size)),
            max(held or [size]),
        )
        usual.append(UsualComponent(own, len(held), low, typical, high, is_background(own, blanks)))
    return tuple(usual)


def _limit_percent(lots: GoodLots, owners: Ints, faintest: Sequence[float], bleed: Mask) -> float:
    """Screen each good lot against the others. The limit is the area of one narrow ion."""
    count, oddest = len(faintest), []
    for lot in range(0, count, 1 + count // _MOST_TRIALS) if count > 1 else ():
        own, others = owners == lot, owners != lot
        found = excess(
            lots.peaks.take(own), lots.peaks.take(others), lots.most[others], faintest[lot]
        )
        tallest = found.beyond[~bleed[own]].max(initial=0)
        oddest.append(tallest if tallest >= CLEAR * faintest[lot] else 0.0)
    usual = _MARGIN * np.quantile(oddest or 0, 0.75, method="lower") * lots.narrow_s
    ceiling = _HIGHEST_LIMIT_SHARE * np.median(lots.sizes.sum(axis=1))
    return float(max(_SEEN * np.median(faintest) * lots.narrow_s, min(usual, ceiling)))


def _similarity_range(sizes: Floats) -> tuple[float, float]:
    """Compare each good lot with the mean of the others."""
    if len(sizes) == 1:
        return 1.0, 1.0
    scores = [
        likeness(own, typical_sizes(np.delete(sizes, lot, axis=0))) for lot, own in enumerate(sizes)
    ]
    return min(scores), max(scores)


def typical_sizes(sizes: Floats) -> Floats:
    """Return the good lots' mean make-up. Peaks that are no usual substance have no part in it."""
    shares = sizes / sizes.sum(axis=1, keepdims=True).clip(min=1e-30)
    return np.append(shares.mean(axis=0)[:-1], 0.0)
