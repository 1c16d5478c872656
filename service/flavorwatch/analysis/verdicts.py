"""From an assignment to each compound's status. A number is given only if nothing is in doubt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from flavorwatch.analysis.assignment import Choice, Claim, are_unlike, is_same_peak
from flavorwatch.analysis.candidates import WEAK_SIGNAL_TO_NOISE, Candidate, Evidence, weigh_ratios
from flavorwatch.analysis.channels import Channel
from flavorwatch.analysis.evidence import evidence_of
from flavorwatch.analysis.purity_checks import doubt_of_purity
from flavorwatch.analysis.shape_checks import ShapeChecks
from flavorwatch.analysis.splitting import split_peaks
from flavorwatch.chromatography.drift import Drift, drift_limit_s
from flavorwatch.chromatography.survey import Survey
from flavorwatch.method.definition import Method
from flavorwatch.method.ions import ions_of
from flavorwatch.method.results import CompoundSignal, CompoundStatus

# In peak widths from the apex: what must have been recorded for a height and an area to be whole.
_BODY = 1.25
_NEARBY_WINDOWS = 1.5
# A clear peak with a compound's ions may be that compound, moved by itself, from this far off.
_NEARBY_S, _NEARBY_WIDTHS = 12.0, 5.0
# On a flank that is still this share of its peak, or far above the noise, a compound could hide.
_FLANK_SHARE = 0.03
_SHOULDER_SHARE = 0.25
_FLANK_POINTS = 25
_NEIGHBOURS = 4


@dataclass(frozen=True)
class Judge:
    """Gives the verdicts on one run, from each claim's peaks in the plausible assignments."""

    survey: Survey
    method: Method
    drift: Drift
    claims: Sequence[Claim]
    choices: Sequence[Sequence[Choice]]

    def verdict(self, claim: Claim) -> CompoundSignal:
        """Return a compound's signal."""
        name, channel, choices = claim.compound.name, claim.channel, self.choices[claim.owner]
        peak = choices[0]
        rt_s = peak.rt_s if peak else claim.rt_s
        reach_s = _BODY * (peak.width_s if peak else self.survey.widths.narrow_s)
        if self._is_saturated(claim, rt_s - reach_s, rt_s + reach_s):
            clipped = "the detector was saturated"
            return CompoundSignal(name, CompoundStatus.NOT_MEASURED, clipped, saturated=True)
        if reason := self._lack_of_data(channel, rt_s - reach_s, rt_s + reach_s):
            return CompoundSignal(name, CompoundStatus.NOT_MEASURED, reason)
        detection = channel.quantifier
        point = int(detection.chromatogram.times_s.searchsorted(rt_s))
        noise = detection.noise.item(point) * math.sqrt(detection.scans_a_point)
        if peak or len(choices) > 1:
            doubt = self._doubt_of_presence(claim, choices)
        else:
            doubt = self._doubt_of_absence(claim) or _cover(channel, point)
        expected_s, evidence = round(claim.rt_s, 2), evidence_of(peak, detection) if peak else None
        if doubt or peak is None:
            status = CompoundStatus.AMBIGUOUS if doubt else CompoundStatus.NOT_DETECTED
            return CompoundSignal(
                name, status, doubt, noise=noise, expected_s=expected_s, evidence=evidence
            )
        return CompoundSignal(
            name,
            CompoundStatus.FOUND,
            rt_s=rt_s,
            height=peak.height,
            area=peak.share.area if peak.share else detection.peaks["area"].item(peak.row),
            noise=noise,
            expected_s=expected_s,
            parted=bool(peak.share and peak.share.parted),
            evidence=evidence,
        )

    @cached_property
    def _shapes(self) -> ShapeChecks:
        return ShapeChecks(self.survey, self.claims, [own[0] for own in self.choices])

    @cached_property
    def _splits(self) -> dict[int, str]:
        return split_peaks(self.claims, [own[0] for own in self.choices])

    def _is_saturated(self, claim: Claim, start_s: float, end_s: float) -> bool:
        clipped, mz = self.survey.saturation, claim.compound.quantifier_mz
        return bool(clipped and clipped.clips(mz, self.method.mz_tolerance, start_s, end_s))

    def _lack_of_data(self, channel: Channel, start_s: float, end_s: float) -> str | None:
        times_s = channel.quantifier.chromatogram.times_s
        if start_s < times_s[0] or end_s > times_s[-1]:
            return f"its peak is not within the data, {times_s[0]:.0f} to {times_s[-1]:.0f} s"
        for first_s, last_s in channel.gaps_s:
            if first_s < end_s and start_s < last_s:
                return f"there is no signal from {first_s:.1f} to {last_s:.1f} s"
        if any(start_s <= time_s <= end_s for time_s in self.survey.run.damaged_s):
            return "a scan of its peak is damaged"
        return None

    def _doubt_of_presence(self, claim: Claim, choices: Sequence[Choice]) -> str | None:
        peaks = [peak for peak in choices if peak]
        if len(peaks) > 1:
            times = " and ".join(f"{peak.rt_s:.1f}" for peak in peaks[:2])
            return f"the peaks at {times} s fit about equally well"
        if not claim.is_in_window(peaks[0]):
            return _out_of_window(claim, peaks[0])
        if len(choices) > 1:
            return f"the peak at {peaks[0].rt_s:.1f} s may be another compound's"
        if self.drift.contested:
            return "the run's drift is unclear, so the peak at its time may be a neighbour"
        return (
            self._shoulder(claim, peaks[0])
            or self._splits.get(claim.owner)
            or self._shapes.doubt(claim, peaks[0])
            or doubt_of_purity(claim.compound, peaks[0])
        )

    def _shoulder(self, claim: Claim, peak: Candidate) -> str | None:
        """Name a compound without a peak of its own that may be a good part of this one."""
        detection = claim.channel.quantifier
        for other in self.claims[max(claim.owner - _NEIGHBOURS, 0) : claim.owner + _NEIGHBOURS + 1]:
            if self.choices[other.owner][0] or other.channel.quantifier is not detection:
                continue
            row, trace = detection.peaks[peak.row], detection.chromatogram
            due = int(trace.times_s.searchsorted(other.rt_s))
            level = trace.counts[due] - row["floor"] if row["start"] <= due <= row["end"] else 0
            if level > _SHOULDER_SHARE * peak.height and _cover(other.channel, due):
                return f"its peak may be merged with that of {other.compound.name}"
        return None

    def _doubt_of_absence(self, claim: Claim) -> str | None:
        """Look for a free peak that is nearly right. With drift unknown, that can be far off."""
        limit_s = drift_limit_s(claim.rt_s, self.method.drift_limit_s)
        anchored = self.drift.owners.size and claim.owner not in self.drift.unsure
        if anchored or claim.compound.window_s:
            limit_s = 0.0
        for peak in sorted(claim.candidates, key=claim.distance):
            if peak.evidence is Evidence.DOUBTFUL:
                near, doubt = claim.distance(peak) <= 1, _wrong_ratios
            else:
                drifted_s = limit_s * (peak.height >= WEAK_SIGNAL_TO_NOISE * peak.noise)
                near = claim.distance(peak) <= _NEARBY_WINDOWS
                has_ions = claim.compound.quantifier_mz or claim.compound.spectrum
                if has_ions and peak.height >= WEAK_SIGNAL_TO_NOISE * peak.noise:
                    drifted_s = max(drifted_s, _NEARBY_S, _NEARBY_WIDTHS * peak.width_s)
                near, doubt = near or abs(peak.rt_s - claim.rt_s) <= drifted_s, _out_of_window
            if near and not self._is_taken(claim, peak):
                return doubt(claim, peak)
        return None

    def _is_taken(self, claim: Claim, peak: Candidate) -> bool:
        """Say whether a peak is another compound's, and is not this one's beneath that."""
        ions, tolerance = set(ions_of(claim.compound)), claim.compound.ratio_tolerance_percent / 100
        confirmed = weigh_ratios(peak.ratios, tolerance) is Evidence.CONFIRMED
        for other, (given, *_) in zip(self.claims, self.choices, strict=True):
            if given and is_same_peak(peak, given):
                if claim.compound.spectrum and other.compound.spectrum:
                    distinct = are_unlike(claim.compound, other.compound)
                else:
                    distinct = ions.isdisjoint(ions_of(other.compound))
                if not (confirmed and distinct):
                    return True
        return False


