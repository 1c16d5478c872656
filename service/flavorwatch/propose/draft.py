"""A compound on its way into the method file, and how it gets its name."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.libraries.entry import Entry, Phase, entries_of
from flavorwatch.libraries.search import Candidate, Library
from flavorwatch.method.results import Alkane
from flavorwatch.method.retention_index import retention_index
from flavorwatch.propose.compound_list import Listed
from flavorwatch.propose.list_matching import match_list
from flavorwatch.propose.recurrence import RecurringPeak
from flavorwatch.tables.names import compound_key

_LEAST_LISTED_MATCH = 0.8
# The match that a name needs, by whether a retention index bears it out.
_SURE_MATCH = {True: 0.85, False: 0.92}
_SHOWN = 3


@dataclass
class Draft:
    """`fields` are the keys of a `[[compound]]` table, and `remarks` the comments above it.

    `peak` is None for a listed compound that the references do not show. Any other must show in
    `fewest_runs` of them to be kept.
    """

    peak: RecurringPeak | None
    fields: dict[str, Any]
    listed: Listed | None = None
    fewest_runs: int = 1
    remarks: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(self.fields["name"])


def draft_peak(peak: RecurringPeak, ladder: Sequence[Alkane]) -> Draft:
    """Return a peak that is named after its time."""
    return Draft(peak, {"name": f"peak at {peak.rt_s:.1f} s", **placement(peak.rt_s, ladder)})


def placement(rt_s: float, ladder: Sequence[Alkane]) -> dict[str, float]:
    """Return the keys that say when a compound elutes."""
    index = retention_index(rt_s, ladder)
    return {"rt_s": round(rt_s, 2)} | ({"retention_index": round(index, 1)} if index else {})


def take_listed_names(
    drafts: Sequence[Draft],
    listed: Sequence[Listed],
    library: Sequence[Entry],
    acquired: Floats,
    warn: Callable[[str], None],
) -> list[Draft]:
    """Name the peaks that are plainly a listed compound, and return drafts for the other rows."""
    peaks = [draft.peak for draft in drafts if draft.peak]
    placed = match_list(listed, peaks, warn)
    options = [
        nearby if row.rt_s else _by_spectrum(row, peaks, library, acquired)
        for row, nearby, _ in placed
    ]
    # A peak that is one row's only choice is not on offer to a row that has others.
    sole = {own[0] for own in options if len(own) == 1}
    options = [[p for p in own if p not in sole] or own for own in options]
    claims = Counter(own[0] for own in options if len(own) == 1)
    extra = []
    for (row, _, by_chance), own in zip(placed, options, strict=True):
        if len(own) == 1 and claims[own[0]] == 1 and not by_chance:
            drafts[own[0]].listed = row
            drafts[own[0]].fields |= {"name": row.name, **row.settings}
            drafts[own[0]].remarks += _beside(peaks[own[0]], peaks)
            continue
        times = " or ".join(f"{peaks[p].rt_s:.1f}" for p in own)
        if by_chance:
            trouble = f"may be absent, and fit the peak at {times} s only by chance"
        elif own:
            trouble = f"cannot be told apart at {times} s"
        else:
            trouble = "matches no peak of the references"
        if row.rt_s or row.retention_index:
            warn(f"{row.name} {trouble}, so it is written as listed. Check it with a standard.")
            extra.append(_as_listed(row))
        else:
            warn(f"{row.name} {trouble}, and is left out. Give its retention time, or --library.")
    return extra


def suggest_names(
    drafts: Sequence[Draft], library: Sequence[Entry], acquired: Floats, phase: Phase
) -> None:
    """Remark on each peak's best hits. A hit becomes the name if it is clear and fits one peak."""
    seen = [draft for draft in drafts if draft.peak]
    spectra = np.array([draft.peak.spectrum for draft in drafts if draft.peak])
    indices = [draft.fields.get("retention_index") for draft in seen]
    found = Library(library).search(spectra, acquired, indices, phase, most=_SHOWN)
    hits = [[hit for hit in own if not hit.is_ruled_out] for own in found]
    used = Counter(compound_key(draft.name) for draft in drafts)
    used.update(compound_key(own[0].name) for own in hits if _is_clear(own))
    for draft, own, shown in zip(seen, hits, found, strict=True):
        if shown:
            draft.remarks.append(f"Library matches: {', '.join(map(_in_words, shown))}.")
        if not draft.listed and _is_clear(own) and used[compound_key(own[0].name)] == 1:
            draft.fields["name"] = own[0].name
            draft.remarks.append("The name is a suggestion: confirm it with a standard.")


def _in_words(hit: Candidate) -> str:
    against = f", but its index is {hit.library_index:.0f}" if hit.is_ruled_out else ""
    return f"{hit.name} ({hit.match:.2f}{against})"


def _is_clear(hits: Sequence[Candidate]) -> bool:
    """Say whether the best hit is good, and less than half as far from perfect as any other."""
    if not hits or hits[0].match < _SURE_MATCH[hits[0].index_difference is not None]:
        return False
    return all(2 * (1 - hits[0].match) + 0.005 < 1 - other.match for other in hits[1:])


def _beside(peak: RecurringPeak, peaks: Sequence[RecurringPeak]) -> list[str]:
    """Remark on other substances at a listed compound's time, which the list may have meant."""
    return [
        f"Another peak, with base ion {other.spectrum.argmax()}, is at {other.rt_s:.1f} s."
        for other in peaks
        if other is not peak
        and abs(other.rt_s - peak.rt_s) < peak.width_s / 2
        and not other.is_variant_of(peak)
    ]


def _by_spectrum(
    row: Listed, peaks: Sequence[RecurringPeak], library: Sequence[Entry], acquired: Floats
) -> list[int]:
    """Return the peaks that best match the library's spectra of a compound that has no time."""
    keys = {compound_key(row.name), compound_key(row.settings.get("cas", row.name))}
    own = entries_of(keys, library)
    if not (own and peaks):
        return []
    spectra = np.array([peak.spectrum for peak in peaks])
    misfits = 1 - Library(own).matches(spectra, acquired)[0].max(axis=1)
    worst = min(1 - _LEAST_LISTED_MATCH, 2 * misfits.min() + 0.005)
    return [int(p) for p in np.argsort(misfits) if misfits[p] <= worst]


def _as_listed(row: Listed) -> Draft:
    fields = {
        "name": row.name,
        "rt_s": row.rt_s and round(row.rt_s, 2),
        "retention_index": row.retention_index,
        "quantifier_mz": next(iter(row.ions_mz), None),
        "qualifier_mz": list(row.ions_mz[1:]),
    }
    stated = {key: value for key, value in fields.items() if value}
    return Draft(
        None, stated | row.settings, row, remarks=["As listed, and not checked on a peak."]
    )
