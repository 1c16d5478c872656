"""Area percents as essential-oil standards mean them: of the sample's own peaks alone."""

from collections.abc import Sequence
from dataclasses import replace

from flavorwatch.chromatography.survey import Survey
from flavorwatch.chromatography.traces import summed_spectrum
from flavorwatch.method.area_percents import (
    LEAST_OWN_SHARE,
    NO_PEAK_OF_ITS_OWN,
    ONLY_ADDED,
    added_in,
    in_doubt,
)
from flavorwatch.method.definition import Method
from flavorwatch.method.results import CompoundSignal, CompoundStatus

# The usual solvents, up to toluene, have hardly any ion above this. Terpenes begin at 93.
_HEAVIEST_SOLVENT_MZ, _LIGHT_SHARE = 92, 0.9
_LEAST_SOLVENT_SHARE = 0.1


def as_profile(
    signals: Sequence[CompoundSignal], survey: Survey, method: Method, until_s: float
) -> tuple[tuple[CompoundSignal, ...], float | None]:
    """Take the solvent and the internal standards out of shares of all the total ion peaks.

    Return the signals, each found one with an area percent or a reason, and the area that is 100%.
    While a standard's peak is in doubt it stays in that area, and the shares are withheld.
    """
    added = added_in(method)
    peaks = survey.total.peaks
    everything = float(peaks["area"].sum())
    own = float(peaks["area"][peaks["rt_s"] > until_s].sum())
    for signal in signals:
        if signal.compound in added and signal.rt_s and signal.rt_s > until_s:
            own -= everything * (signal.area_percent or 0) / 100
    ambiguous = (each.compound for each in signals if each.status is CompoundStatus.AMBIGUOUS)
    doubt = next((in_doubt(name) for name in ambiguous if name in added), None)
    lack = None
    if survey.run.scan_range_mz is None:
        lack = "the run has selected ions only"
    elif own <= LEAST_OWN_SHARE * everything:
        lack = ONLY_ADDED

    def profiled(signal: CompoundSignal) -> CompoundSignal:
        if signal.status is not CompoundStatus.FOUND or signal.rt_s is None:
            return signal
        why = f"it is {added[signal.compound]}" if signal.compound in added else lack
        if why or signal.rt_s <= until_s:
            reason = f"No area percent: {why or 'it elutes with the solvent'}."
            return replace(signal, area_percent=None, area_percent_reason=reason)
        if signal.area_percent is None:
            return replace(signal, area_percent_reason=NO_PEAK_OF_ITS_OWN)
        if doubt:
            return replace(signal, area_percent_reason=f"No area percent: {doubt}.")
        return replace(signal, area_percent=min(100.0, signal.area_percent * everything / own))

    return tuple(map(profiled, signals)), None if lack else own


def solvent_end_s(survey: Survey, method: Method, first_due_s: float) -> float:
    """Return the method's time, or the end of the last large, light peak before its compounds."""
    if method.solvent_until_s is not None:
        return method.solvent_until_s
    peaks, times_s = survey.total.peaks, survey.total.chromatogram.times_s
    early = peaks[peaks["rt_s"] + 2 * peaks["width_s"] < first_due_s]
    for peak in early[early["area"] >= _LEAST_SOLVENT_SHARE * peaks["area"].sum()][::-1]:
        half_s = peak["width_s"] / 2
        spectrum = summed_spectrum(survey.run.scans, peak["rt_s"] - half_s, peak["rt_s"] + half_s)
        if spectrum[: _HEAVIEST_SOLVENT_MZ + 1].sum() >= _LIGHT_SHARE * spectrum.sum():
            return min(float(times_s[peak["end"]]), (peak["rt_s"] + first_due_s) / 2)
    return 0.0
