"""Simulated F2 populations whose traits follow a known network, for tests and for checks."""

from dataclasses import dataclass

import numpy as np

from flavorlab.analyses.network.traits import Locus, Traits
from flavorwatch.arrays import Floats, Ints

CHROMOSOMES = 12
MARKERS_PER_CHROMOSOME = 10
RECOMBINATION = 0.1


@dataclass(frozen=True)
class SimulatedCross:
    """Traits and genotypes, with the truth behind them."""

    values: Floats
    genotypes: Ints  # (rows, markers): 1, 2 or 3
    qtls: Ints  # (traits, QTLs of each): marker numbers
    slopes: Floats  # [parent, child]

    def study(self, known_qtls: int | None = None) -> Traits:
        """Return the study that knows the first `known_qtls` of each trait's QTLs, or all."""
        count = len(self.slopes)
        dosages = self.genotypes.astype(float)
        qtls = {
            trait: tuple(Locus(f"m{m}", dosages[:, [m]]) for m in markers[:known_qtls])
            for trait, markers in enumerate(self.qtls)
        }
        names = tuple(f"t{trait}" for trait in range(count))
        tiers = np.zeros(count, dtype=np.int64)
        return Traits(names, tiers, self.values, np.isfinite(self.values), qtls)


def simulate_cross(
    rng: np.random.Generator, *, rows: int, traits: int, edges: int, qtls_per_trait: int = 2
) -> SimulatedCross:
    """Draw a random acyclic network with slopes of either sign, and a population from it."""
    chance = np.r_[0.5, np.full(MARKERS_PER_CHROMOSOME - 1, RECOMBINATION)]
    crossovers = rng.random((2, rows, CHROMOSOMES, MARKERS_PER_CHROMOSOME)) < chance
    genotypes = 1 + (crossovers.cumsum(axis=3) % 2).sum(axis=0).reshape(rows, -1)

    def effects(count: int) -> Floats:
        return np.asarray(rng.uniform(0.3, 0.8, count) * rng.choice([-1, 1], count))

    order = rng.permutation(traits)
    pairs = rng.permutation(np.column_stack(np.triu_indices(traits, 1)))[:edges]
    slopes = np.zeros((traits, traits))
    slopes[order[pairs[:, 0]], order[pairs[:, 1]]] = effects(edges)
    qtls = np.array([rng.permutation(genotypes.shape[1])[:qtls_per_trait] for _ in order])
    own = np.column_stack([genotypes[:, markers] @ effects(len(markers)) for markers in qtls])
    values = (own + rng.normal(size=own.shape)) @ np.linalg.inv(np.eye(traits) - slopes)
    return SimulatedCross(values, genotypes, qtls, slopes)
