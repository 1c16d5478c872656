"""Which of a library's compounds a spectrum may be. The answer is candidates with their scores.

It is our own because matchms 1.0 needs 18 other packages, RDKit among them, and ms-entropy 1.5 has
no reverse match. Nor was that more accurate: of 313 MassBank spectra of fruit volatiles, each
searched among the 341 others from m/z 40, it put the right compound first for 243, and ours
for 249.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.libraries.entry import MASSES, Entry, Phase
from flavorwatch.tables.names import compound_key

INDEX_TOLERANCE = 30.0
LEAST_MATCH = 0.7
# As in AMDIS's net match, the reverse match counts for a quarter in the ranking.
_REVERSE_SHARE = 0.25
_SPECTRA_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class Candidate:
    """A library's compound beside a spectrum. Both matches run from 0 to 1.

    `reverse_match` ignores the spectrum's ions that the entry lacks, so it stays high where a
    neighbour has spoilt `match`. `index_difference` is the peak's retention index less the entry's.
    """

    name: str
    cas: str | None
    match: float
    reverse_match: float
    library_index: float | None = None
    index_difference: float | None = None

    @property
    def is_ruled_out(self) -> bool:
        """Whether it elutes too far from the peak."""
        return abs(self.index_difference or 0) > INDEX_TOLERANCE


class Library:
    """Entries, ready for searching. Ions are weighted as in `chromatography.similarity`."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self._weights = np.zeros((MASSES, len(entries)), np.float32)
        for column, entry in enumerate(entries):
            masses, abundances = np.array(list(entry.ions)), np.array(list(entry.ions.values()))
            self._weights[masses, column] = np.sqrt(masses * abundances / abundances.max())

    def matches(self, spectra: Floats, acquired: Floats) -> tuple[Floats, Floats]:
        """Return the forward and reverse match of each row of `spectra` with each entry.

        Columns are nominal masses. Only those count at which `acquired` is 1.
        """
        scanned = np.flatnonzero(acquired[:MASSES])
        low, high = (scanned[0], scanned[-1] + 1) if scanned.size else (0, 0)
        known = self._weights[low:high]
        norms = np.sqrt(np.einsum("ij,ij,i->j", known, known, acquired[low:high].astype("f4")))
        (seen,) = np.nonzero(spectra[:, :MASSES].any(axis=0) * acquired[:MASSES])
        own, known = (spectra[:, seen] * seen).astype(np.float32), self._weights[seen]
        product = np.sqrt(own) @ known / norms.clip(min=1e-15)
        whole, shared = own.sum(axis=1, keepdims=True), own @ np.sign(known)
        forward, reverse = (product / np.sqrt(each).clip(min=1e-15) for each in (whole, shared))
        return forward.clip(max=1), reverse.clip(max=1)

    def search(
        self,
        spectra: Floats,
        acquired: Floats,
        indices: Sequence[float | None],
        phase: Phase = Phase.DB_5,
        *,
        most: int = 5,
        least: float = LEAST_MATCH,
    ) -> list[list[Candidate]]:
        """Return the best compounds for each spectrum, whose retention index may be known.

        Those that their index rules out come last. They are kept, so that a wrong index shows.
        """
        found = []
        for first in range(0, len(spectra), _SPECTRA_AT_ONCE):
            rows = slice(first, first + _SPECTRA_AT_ONCE)
            scores = zip(*self.matches(spectra[rows], acquired), indices[rows], strict=True)
            found += [self._best(*each, phase, most, least) for each in scores]
        return found

    def _best(
        self,
        forward: Floats,
        reverse: Floats,
        index: float | None,
        phase: Phase,
        most: int,
        least: float,
    ) -> list[Candidate]:
        net = forward + _REVERSE_SHARE * (reverse - forward)
        (close,) = np.nonzero(net >= least)
        possible: dict[str, Candidate] = {}
        ruled_out: dict[str, Candidate] = {}
        for row in close[np.argsort(-net[close], kind="stable")].tolist():
            entry = self.entries[row]
            known = entry.index_on(phase)
            scores = round(float(forward[row]), 3), round(float(reverse[row]), 3)
            apart = round(index - known, 1) if index and known else None
            candidate = Candidate(entry.name, entry.cas, *scores, known, apart)
            among = ruled_out if candidate.is_ruled_out else possible
            among.setdefault(compound_key(entry.name), candidate)
            if len(possible) == most:
                break
        others = (each for key, each in ruled_out.items() if key not in possible)
        return [*possible.values(), *others][:most]
