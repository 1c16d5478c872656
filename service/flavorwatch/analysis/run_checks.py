"""The faults that a run shows by itself. A method only adds limits and says what matters."""

from collections.abc import Iterator

import numpy as np

from flavorwatch.chromatography.run import Run
from flavorwatch.chromatography.survey import Span, Survey
from flavorwatch.flags import Finding, Flag
from flavorwatch.method.definition import Method

# A peak stands out if it is clear of both the noise and the bleed's rise, or is beyond doubt.
_CLEAR_SIGNAL_TO_NOISE = 15.0
_SURE_SIGNAL_TO_NOISE = 300.0
_TIMES_THE_BLEED = 3.0
_SHORTFALL = 0.02
_LONGEST_CHANGEOVER_S = 5.0


def has_signal(survey: Survey) -> bool:
    """Say whether a peak stands clear of the noise, and of the bleed that blanks have too."""
    peaks, baseline = survey.total.peaks, survey.total.chromatogram.baseline
    after_solvent = baseline[np.argmax(baseline <= np.median(baseline)) :]
    low, high = np.quantile(after_solvent, (0.15, 0.85))
    over_bleed = np.maximum(
        _CLEAR_SIGNAL_TO_NOISE * peaks["noise"], _TIMES_THE_BLEED * (high - low)
    )
    beyond_doubt = np.maximum(_SURE_SIGNAL_TO_NOISE * peaks["noise"], 2 * peaks["floor"])
    return bool((peaks["height"] > np.minimum(over_bleed, beyond_doubt)).any())


def check_run(
    survey: Survey, background: float, method: Method | None, span_s: Span
) -> Iterator[Finding]:
    """Yield the run's faults. Saturation counts within `span_s`, which spares a solvent peak."""
    if survey.saturation:
        times_s = survey.saturation.times_s
        times_s = np.unique(times_s[(span_s[0] <= times_s) & (times_s <= span_s[1])])
        if times_s.size:
            yield Finding(
                Flag.SATURATED,
                f"The detector was saturated in {_scans(times_s.tolist())}. Dilute the sample.",
            )
    if damaged_s := survey.run.damaged_s:
        yield Finding(
            Flag.DAMAGED_SCANS,
            f"Values that are not numbers spoil {_scans(list(damaged_s))}. Export the run again.",
        )
    if stamp := survey.run.unread_start:
        yield Finding(
            Flag.UNREADABLE_START_TIME,
            f"The start time {stamp!r} cannot be read, or can be read in two ways, so the file's "
            "own time stands in. Export the run again in another format.",
        )
    planned_s = method.detector_off_s if method else ()
    slack_s = 2 * survey.widths.wide_s
    gaps = [
        f"{start_s:.1f} to {end_s:.1f} s"
        for start_s, end_s in survey.gaps_s
        if not any(off - slack_s <= start_s and end_s <= on + slack_s for off, on in planned_s)
        and not _is_changeover(survey.run, start_s, end_s)
    ]
    if gaps:
        more = f" and in {len(gaps) - 1} more gaps" if len(gaps) > 1 else ""
        yield Finding(
            Flag.SIGNAL_GAP,
            f"There is no signal from {gaps[0]}{more}. "
            "If that is planned, give detector_off_s in the method.",
        )
    yield from _check_background(survey, background, method.background_limit if method else None)


def check_length(survey: Survey, method: Method, last_due_s: float) -> Iterator[Finding]:
    """Yield a finding if the run ends before its planned time or its last compound."""
    end_s = float(survey.run.scans.times_s[-1])
    if method.run_length_s and end_s < (1 - _SHORTFALL) * method.run_length_s:
        due = f"the method's run lasts {method.run_length_s:g} s"
    elif end_s < last_due_s + survey.widths.narrow_s:
        due = f"its last compound is due at {last_due_s:.0f} s"
    else:
        return
    yield Finding(Flag.CUT_SHORT, f"The run ends at {end_s:.0f} s, but {due}.")


def _is_changeover(run: Run, start_s: float, end_s: float) -> bool:
    """Tell whether a gap is the instrument's brief pause to change its SIM group or mass range."""
    pause_s, times_s = end_s - start_s, run.scans.times_s
    if pause_s > _LONGEST_CHANGEOVER_S or ((start_s < times_s) & (times_s < end_s)).any():
        return False
    edges_s = start_s - pause_s, (start_s + end_s) / 2, end_s + pause_s
    readings = (np.diff(ion.times_s.searchsorted(edges_s)) for ion in run.selected_ions)
    return any(bool(before) != bool(after) for before, after in readings) or any(
        start_s < segment.start_s <= end_s for segment in run.scan_segments
    )


def _check_background(survey: Survey, background: float, limit: float | None) -> Iterator[Finding]:
    if limit:
        what = f"the method's limit of {limit:,.0f}"
    else:
        # With nothing to compare it with, a background is high once it dwarfs every real peak.
        # A blank's one or two faint peaks are no yardstick.
        heights, noise = survey.total.peaks["height"], survey.total.peaks["noise"]
        clear = heights[heights > _CLEAR_SIGNAL_TO_NOISE * noise]
        telling = clear.size > 2 or (heights > _SURE_SIGNAL_TO_NOISE * noise).any()
        limit = 2 * clear.max() if telling and survey.run.scan_range_mz else np.inf
        what = "twice the tallest peak"
    if background > limit:
        yield Finding(
            Flag.HIGH_BACKGROUND,
            f"The background of {background:,.0f} counts is above {what}. "
            "Check for a leak, column bleed or a dirty source.",
        )


def _scans(times_s: list[float]) -> str:
    if len(times_s) == 1:
        return f"the scan at {times_s[0]:.1f} s"
    return f"{len(times_s)} scans between {min(times_s):.1f} and {max(times_s):.1f} s"
