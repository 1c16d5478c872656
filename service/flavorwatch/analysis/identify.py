"""Finding a method's compounds in a run: candidates, then drift, then a joint assignment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.analysis.area_percent import with_area_percent
from flavorwatch.analysis.assignment import Claim, assign
from flavorwatch.analysis.candidates import Candidate
from flavorwatch.analysis.channels import Channels
from flavorwatch.analysis.landmarks import Sought, rounding_s, seek
from flavorwatch.analysis.parting import resolved
from flavorwatch.analysis.verdicts import Judge
from flavorwatch.chromatography.drift import Drift
from flavorwatch.chromatography.survey import Survey
from flavorwatch.chromatography.windows import Windows
from flavorwatch.method.definition import Compound, Method
from flavorwatch.method.results import Alkane, CompoundSignal, CompoundStatus
from flavorwatch.method.retention_index import retention_time


@dataclass(frozen=True)
class Identification:
    """A signal for each compound, in the method's order, and the times when they were due.

    `peaks` has the peak of each compound that was given one, by name.
    """

    signals: tuple[CompoundSignal, ...]
    due_s: tuple[float, ...]
    drift: Drift
    peaks: dict[str, Candidate]


def identify(survey: Survey, method: Method, ladder: Sequence[Alkane] = ()) -> Identification:
    """Find each compound of a method, or say why not."""
    channels = Channels(survey, method.compounds, method.mz_tolerance)
    signals: dict[str, CompoundSignal] = {}
    sought, unseen_s = [], []
    for compound in method.compounds:
        index = compound.retention_index
        rt_s = (index and retention_time(index, ladder)) or compound.rt_s
        if rt_s and (channel := channels.of(compound, rt_s)):
            sought.append(Sought(compound, rt_s, channel))
        else:
            unseen_s += [rt_s] if rt_s else []
            signals[compound.name] = _unsought(compound, rt_s, ladder)
    sought.sort(key=lambda entry: entry.rt_s)

    claims, drift = _claims(sought, survey, method)
    windows = Windows(survey)
    claims = [resolved(claim, windows) for claim in claims]
    choices = assign(claims, method.mz_tolerance)
    judge = Judge(survey, method, drift, claims, choices)
    signals |= {claim.compound.name: judge.verdict(claim) for claim in claims}
    peaks = {c.compound.name: own[0] for c, own in zip(claims, choices, strict=True) if own[0]}
    ordered = with_area_percent([signals[c.name] for c in method.compounds], peaks, survey.total)
    return Identification(ordered, (*(claim.rt_s for claim in claims), *unseen_s), drift, peaks)


def _claims(sought: Sequence[Sought], survey: Survey, method: Method) -> tuple[list[Claim], Drift]:
    candidates, drift = seek(sought, method, survey.threshold)
    times_s = np.array([entry.rt_s for entry in sought])
    shifts_s, slacks_s = drift.predict(np.arange(len(sought)), times_s)
    least_s = rounding_s(method)
    claims = [
        Claim(
            owner=owner,
            compound=entry.compound,
            channel=entry.channel,
            candidates=candidates[owner],
            rt_s=entry.rt_s + shifts_s.item(owner),
            tolerance_s=max(drift.tolerance_s(entry.rt_s), least_s),
            slack_s=slacks_s.item(owner),
            usual_width_s=survey.widths.wide_s,
        )
        for owner, entry in enumerate(sought)
    ]
    return claims, drift


def _unsought(compound: Compound, rt_s: float | None, ladder: Sequence[Alkane]) -> CompoundSignal:
    if rt_s:
        reason = f"m/z {compound.quantifier_mz:g} was not acquired at {rt_s:.1f} s"
    elif ladder:
        reason = (
            f"index {compound.retention_index:g} is outside the ladder, "
            f"C{ladder[0].carbons} to C{ladder[-1].carbons}"
        )
    else:
        reason = "the method gives a retention index, and no ladder is in force"
    return CompoundSignal(compound.name, CompoundStatus.NOT_MEASURED, reason)
