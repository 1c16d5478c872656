"""What belongs in a product, as learnt from its good lots."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from flavorwatch.arrays import Floats, Mask
from flavorwatch.screening.background import is_background, is_bleed
from flavorwatch.screening.composition import Composition, PureComponent, masses_of
from flavorwatch.screening.limits import far_higher, learn_limits
from flavorwatch.screening.lining_up import line_up, shared_landmarks, unit_of
from flavorwatch.screening.peak_table import PeakTable
from flavorwatch.screening.substances import identified, likeness, sizes_of, substances_of

FEWEST_REFERENCES = 5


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

    @property
    def range_percent(self) -> tuple[float, float, float]:
        """The least, typical and greatest size."""
        return self.low_percent, self.typical_percent, self.high_percent


@dataclass(frozen=True, eq=False)
class GoodLots:
    """The good lots as arrays, lined up and in percent.

    `peaks` holds those of every lot, and `most` how many times over each may be in a good lot.
    `substances` has a row for each usual component, and `sizes` a row a lot and a column for each.
    Only the `counted` columns are the product's own. A narrow peak is `narrow_s` wide.
    A new ion counts from `clear` times the faintest that its run shows.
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
    clear: float
    blanks: tuple[Composition, ...]


@dataclass(frozen=True)
class GoldStandard:
    """The good lots' components in order of time. Learn it again instead of storing it.

    `references` counts the good lots that were used. `limit_percent` is the default size from which
    an unexpected component matters. `similarity_range` spans the good lots' own similarities.
    `unlike` has the places, among those given, of the lots that lacked most of the others' peaks.
    """

    usual: tuple[UsualComponent, ...]
    references: int
    limit_percent: float
    similarity_range: tuple[float, float]
    lots: GoodLots = field(compare=False, repr=False)
    unlike: tuple[int, ...] = field(compare=False)

    @property
    def too_few(self) -> bool:
        """Whether the good lots are too few to show how much a good lot may differ."""
        return self.references < FEWEST_REFERENCES


def learn(references: Sequence[Composition], blanks: Sequence[Composition] = ()) -> GoldStandard:
    """Learn from one good lot or more. Their order does not matter.

    A run that lacks most of the peaks which the others share, as a failed injection does, is left
    out, and so is a second copy of a run.
    """
    given, references = references, sorted(set(references), key=_in_any_order)
    masses = masses_of(references)
    tables = [PeakTable.of(each.components, masses) for each in references]
    by_standard = 2 * sum(each.standard_area is not None for each in references) > len(references)
    landmarks = shared_landmarks(references, tables, by_standard)
    lined = [line_up(table, landmarks) for table in tables]
    fewest = np.median([each.shared for each in lined]) / 3
    kept = [pair for pair in zip(references, lined, strict=True) if pair[1].shared >= fewest]
    references = [lot for lot, _ in kept]
    units = np.array([unit_of(lot, each, by_standard) for lot, each in kept])
    tables = [each.peaks.over(unit) for (_, each), unit in zip(kept, units, strict=True)]

    peaks, owners = PeakTable.joined(tables)
    substances = substances_of(peaks, owners)
    which = identified(peaks, substances)
    sizes = np.array(
        [sizes_of(own, which[owners == lot], len(substances)) for lot, own in enumerate(tables)]
    )
    usual = _usual(substances, sizes, float(np.median(units)), blanks)
    standards = [
        i == lot.internal_standard for lot in references for i in range(len(lot.components))
    ]
    counted = np.array([*(not each.background for each in usual), True])
    counted[which[np.array(standards, bool) & (which >= 0)]] = False

    most = far_higher(sizes)[which]
    narrow_s = float(np.quantile(landmarks.widths_s, 0.25)) if len(landmarks) else 1.0
    faintest = [lot.faintest for lot in references] / units
    bleed = np.array([is_bleed(each) for lot in references for each in lot.components], bool)
    clear, height = learn_limits(peaks, owners, most, faintest, bleed, narrow_s)
    # Good lots with no peaks give no scale of size, and so no limit.
    limit_percent = height * narrow_s if len(landmarks) else 0.0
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
        clear,
        (*blanks,),
    )
    unlike = tuple(index for index, lot in enumerate(given) if lot not in references)
    similarities = _similarity_range(sizes * counted)
    return GoldStandard(usual, len(kept), limit_percent, similarities, lots, unlike)


def _in_any_order(lot: Composition) -> tuple[object, ...]:
    return [(each.rt_s, each.area) for each in lot.components], lot.faintest, lot.standard_area or 0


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
        own = PureComponent(time_s, float(spectrum.sum()) or 1.0, unit * size, width_s, 0.0, *ions)
        low, typical, high = (
            min(held or [size]),
            float(np.median(held or size)),
            max(held or [size]),
        )
        usual.append(UsualComponent(own, len(held), low, typical, high, is_background(own, blanks)))
    return tuple(usual)


def _similarity_range(sizes: Floats) -> tuple[float, float]:
    """Compare each good lot with the mean of the others."""
    if len(sizes) == 1:
        return 1.0, 1.0
    scores = [likeness(own, np.delete(sizes, lot, axis=0)) for lot, own in enumerate(sizes)]
    return min(scores), max(scores)
