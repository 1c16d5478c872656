"""Each trait regressed on its QTLs and its parent traits."""

from dataclasses import dataclass

import numpy as np

from flavorlab.algebra import NEGLIGIBLE, basis, residuals, standardise
from flavorlab.analyses.network.evidence import share_p_values
from flavorlab.analyses.network.traits import Locus, Traits
from flavorwatch.arrays import Floats, Ints


@dataclass(frozen=True)
class Slope:
    """The change in a trait for one unit of a parent, or for one allele at a QTL."""

    value: float
    standard_error: float
    p_value: float  # of all its terms, so with dominance for a QTL


@dataclass(frozen=True)
class Regression:
    """One trait's equation."""

    parents: dict[int, Slope]
    qtls: dict[str, Slope]
    r_squared: float


def regress(
    study: Traits, trait: int, parents: Ints, *, qtl_level: float | None = None
) -> Regression:
    """Fit a trait, without the QTLs whose p exceeds `qtl_level` once its parents are known."""
    loci = study.qtls.get(trait, ())
    while True:
        fit = _fit(study, trait, parents, loci)
        weakest = max(loci, key=lambda locus: fit.qtls[locus.name].p_value, default=None)
        if qtl_level is None or weakest is None or fit.qtls[weakest.name].p_value <= qtl_level:
            return fit
        loci = tuple(locus for locus in loci if locus is not weakest)


def _fit(study: Traits, trait: int, parents: Ints, loci: tuple[Locus, ...]) -> Regression:
    rows = study.measured([*parents, trait])
    if rows.sum() <= len(parents) + 2:
        rows = study.observed[:, trait]
    target = study.values[rows, trait]
    blocks = [study.values[:, [parent]] for parent in parents] + [locus.terms for locus in loci]
    design = np.hstack([np.empty((len(rows), 0)), *blocks])[rows]
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])

    def left_by(columns: Floats) -> tuple[float, int]:
        known = basis(columns)
        left = residuals(target, known)
        return float(left @ left), len(target) - 1 - study.lost_df - known.shape[1]

    error, df = left_by(design)
    slopes = []
    for owner in range(len(blocks)):
        column = int(np.argmax(owners == owner))
        own = residuals(standardise(design[:, column]), basis(np.delete(design, column, axis=1)))
        if own @ own < NEGLIGIBLE * len(own) or df < 1 or not np.ptp(target):
            # Another term, such as a marker with the same genotypes, could equally be the cause.
            slopes.append(Slope(np.nan, np.nan, 1.0))
            continue
        own *= design[:, column].std()
        without, df_without = left_by(design[:, owners != owner])
        p_value = share_p_values(1 - np.divide(error, without), df_without - df, df)
        value, variance = own @ target / (own @ own), error / df / (own @ own)
        slopes.append(Slope(float(value), float(np.sqrt(variance)), float(p_value)))
    return Regression(
        dict(zip(parents.tolist(), slopes, strict=False)),
        {locus.name: slope for locus, slope in zip(loci, slopes[len(parents) :], strict=True)},
        1 - error / float(target.var() * len(target)) if np.ptp(target) else 0.0,
    )
