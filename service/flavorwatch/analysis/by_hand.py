"""A compound's peak between the limits that a person gives."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from flavorwatch.analysis.channels import Channel, Channels
from flavorwatch.arrays import Floats
from flavorwatch.chromatography.detection import Detection
from flavorwatch.chromatography.survey import Survey
from flavorwatch.errors import UserError
from flavorwatch.method.area_percents import NO_PEAK_OF_ITS_OWN, NOT_IN_THE_PROFILE
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.results import CompoundSignal, CompoundStatus, IonRatio, PeakEvidence

Span = tuple[float, float]

_FEWEST_POINTS = 3
# A top that the integrator has fitted is better than the highest scan, if they are this close.
_SAME_TOP = 0.1
# A total ion peak of any other shape than the quantifier's holds a neighbour too.
_SAME_SHAPE = 0.98
# Limits that miss at most this share of the total ion peaks between them have cut off only tails.
_SAME_AREA = 0.1


def integrate_between(
    survey: Survey, method: Method, compound: Compound, limits_s: Span
) -> CompoundSignal:
    """Return the quantifier's area between two times, with drop lines to its baseline.

    A peak that rides on another's tail is skimmed off it, as the integrator would. Its area percent
    is still withheld, as a share of all the run's total ion peaks.
    """
    channel = _channel(survey, method, compound, limits_s)
    detection = channel.quantifier
    times_s, counts, baseline = _between(detection, limits_s)
    excess = counts - baseline
    area, apex = float(np.trapezoid(excess, times_s)), int(excess.argmax())
    if area <= 0:
        raise UserError(
            f"{compound.name} has no signal above the baseline between those times. "
            "Check them, or mark it absent."
        )
    rt_s, height = float(times_s[apex]), float(excess[apex])
    width_s = float(np.ptp(times_s[excess >= height / 2]))
    fitted = _tallest(detection, limits_s)
    if fitted is not None and abs(fitted["height"] / height - 1) < _SAME_TOP:
        rt_s, height, width_s = (float(fitted[key]) for key in ("rt_s", "height", "width_s"))
    evidence = PeakEvidence(
        round(rt_s, 2),
        *limits_s,
        float(baseline[0]),
        float(baseline[-1]),
        width_s,
        _ratios(channel, compound, times_s, excess),
    )
    is_added = method.is_standard(compound) or compound.solvent
    percent = _area_percent(survey, limits_s, times_s, excess, with_tails=is_added)
    return CompoundSignal(
        compound.name,
        CompoundStatus.FOUND,
        rt_s=rt_s,
        height=height,
        area=area,
        area_percent=percent,
        area_percent_reason=NOT_IN_THE_PROFILE if percent or is_added else NO_PEAK_OF_ITS_OWN,
        noise=_noise(detection, rt_s),
        evidence=evidence,
    )


def marked_absent(automatic: CompoundSignal) -> CompoundSignal:
    """Return a compound as not detected. One that the run did not measure cannot be."""
    if automatic.status is CompoundStatus.NOT_MEASURED:
        raise UserError(
            f"{automatic.compound} was not measured ({automatic.reason}), so nobody can say that "
            "it is absent. Inject the sample again."
        )
    absent = CompoundSignal(automatic.compound, CompoundStatus.NOT_DETECTED)
    return replace(absent, noise=automatic.noise, expected_s=automatic.expected_s)


def _channel(survey: Survey, method: Method, compound: Compound, limits_s: Span) -> Channel:
    start_s, end_s = limits_s
    first_s, last_s = survey.run.scans.times_s[[0, -1]]
    if not start_s < end_s:
        raise UserError("The peak must start before it ends. Give --from and --to in seconds.")
    if start_s < first_s or end_s > last_s:
        raise UserError(
            f"The run lasts from {first_s:.1f} to {last_s:.1f} s. Give seconds within that."
        )
    channel = Channels(survey, [compound], method.mz_tolerance).of(compound, sum(limits_s) / 2)
    if channel is None or not _is_whole(survey, channel, limits_s):
        raise UserError(
            f"The ion of {compound.name} was not recorded throughout those times. "
            "Check them, or inject the sample again."
        )
    times_s = channel.quantifier.chromatogram.times_s
    if np.count_nonzero((start_s <= times_s) & (times_s <= end_s)) < _FEWEST_POINTS:
        raise UserError("There are under three scans between those times. Give them in seconds.")
    clipped = survey.saturation
    if clipped and clipped.clips(compound.quantifier_mz, method.mz_tolerance, start_s, end_s):
        raise UserError("The detector was saturated between those times. Dilute the sample.")
    return channel


def _is_whole(survey: Survey, channel: Channel, limits_s: Span) -> bool:
    times_s, (start_s, end_s) = channel.quantifier.chromatogram.times_s, limits_s
    step_s = times_s[1] - times_s[0]
    lacking = (
        (-np.inf, times_s[0] - step_s),
        (times_s[-1] + step_s, np.inf),
        *channel.gaps_s,
        *((each, each) for each in survey.run.damaged_s),
    )
    return not any(first_s < end_s and start_s < last_s for first_s, last_s in lacking)


def _between(detection: Detection, limits_s: Span) -> tuple[Floats, Floats, Floats]:
    """Return the times, counts and baseline from one limit to the other."""
    trace = detection.chromatogram
    inside = trace.times_s[(limits_s[0] < trace.times_s) & (trace.times_s < limits_s[1])]
    times_s = np.array([limits_s[0], *inside, limits_s[1]])
    counts, baseline = (
        np.interp(times_s, trace.times_s, y) for y in (trace.counts, detection.floor)
    )
    return times_s, counts, baseline


def _inside(detection: Detection, limits_s: Span) -> NDArray[np.void]:
    peaks = detection.peaks
    return peaks[(limits_s[0] < peaks["rt_s"]) & (peaks["rt_s"] < limits_s[1])]


def _tallest(detection: Detection, limits_s: Span) -> np.void | None:
    inside = _inside(detection, limits_s)
    return inside[inside["height"].argmax()] if inside.size else None


def _noise(detection: Detection, rt_s: float) -> float:
    noise = np.interp(rt_s, detection.chromatogram.times_s, detection.noise)
    return float(noise * np.sqrt(detection.scans_a_point))


def _ratios(
    channel: Channel, compound: Compound, times_s: Floats, excess: Floats
) -> tuple[IonRatio, ...]:
    """Return how much each qualifier rises for each count that the quantifier does."""
    expected = dict(zip(compound.qualifier_mz, compound.qualifier_ratios, strict=False))
    rise, all_s = excess - excess.mean(), channel.quantifier.chromatogram.times_s
    slopes = {
        mz: rise @ np.interp(times_s, all_s, trace) / max(rise @ rise, 1e-300)
        for mz, trace in channel.qualifiers.items()
    }
    return tuple(IonRatio(mz, round(float(slopes[mz]), 3), expected.get(mz)) for mz in slopes)


def _area_percent(
    survey: Survey, limits_s: Span, times_s: Floats, excess: Floats, *, with_tails: bool
) -> float | None:
    """Return the total ion trace's share between the limits, if it is this compound's alone.

    A large standard is taken `with_tails`, or they would stay in the total and shrink the rest.
    """
    own_s, counts, baseline = _between(survey.total, limits_s)
    total = np.interp(times_s, own_s, counts - baseline)
    peaks, area = survey.total.peaks, np.trapezoid(total, times_s)
    is_alone = total @ excess > _SAME_SHAPE * np.linalg.norm(total) * np.linalg.norm(excess)
    if not (is_alone and peaks.size):
        return None
    whole = _inside(survey.total, limits_s)["area"].sum()
    is_whole = with_tails and abs(area - whole) < _SAME_AREA * whole
    return float(100 * (whole if is_whole else area) / peaks["area"].sum())
