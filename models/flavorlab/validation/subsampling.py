"""Random three-way splits for double cross-validation, stratified and with groups kept whole."""

from dataclasses import dataclass

import numpy as np

from flavorwatch.arrays import Ints, Mask

INTERNAL_SHARE, EXTERNAL_SHARE = 0.1, 0.2


@dataclass(frozen=True)
class Split:
    """The rows to fit on, to choose by, and to assess on."""

    training: Mask
    internal: Mask
    external: Mask


def subsample(codes: Ints, groups: Ints, rng: np.random.Generator) -> Split:
    """Deal 70%, 10% and 20% of each class's groups, and at least one, to the three parts.

    Classes and groups are numbered from 0, with three groups to a class. If a group holds
    several classes, as a harvest day may, the groups are dealt without regard to class.
    """
    strata = np.zeros(groups.max() + 1, dtype=np.int64)
    strata[groups] = codes
    if (strata[groups] != codes).any():
        strata[:] = 0
    internal: list[int] = []
    external: list[int] = []
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        external.extend(members[: max(round(EXTERNAL_SHARE * len(members)), 1)])
        internal.extend(members[-max(round(INTERNAL_SHARE * len(members)), 1) :])
    is_internal, is_external = np.isin(groups, internal), np.isin(groups, external)
    return Split(~is_internal & ~is_external, is_internal, is_external)
