"""The record of what a verdict on a peak rests on, rounded to what a reviewer can use."""

from flavorwatch.analysis.candidates import Candidate
from flavorwatch.analysis.shares import Share
from flavorwatch.chromatography.detection import Detection
from flavorwatch.method.results import FittedPeak, IonRatio, PeakEvidence

_LEAST_SHOWN = 0.02


def evidence_of(peak: Candidate, detection: Detection) -> PeakEvidence:
    """Return a peak's limits, baseline, ratios, match and fitted parts."""
    start, _, end, *_ = detection.peaks[peak.row].item()
    trace, share = detection.chromatogram, peak.share
    return PeakEvidence(
        apex_s=round(peak.rt_s, 2),
        start_s=round(trace.times_s.item(start), 2),
        end_s=round(trace.times_s.item(end), 2),
        baseline_start=_rounded(detection.floor.item(start)),
        baseline_end=_rounded(detection.floor.item(end)),
        width_s=_rounded(share.part.width_s if share else peak.width_s),
        ratios=tuple(IonRatio(r.mz, round(r.value, 3), r.expected) for r in peak.ratios),
        match=round(share.match, 3) if share and share.match is not None else None,
        purity=round(share.purity, 3) if share else None,
        area_error=round(share.error, 3) if share and share.parted else None,
        fitted=_fitted(share) if share and share.parted else (),
    )


def _fitted(share: Share) -> tuple[FittedPeak, ...]:
    least = _LEAST_SHOWN * share.part.spectrum.item(0)
    return tuple(
        FittedPeak(
            round(rt_s, 2),
            _rounded(height),
            _rounded(sigma_s),
            round(tailing, 2),
            round(foot, 3),
            own=part is share.part,
        )
        for part in share.resolution.parts
        for rt_s, height, sigma_s, tailing, foot in share.resolution.peaks_of(part, 0)
        if height > least
    )


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
