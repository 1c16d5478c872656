"""Choosing each peak's quantifier and qualifiers by how they behave in the reference runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.analysis.channels import Channel, Channels
from flavorwatch.chromatography.ratios import ion_ratios
from flavorwatch.chromatography.survey import Survey
from flavorwatch.chromatography.traces import nominal_mass
from flavorwatch.method.definition import Compound
from flavorwatch.propose.recurrence import AlignedRun, RecurringPeak

_TRIED_IONS = 12
_LEAST_ABUNDANCE = 0.03
_AIR_AND_WATER_MZ = (14, 16, 17, 18, 28, 32, 40, 44)
_NEIGHBOUR_WIDTHS = 3.0
_QUALIFIERS = 2
_WORST_SPREAD = 0.5
_TOLERANCES_PERCENT = (30.0, 50.0)


@dataclass(frozen=True)
class IonChoice:
    """A peak's ions. `ratios` maps each qualifier to its height over the quantifier's."""

    quantifier_mz: int
    ratios: dict[int, float]
    tolerance_percent: float


@dataclass(frozen=True)
class _Trial:
    """One ion as the quantifier in one run, with each other ion's ratio and error."""

    merit: float
    ratios: dict[float, tuple[float, float]]


def choose_ions(
    peaks: Sequence[RecurringPeak], runs: Sequence[AlignedRun], given_mz: Sequence[Sequence[float]]
) -> list[IonChoice | None]:
    """Return each peak's ions, or None if no ion follows it. Given ions are kept."""
    given = [[nominal_mass(mz) for mz in ions] for ions in given_mz]
    pools = [list(dict.fromkeys(g + _strongest(p))) for p, g in zip(peaks, given, strict=True)]
    probes = [
        (i, mz, _probe(peak, mz, pool))
        for i, (peak, pool) in enumerate(zip(peaks, pools, strict=True))
        for mz in given[i][:1] or pool
    ]
    trials: list[defaultdict[int, list[_Trial]]] = [defaultdict(list) for _ in peaks]
    for number, run in enumerate(runs):
        survey = run.reference.survey
        channels = Channels(survey, [probe for _, _, probe in probes], None)
        for i, mz, probe in probes:
            rt_s = peaks[i].seen_s.get(number)
            if rt_s and (channel := channels.of(probe, rt_s)):
                trial = _try(channel, mz, rt_s, peaks[i].width_s, survey)
                trials[i][mz] += [trial] if trial else []
    return [_choose(own, ions[1:]) for own, ions in zip(trials, given, strict=True)]


def _strongest(peak: RecurringPeak) -> list[int]:
    spectrum = peak.spectrum.copy()
    spectrum[list(_AIR_AND_WATER_MZ)] = 0
    masses = np.flatnonzero(spectrum > _LEAST_ABUNDANCE * spectrum.max())
    return [int(mz) for mz in masses[np.argsort(-spectrum[masses] * masses)][:_TRIED_IONS]]


def _probe(peak: RecurringPeak, mz: int, pool: Sequence[int]) -> Compound:
    others = tuple(other for other in pool if other != mz)
    return Compound(name="probe", rt_s=peak.rt_s, quantifier_mz=mz, qualifier_mz=others)


def _try(channel: Channel, mz: int, rt_s: float, width_s: float, survey: Survey) -> _Trial | None:
    """Rate an ion: clear of the noise, free of neighbours and background, strong and heavy."""
    peaks = channel.quantifier.peaks
    distances_s = abs(peaks["rt_s"] - rt_s)
    if not len(peaks) or distances_s.min() > width_s / 2:
        return None
    row = distances_s.argmin()
    height, clipped = peaks["height"][row], survey.saturation
    purity = height / (
        peaks["height"][distances_s < _NEIGHBOUR_WIDTHS * width_s].sum() + peaks["floor"][row] / 2
    )
    merit = purity**2 * min(height / peaks["noise"][row], 50) ** 0.5 * (height * mz) ** 0.25
    if clipped and ((abs(clipped.times_s - rt_s) < width_s) & (abs(clipped.mz - mz) < 0.7)).any():
        merit /= 100
    ratios = {}
    for other, trace in channel.qualifiers.items():
        ratio, error = ion_ratios(channel.quantifier, peaks[[row]], trace, survey.threshold)
        ratios[other] = ratio[0], error[0]
    return _Trial(float(merit), ratios)


def _choose(trials: dict[int, list[_Trial]], given_qualifiers: list[int]) -> IonChoice | None:
    merits = {mz: sum(trial.merit for trial in own) for mz, own in trials.items() if own}
    if not merits:
        return None
    quantifier = max(merits, key=lambda mz: merits[mz])
    measured: defaultdict[int, list[tuple[float, float]]] = defaultdict(list)
    for trial in trials[quantifier]:
        for mz, pair in trial.ratios.items():
            measured[int(mz)].append(pair)
    ratios, spreads, costs = {}, {}, {}
    for mz, pairs in measured.items():
        values, errors = np.array(pairs).T
        if (ratio := float(np.median(values))) > 0:
            ratios[mz] = ratio
            spreads[mz] = float(np.quantile(abs(values / ratio - 1) + errors / ratio, 0.85))
            # A faint ion is lost first in a weak sample, and an isotope says little that is new.
            costs[mz] = spreads[mz] + 0.02 / min(ratio, 1) + 0.05 * (abs(mz - quantifier) == 1)
    steady = sorted((mz for mz in costs if spreads[mz] < _WORST_SPREAD), key=lambda mz: costs[mz])
    chosen = [mz for mz in given_qualifiers if mz in ratios] or steady[:_QUALIFIERS]
    tolerance = np.clip(200 * max((spreads[mz] for mz in chosen), default=0), *_TOLERANCES_PERCENT)
    rounded = {mz: float(f"{ratios[mz]:.3g}") for mz in chosen}
    return IonChoice(quantifier, rounded, float(5 * round(tolerance / 5)))
