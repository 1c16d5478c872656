"""What a network is learnt from."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from flavorlab.algebra import normal_scores
from flavorwatch.arrays import Floats, Ints, Mask


class Tier(IntEnum):
    """A trait's place between chemistry and taste. No edge points to a lower tier."""

    METABOLITE = 0
    BRIX = 1
    SENSORY = 2


@dataclass(frozen=True)
class Locus:
    """A marker as regression terms: its allele dosage, and a dominance term in an F2."""

    name: str
    terms: Floats  # (rows, 1 or 2), dosage first


@dataclass(frozen=True)
class Traits:
    """Traits of independent individuals, transformed, corrected for covariates and filled in."""

    traits: tuple[str, ...]
    tiers: Ints
    values: Floats  # (rows, traits)
    observed: Mask  # False where a value was filled in
    qtls: dict[int, tuple[Locus, ...]] = field(default_factory=dict)
    lost_df: int = 0  # spent on covariates

    @cached_property
    def normal_scores(self) -> Floats:
        return normal_scores(self.values)

    def measured(self, traits: Iterable[int]) -> Mask:
        """Return the rows in which all of these traits were measured."""
        return np.asarray(self.observed[:, list(traits)].all(axis=1))

    def qtl_terms(self, trait: int) -> Floats:
        """Return the terms of all of a trait's QTLs, (rows, terms)."""
        none = np.empty((len(self.values), 0))
        return np.hstack([none, *(locus.terms for locus in self.qtls.get(trait, ()))])
