"""Aligning reference runs, and finding the peaks that recur in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.alignment import Matches, find_drift
from flavorwatch.chromatography.drift import USUAL_SHARE, search_range_s
from flavorwatch.chromatography.similarity import similarity
from flavorwatch.propose.references import Reference

_LANDMARK_SIMILARITY = 0.8
_SAME_SIMILARITY = 0.7
_VARIANT_SIMILARITY = 0.6
_PIVOT_PEAKS = 15


@dataclass(frozen=True)
class AlignedRun:
    """A reference, and how much later than the typical run it is at each of some times."""

    reference: Reference
    knots_s: Floats
    shifts_s: Floats

    def aligned(self, times_s: Floats) -> Floats:
        """Return the run's own times as the typical run's."""
        return times_s - np.interp(times_s, np.sort(self.knots_s + self.shifts_s), self.shifts_s)


@dataclass(frozen=True)
class RecurringPeak:
    """A peak's typical shape and spectrum. `rows` has its row in each run that shows it."""

    rt_s: float
    width_s: float
    height: float
    spectrum: Floats
    rows: dict[int, int]

    def is_variant_of(self, other: "RecurringPeak") -> bool:
        """Say whether this is a commoner peak, as some runs show it under an impurity."""
        rarer = (len(self.rows), self.height) < (len(other.rows), other.height)
        close = abs(self.rt_s - other.rt_s) < min(self.width_s, other.width_s) / 2
        spectra = self.spectrum[None], other.spectrum[None]
        return rarer and close and similarity(*spectra).item() >= _VARIANT_SIMILARITY


def align(references: Sequence[Reference], note: Callable[[str], None]) -> list[AlignedRun]:
    """Align the runs to their median, leaving out those that share no peaks with the rest."""
    pivot = max(references, key=lambda candidate: _agreement(candidate, references))
    knots_s = pivot.peaks["rt_s"].copy()
    kept, shifts_s = [], []
    for reference in references:
        drift = find_drift(_matches(pivot, reference))
        if drift.owners.size or reference is pivot:
            kept.append(reference)
            # Whole spectra vouch for these landmarks, so even a small shift is taken out.
            drift = replace(drift, corrects=bool(drift.owners.size))
            shifts_s.append(drift.predict(np.full(knots_s.size, -1), knots_s)[0])
        else:
            note(f"{reference.name} was left out: its peaks do not line up with {pivot.name}.")
    typical_s = np.median(shifts_s, axis=0)
    return [
        AlignedRun(reference, knots_s + typical_s, own_s - typical_s)
        for reference, own_s in zip(kept, shifts_s, strict=True)
    ]


def recurring_peaks(runs: Sequence[AlignedRun]) -> list[RecurringPeak]:
    """Group the runs' peaks by time and spectrum, each group around the tallest peak left."""
    owners = np.repeat(np.arange(len(runs)), [len(run.reference.peaks) for run in runs])
    peaks = np.concatenate([run.reference.peaks for run in runs])
    spectra = np.concatenate([run.reference.spectra for run in runs])
    times_s = np.concatenate([run.aligned(run.reference.peaks["rt_s"]) for run in runs])
    free = np.ones(len(peaks), bool)
    groups = []
    for seed in np.argsort(-peaks["height"], kind="stable"):
        if not free[seed]:
            continue
        reach_s = max(peaks["width_s"][seed], USUAL_SHARE * times_s[seed])
        near = np.flatnonzero(free & (abs(times_s - times_s[seed]) <= 1.5 * reach_s))
        # Squaring leans on the main ions, since the minor ones come and go with the neighbours.
        near = near[similarity(spectra[[seed]] ** 2, spectra[near] ** 2)[0] >= _SAME_SIMILARITY]
        # The tallest peak may be overloaded and late, so the group centres on its fellows.
        fellows = _nearest_of_each_run(near, abs(times_s[near] - times_s[seed]), owners)
        distances_s = abs(times_s[near] - np.median(times_s[fellows]))
        close = distances_s <= max(reach_s, distances_s[near == seed][0])
        members = _nearest_of_each_run(near[close], distances_s[close], owners)
        free[members] = False
        shares = spectra[members] / spectra[members].sum(axis=1, keepdims=True)
        groups.append(
            RecurringPeak(
                rt_s=float(np.median(times_s[members])),
                width_s=float(np.median(peaks["width_s"][members])),
                height=float(np.median(peaks["height"][members])),
                spectrum=np.median(shares, axis=0),
                rows={int(owners[i]): int(i - owners.searchsorted(owners[i])) for i in members},
            )
        )
    return sorted(groups, key=lambda group: group.rt_s)


def _nearest_of_each_run(peaks: Ints, distances_s: Floats, owners: Ints) -> Ints:
    ranked = peaks[np.argsort(distances_s, kind="stable")]
    return ranked[np.unique(owners[ranked], return_index=True)[1]]


def _lookalikes(times_s: Floats, spectra: Floats, reference: Reference) -> Floats:
    """Return the similarity to each of a run's peaks, or 0 if it is too unlike or too far off."""
    alike = similarity(spectra, reference.spectra)
    ranges_s = np.array([search_range_s(time_s) for time_s in times_s])
    near = abs(times_s[:, None] - reference.peaks["rt_s"]) <= ranges_s[:, None]
    return np.where(near & (alike >= _LANDMARK_SIMILARITY), alike, 0.0)


def _agreement(pivot: Reference, references: Sequence[Reference]) -> float:
    """Say how well a run's main peaks are matched in the runs, counting every run alike."""
    main = np.argsort(-pivot.peaks["height"])[:_PIVOT_PEAKS]
    times_s, spectra = pivot.peaks["rt_s"][main], pivot.spectra[main]
    matched = [_lookalikes(times_s, spectra, other).max(axis=1).sum() for other in references]
    return float(np.log1p(matched).sum())


def _matches(pivot: Reference, reference: Reference) -> Matches:
    times_s, peaks = pivot.peaks["rt_s"], reference.peaks
    alike = _lookalikes(times_s, pivot.spectra, reference)
    owners, rows = np.nonzero(alike)
    rivals = (alike[owners] >= alike[owners, rows, None] - 0.05).sum(axis=1)
    spans_s = np.array([2 * search_range_s(time_s) for time_s in times_s[owners]])
    # A whole spectrum seldom matches by chance.
    chance = 0.1 * rivals / spans_s
    return Matches(
        owners.copy(), times_s[owners], peaks["rt_s"][rows], peaks["width_s"][rows], chance
    )
