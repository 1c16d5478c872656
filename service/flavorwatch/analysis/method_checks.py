"""The faults that show when a run is compared with its method."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from flavorwatch.analysis.identify import Identification
from flavorwatch.analysis.run_checks import has_signal
from flavorwatch.chromatography.drift import drift_limit_s
from flavorwatch.chromatography.integration import PeakTable
from flavorwatch.chromatography.survey import Survey
from flavorwatch.flags import Finding, Flag
from flavorwatch.method.corrections import missing_standards
from flavorwatch.method.definition import Method
from flavorwatch.method.results import Alkane, CompoundSignal, CompoundStatus

_ENOUGH_COMPOUNDS = 3
_STRONG_SIGNAL_TO_NOISE = 30.0
_BUSY_RUN_PEAKS = 5
_WEAK_SHARE = 0.1
# A share of the area of the peaks among which the method's compounds elute.
_MINOR_SHARE = 0.3
_MANY_TIMES = 7


def check_fit(
    survey: Survey, method: Method, ladder: Sequence[Alkane], result: Identification
) -> Iterator[Finding]:
    """Yield what is wrong with a run as a run of this method."""
    unplaced = [compound.name for compound in method.compounds if compound.rt_s is None]
    if unplaced and not ladder:
        yield Finding(
            Flag.NO_LADDER,
            f"The method places {unplaced[0]} by retention index, and no ladder is in force. "
            "Run the alkanes and give that run the role 'ladder'.",
        )
    elif reason := _silence(survey, result.signals):
        yield Finding(Flag.NO_SIGNAL, f"{reason}: a blank or a failed injection.")
    elif reason := _mismatch(survey, method, result):
        yield Finding(Flag.METHOD_MISMATCH, f"The run does not fit '{method.name}': {reason}.")
    elif reason := _unlike_samples(method, result.signals):
        yield Finding(Flag.ATYPICAL, f"{reason}: a failed injection, or another kind of sample.")
    yield from _check_drift(method, result)
    yield from missing_standards(method, result.signals)


def without_false_names(
    result: Identification, findings: Sequence[Finding]
) -> tuple[CompoundSignal, ...]:
    """Return the signals, but doubt names that rest on the drift of a run that does not fit."""
    if not (result.drift.has_moved and any(f.flag is Flag.METHOD_MISMATCH for f in findings)):
        return result.signals
    reason = "the run does not fit the method"
    return tuple(
        CompoundSignal(s.compound, CompoundStatus.AMBIGUOUS, reason, noise=s.noise) if s.rt_s else s
        for s in result.signals
    )


def _silence(survey: Survey, signals: Sequence[CompoundSignal]) -> str | None:
    strong = [s for s in signals if (s.height or 0) > _STRONG_SIGNAL_TO_NOISE * (s.noise or 0)]
    # A trace analyte may show on its own ion alone, but a blank has a few such peaks too.
    if not has_signal(survey) and 2 * len(strong) < len(signals):
        return "No peak stands clear of the background"
    absent = all(signal.status is CompoundStatus.NOT_DETECTED for signal in signals)
    if absent and len(signals) >= _ENOUGH_COMPOUNDS and not _is_busy(survey):
        return "None of the method's compounds is there, and little else"
    return None


def _mismatch(survey: Survey, method: Method, result: Identification) -> str | None:
    signals = result.signals
    counts = Counter(signal.status for signal in signals)
    found, ambiguous = counts[CompoundStatus.FOUND], counts[CompoundStatus.AMBIGUOUS]
    unseen = counts[CompoundStatus.NOT_MEASURED] - sum(signal.saturated for signal in signals)
    if 2 * unseen > len(signals):
        return f"{unseen} of {len(signals)} compounds are outside what it recorded"
    if result.drift.contested:
        return "no one drift lines its peaks up with the method's times"
    if ambiguous > max(found, _ENOUGH_COMPOUNDS - 1):
        return f"{ambiguous} compounds are ambiguous, and {found} found"
    if found + ambiguous == 0 and len(signals) >= _ENOUGH_COMPOUNDS and _is_busy(survey):
        return "it has many peaks, but none of the method's compounds"
    if _is_chance(survey, method, result):
        return f"only {found} of {len(signals)} compounds match, as they might by chance"
    return None


def _unlike_samples(method: Method, signals: Sequence[CompoundSignal]) -> str | None:
    """Compare a run with the samples that the method knows. A standard need not be like them."""
    shares = [
        (signal.height or 0) / compound.typical_height
        for compound, signal in zip(method.compounds, signals, strict=True)
        if compound.typical_height and signal.status is not CompoundStatus.NOT_MEASURED
    ]
    found = sum(share > 0 for share in shares)
    if len(shares) >= _ENOUGH_COMPOUNDS and 3 * found < len(shares):
        return f"It has {found} of the {len(shares)} compounds that nearly every sample has"
    if shares and 0 < statistics.quantiles(2 * shares, n=4)[-1] < _WEAK_SHARE:
        return "Most compounds are under a tenth of their typical height"
    return None


def _is_chance(survey: Survey, method: Method, result: Identification) -> bool:
    """Say whether a busy run's few matches are all that any other busy run would have."""
    found = [signal for signal in result.signals if signal.status is CompoundStatus.FOUND]
    if len(result.due_s) < 2 * _ENOUGH_COMPOUNDS or 2 * len(found) >= len(result.due_s):
        return False
    if not _is_busy(survey) or (
        method.standards & {s.compound for s in found} and result.drift.decisive
    ):
        return False
    drift, peaks = result.drift, _strong_peaks(survey)
    among = peaks[(min(result.due_s) <= peaks["rt_s"]) & (peaks["rt_s"] <= max(result.due_s))]
    if _MANY_TIMES * len(found) < min(len(result.signals), len(peaks)):
        return True
    if drift.decisive and not drift.has_moved:
        return False
    among_percent = float(100 * among["area"].sum() / survey.total.peaks["area"].sum())
    return sum(signal.area_percent or 0 for signal in found) < _MINOR_SHARE * among_percent


def _strong_peaks(survey: Survey) -> PeakTable:
    peaks = survey.total.peaks
    return peaks.compress(peaks["height"] > _STRONG_SIGNAL_TO_NOISE * peaks["noise"])


def _is_busy(survey: Survey) -> bool:
    return len(_strong_peaks(survey)) >= _BUSY_RUN_PEAKS


def _check_drift(method: Method, result: Identification) -> Iterator[Finding]:
    """Flag drift that a quarter of the landmarks show, so that one overloaded peak does not."""
    landmarks = list(
        zip(result.drift.times_s.tolist(), result.drift.shifts_s.tolist(), strict=True)
    )
    beyond = [
        (shift_s, time_s, limit_s)
        for time_s, shift_s in landmarks
        if abs(shift_s) > (limit_s := drift_limit_s(time_s, method.drift_limit_s))
    ]
    if 4 * len(beyond) > len(landmarks):
        shift_s, time_s, limit_s = max(beyond, key=lambda landmark: abs(landmark[0]))
        yield Finding(
            Flag.RETENTION_DRIFT,
            f"Peaks have moved by {shift_s:+.1f} s at {time_s:.0f} s, past the limit of "
            f"{limit_s:.1f} s. Check the flow and the column, or run `flavorwatch method update`.",
        )
