"""A multi-trait marker scan with a permutation threshold (Churchill and Doerge 1994)."""

from dataclasses import dataclass

import numpy as np

from flavorlab.algebra import (
    basis,
    partial_shares,
    residuals,
    standardise,
    unit_length,
)
from flavorlab.analyses.network.evidence import share_p_values
from flavorlab.analyses.network.traits import Locus, Traits
from flavorwatch.arrays import Floats, Ints

PERMUTATIONS = 1000
GENOME_LEVEL = 0.05
# Wang et al. keep a QTL for a trait at this p.
QTL_LEVEL = 0.01
ROWS_PER_TERM = 4


@dataclass(frozen=True)
class Scan:
    """Each marker's -log10 p before any QTL is fitted, and the QTLs found."""

    markers: tuple[str, ...]
    profile: Floats
    threshold: float
    qtls: dict[int, tuple[Locus, ...]]


def scan_markers(study: Traits, loci: tuple[Locus, ...], rng: np.random.Generator) -> Scan:
    """Add the best marker, given those before, while it passes the genome-wide threshold.

    A marker is tested against all traits jointly (Wilks) and against each alone, since a joint
    test misses a QTL of one trait among many. The permutations allow for taking the best.
    """
    dosages = standardise(np.column_stack([locus.terms[:, 0] for locus in loci]))
    traits = standardise(study.normal_scores)
    rows = len(traits)
    limit = max((rows - study.lost_df) // ROWS_PER_TERM, 1)
    components = standardise(basis(traits)[:, :limit])

    def tested(chosen: list[int]) -> _Test:
        known = basis(dosages[:, chosen])
        return _Test(
            unit_length(residuals(dosages, known)),
            unit_length(residuals(traits, known)),
            basis(unit_length(residuals(components, known))),
            rows - 1 - study.lost_df - len(chosen),
        )

    first = tested([])
    maxima = [first.shuffled_best(rng.permutation(rows)) for _ in range(PERMUTATIONS)]
    threshold = float(np.quantile(maxima, 1 - GENOME_LEVEL))
    chosen: list[int] = []
    while len(chosen) < limit and (profile := tested(chosen).profile()).max() > threshold:
        chosen.append(int(profile.argmax()))

    qtls = {
        trait: tuple(loci[chosen[k]] for k in _own(column, dosages[:, chosen], study.lost_df))
        for trait, column in enumerate(traits.T)
    }
    return Scan(tuple(locus.name for locus in loci), first.profile(), threshold, qtls)


@dataclass(frozen=True)
class _Test:
    """Unit-length markers, traits and orthonormal components, all cleared of the QTLs so far."""

    markers: Floats
    traits: Floats
    components: Floats
    df: int

    def profile(self) -> Floats:
        return self._scores(*self._shares(self.markers))

    def shuffled_best(self, order: Ints) -> float:
        joint, single = self._shares(self.markers[order])
        return float(self._scores(joint.max(keepdims=True), single.max(keepdims=True))[0])

    def _shares(self, markers: Floats) -> tuple[Floats, Floats]:
        joint = ((markers.T @ self.components) ** 2).sum(axis=1)
        return joint, ((markers.T @ self.traits) ** 2).max(axis=1)

    def _scores(self, joint: Floats, single: Floats) -> Floats:
        count = self.components.shape[1]
        p_values = np.minimum(
            share_p_values(joint, count, self.df - count),
            share_p_values(single, 1, self.df - 1) * self.traits.shape[1],
        )
        return np.asarray(-np.log10(np.maximum(p_values, np.finfo(float).tiny)))


def _own(trait: Floats, dosages: Floats, lost_df: int) -> list[int]:
    """Pick a trait's own QTLs forward from those of all traits."""
    own: list[int] = []
    while len(own) < dosages.shape[1]:
        known = basis(dosages[:, own])
        shares = partial_shares(trait, dosages, known)
        p_values = share_p_values(shares, 1, len(trait) - 2 - lost_df - len(own))
        if p_values.min() > min(QTL_LEVEL, GENOME_LEVEL / len(p_values)):
            break
        own.append(int(p_values.argmin()))
    return own