def _out_of_window(claim: Claim, peak: Candidate) -> str:
    return f"the peak at {peak.rt_s:.1f} s is too far from the expected {claim.rt_s:.1f} s"


def _wrong_ratios(claim: Claim, peak: Candidate) -> str:
    if peak.share and peak.share.is_stranger:
        match = peak.share.match
        return f"the spectrum at {peak.rt_s:.1f} s matches the method's at only {match:.2f}"
    ratios = ", ".join(
        f"m/z {ratio.mz:g} is {f'{ratio.value:.2f}' if ratio.shows else 'not seen'}"
        + (f" (expected {ratio.expected:.2f})" if ratio.expected else "")
        for ratio in peak.ratios
    )
    quantifier = f"m/z {claim.compound.quantifier_mz:g}"
    return f"the ions at {peak.rt_s:.1f} s do not fit: relative to {quantifier}, {ratios}"


def _cover(channel: Channel, point: int) -> str | None:
    """Say if another peak could hide the compound: one that lifts all its ions where it is due."""
    peaks, trace = channel.quantifier.peaks, channel.quantifier.chromatogram
    level, noise = trace.counts[point] - trace.baseline[point], channel.quantifier.noise[point]
    if level < WEAK_SIGNAL_TO_NOISE * noise:
        return None
    covering = peaks[(peaks["start"] <= point) & (point <= peaks["end"])]
    height = covering["height"].max() if len(covering) else math.inf
    if level < min(_FLANK_SHARE * height, 100 * noise):
        return None
    for counts in channel.qualifiers.values():
        rise = counts[point] - counts[max(point - _FLANK_POINTS, 0) : point + _FLANK_POINTS].min()
        if rise < max(_FLANK_SHARE * level, WEAK_SIGNAL_TO_NOISE * noise):
            return None
    return "it could be hidden under another peak"
