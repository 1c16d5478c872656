"""Tests of edges against the likelihood, given each trait's QTLs and other parents."""

import numpy as np
from scipy.special import betainc

from flavorlab.algebra import (
    basis,
    correlations,
    partial_shares,
    residuals,
    standardise,
)
from flavorlab.analyses.network.orientation import descendants
from flavorlab.analyses.network.traits import Traits
from flavorwatch.arrays import Floats, Ints, Mask


def share_p_values(share: Floats, terms: int, residual_df: int) -> Floats:
    """Return the F test's p for `terms` more terms that explain `share` of what was left."""
    if residual_df < 1:
        return np.ones_like(share)
    return np.asarray(betainc(residual_df / 2, terms / 2, np.clip(1 - share, 0, 1)))


def edge_p_value(study: Traits, parents: Ints, source: int, target: int) -> float:
    """Test `source` as a parent of `target`, on the rows where all concerned were measured.

    The larger p of the values and of their ranks counts, so a few outliers make no edge.
    """
    others = parents[parents != source]
    rows = study.measured([*others, source, target])
    if rows.sum() <= len(others) + 2:
        return 1.0
    return max(
        float(_p_values(study, values, rows, others, target, np.array([source]))[0])
        for values in (study.values, study.normal_scores)
    )


def without_weak_edges(study: Traits, arrows: Mask, false_share: float) -> Mask:
    """Drop each trait's weakest parent until all pass Benjamini and Hochberg's bound.

    The bound counts every pair of traits as tested, since the edges were picked from them all.
    """
    kept = arrows.copy()
    weakest = [_weakest_parent(study, kept, trait) for trait in range(len(kept))]
    while kept.any():
        trait = max(range(len(kept)), key=lambda t: weakest[t])
        p_value, parent = weakest[trait]
        if p_value <= false_share * kept.sum() / _pairs(study):
            break
        kept[parent, trait] = False
        weakest[trait] = _weakest_parent(study, kept, trait)
    return kept


def with_strong_edges(study: Traits, arrows: Mask, false_share: float) -> Mask:
    """Give each trait its best further parent, if that passes Bonferroni's stricter bound."""
    grown, below = arrows.copy(), descendants(arrows)
    offers = []
    for trait in range(len(arrows)):
        parents = np.flatnonzero(arrows[:, trait])
        sources = np.flatnonzero(
            ~below[trait] & ~arrows[:, trait] & (study.tiers <= study.tiers[trait])
        )
        if len(sources):
            rows = study.observed[:, trait]
            screen = _p_values(study, study.normal_scores, rows, parents, trait, sources)
            source = int(sources[screen.argmin()])
            offers.append((edge_p_value(study, parents, source, trait), source, trait))
    for p_value, source, trait in sorted(offers):
        if p_value <= false_share / (2 * _pairs(study)) and not below[trait, source]:
            grown[source, trait] = True
            below |= np.outer(below[:, source], below[trait])
    return grown


def misfit_pairs(study: Traits, arrows: Mask, false_share: float) -> Mask:
    """Return unlinked pairs, one a trait at most, whose residuals are still correlated.

    Such a pair can be a missing edge that wrong arrows hide, as it would close a cycle with them.
    """
    scores = study.normal_scores
    known = [
        basis(np.hstack([study.qtl_terms(t), scores[:, row]])) for t, row in enumerate(arrows.T)
    ]
    left = np.column_stack(list(map(residuals, scores.T, known)))
    shares = np.where(arrows | arrows.T, 0, correlations(left) ** 2 - np.eye(len(arrows)))
    df = len(left) - study.lost_df - max(columns.shape[1] for columns in known) - 2
    strongest = (shares == shares.max(axis=0)) & (
        share_p_values(shares, 1, df) <= false_share / _pairs(study)
    )
    return np.asarray(strongest & strongest.T)


def _pairs(study: Traits) -> int:
    return len(study.traits) * (len(study.traits) - 1) // 2


def _weakest_parent(study: Traits, arrows: Mask, trait: int) -> tuple[float, int]:
    parents = np.flatnonzero(arrows[:, trait])
    tests = [(edge_p_value(study, parents, parent, trait), parent) for parent in parents.tolist()]
    return max(tests, default=(-1.0, -1))


def _p_values(
    study: Traits, values: Floats, rows: Mask, parents: Ints, target: int, sources: Ints
) -> Floats:
    known = basis(np.hstack([study.qtl_terms(target), values[:, parents]])[rows])
    scaled = standardise(values[np.ix_(rows, np.append(sources, target))])
    shares = partial_shares(scaled[:, -1], scaled[:, :-1], known)
    return share_p_values(shares, 1, len(scaled) - known.shape[1] - study.lost_df - 2)
