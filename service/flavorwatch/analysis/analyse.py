"""One run's scans in; its peaks, compounds and faults out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flavorwatch.analysis.identify import identify
from flavorwatch.analysis.ladder import number_alkanes
from flavorwatch.analysis.method_checks import check_fit, without_false_names
from flavorwatch.analysis.profile import as_profile, solvent_end_s
from flavorwatch.analysis.result import Analysis
from flavorwatch.analysis.run_checks import check_length, check_run, has_signal
from flavorwatch.chromatography.chromatogram import Chromatogram
from flavorwatch.chromatography.run import Run
from flavorwatch.chromatography.survey import Survey, survey_run
from flavorwatch.chromatography.traces import summed_spectrum
from flavorwatch.flags import Finding, Flag
from flavorwatch.method.definition import Method
from flavorwatch.method.results import Alkane


def analyse(
    run: Run, method: Method | None, ladder: Sequence[Alkane] = ()
) -> tuple[Analysis, Chromatogram]:
    """Return all that a run says by itself, and its total ion trace. `ladder` is in force."""
    return analyse_survey(survey_run(run), method, ladder)


def analyse_survey(
    survey: Survey, method: Method | None, ladder: Sequence[Alkane]
) -> tuple[Analysis, Chromatogram]:
    """Do as `analyse` does, for a run that has been surveyed."""
    times_s, chromatogram = survey.run.scans.times_s, survey.total.chromatogram
    analysis = Analysis(
        scan_count=times_s.size,
        start_s=float(times_s[0]),
        end_s=float(times_s[-1]),
        background=float(np.median(chromatogram.baseline)),
        peaks=survey.peaks(),
        alkanes=number_alkanes(survey, method.first_alkane if method else None),
        fingerprint=_fingerprint(survey.run),
        mass_offset=survey.mass_offset,
    )
    if method:
        return _with_compounds(analysis, survey, method, ladder), chromatogram
    findings = list(check_run(survey, analysis.background, None, (0, math.inf)))
    if not has_signal(survey):
        detail = "No peak stands clear of the background: a blank or a failed injection."
        findings.insert(0, Finding(Flag.NO_SIGNAL, detail))
    return replace(analysis, findings=tuple(findings)), chromatogram


def _with_compounds(
    analysis: Analysis, survey: Survey, method: Method, ladder: Sequence[Alkane]
) -> Analysis:
    result = identify(survey, method, ladder)
    last_s = max(result.due_s, default=0.0)
    first_s = min(result.due_s, default=0.0) - 3 * survey.widths.wide_s
    findings = (
        *check_fit(survey, method, ladder, result),
        *check_run(survey, analysis.background, method, (first_s, math.inf)),
        *check_length(survey, method, last_s),
    )
    shifts_s = result.drift.shifts_s
    shift_s = float(np.median(shifts_s)) if shifts_s.size else None
    until_s = solvent_end_s(survey, method, min(result.due_s, default=0.0))
    signals, area = as_profile(without_false_names(result, findings), survey, method, until_s)
    return replace(
        analysis,
        signals=signals,
        profile_area=area,
        solvent_until_s=until_s,
        retention_shift_s=shift_s,
        findings=findings,
    )


def _fingerprint(run: Run) -> tuple[float, ...]:
    spectrum = summed_spectrum(run.scans)
    if run.scan_range_mz is None or not spectrum.any():
        return ()
    return tuple(float(f"{share:.4e}") for share in (spectrum / spectrum.sum()).tolist())
