"""The consensus rules of Wang et al. (2015): which pairs of traits are directly associated."""

from dataclasses import dataclass

import numpy as np

from flavorlab.analyses.network.pc import pc_skeleton
from flavorlab.analyses.network.stability import stable_predictors
from flavorlab.analyses.network.stars import stars_graph
from flavorlab.analyses.network.traits import Tier, Traits
from flavorwatch.arrays import Mask


@dataclass(frozen=True)
class Votes:
    """Each method's symmetric graph. Stability selection votes only between tiers."""

    stars: Mask
    pc: Mask
    stability: Mask

    @property
    def consensus(self) -> Mask:
        """Both graphical models within a tier, and two methods of the three between tiers."""
        return np.asarray(np.sum([self.stars, self.pc, self.stability], axis=0) >= 2)

    def methods(self, one: int, other: int) -> tuple[str, ...]:
        """Name the methods that link a pair."""
        return tuple(name for name, graph in vars(self).items() if graph[one, other])


def collect_votes(
    study: Traits, rng: np.random.Generator, *, stars_threshold: float, pc_level: float
) -> Votes:
    """Run the graphical models on all traits for pairs between tiers, and on each tier alone."""
    stars = stars_graph(study.values, rng, threshold=stars_threshold)
    pc = pc_skeleton(study.values, level=pc_level, lost_df=study.lost_df)
    for tier in Tier:
        members = np.flatnonzero(study.tiers == tier)
        if 1 < len(members) < len(study.traits):
            values, block = study.values[:, members], np.ix_(members, members)
            stars[block] = stars_graph(values, rng, threshold=stars_threshold)
            pc[block] = pc_skeleton(values, level=pc_level, lost_df=study.lost_df)

    stable = np.zeros_like(pc)
    for trait in np.flatnonzero(study.tiers > study.tiers.min()):
        lower, rows = study.tiers < study.tiers[trait], study.observed[:, trait]
        values = study.values[rows]
        stable[lower, trait] = stable_predictors(values[:, lower], values[:, trait], rng)
    return Votes(stars, pc, stable | stable.T)
