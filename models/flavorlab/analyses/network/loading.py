"""From the user's tables to a study."""

from dataclasses import dataclass, replace

import numpy as np

from flavorlab.algebra import NEGLIGIBLE, basis, correlations, varies
from flavorlab.analyses.network import adjusting
from flavorlab.analyses.network.linking import Genotypes, id_key, listed_qtls
from flavorlab.analyses.network.roles import Columns, Roles, assign_roles
from flavorlab.analyses.network.traits import Locus, Tier, Traits
from flavorlab.validation.folds import group_means
from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.errors import UserError
from flavorwatch.tables.table import Table
from flavorwatch.wording import Notes, quoted

MIN_ROWS = 15
MAX_TRAITS = 500
# One component with this share of the variance of this many traits suggests a common cause.
COMMON_SHARE, COMMON_TRAITS = 0.5, 10


@dataclass(frozen=True)
class LoadedTraits:
    """A study, the markers to scan if no QTLs were listed, and what was done on the way."""

    study: Traits
    to_scan: tuple[Locus, ...]
    logged: frozenset[str]
    notes: tuple[str, ...]


def load_study(
    table: Table,
    named: Columns,
    genotypes: Table | None = None,
    qtls: Table | None = None,
    log: bool | None = None,
) -> LoadedTraits:
    """Take logs, correct for covariates, average each individual's rows and fill the gaps.

    `log` takes the logs of all metabolites or of none; by default, of the skewed ones.
    """
    notes = Notes()
    roles = assign_roles(table, named, genotypes.columns[0] if genotypes is not None else None)
    if not 2 <= len(roles.traits) <= MAX_TRAITS:
        raise UserError(
            f"{table.source} has {len(roles.traits)} numeric trait columns, and a network takes "
            f"from 2 to {MAX_TRAITS}. Keep the traits of interest, one a column."
        )
    notes.name("Not taken as traits", roles.unused, "To correct for one, add --covariate COL.")
    names = np.array(list(roles.traits), dtype=object)
    values = np.column_stack([table.numbers(name) for name in names])
    ids = np.array(table.texts(roles.individual) if roles.individual else [""] * len(table))
    typed = Genotypes(genotypes, roles.individual or "") if genotypes is not None else None
    rows = _usable_rows(table, values, ids, typed, notes)
    values, ids = values[rows], ids[rows]
    individuals = _individuals(ids, roles, bool(named.individual or typed), notes)
    terms = _covariates(table, roles, notes)[rows]
    covariates = basis(group_means(terms, individuals))
    if (count := individuals.max() + 1) - covariates.shape[1] < MIN_ROWS:
        spent = f", less {covariates.shape[1]} for covariates" if roles.covariates else ""
        raise UserError(
            f"{table.source} has {count} individuals{spent}, and a network needs {MIN_ROWS}. "
            "Measure more, or check --id and --covariate."
        )

    names, values = _varying(names, values, individuals, terms, notes)
    logged = _take_logs(names, values, roles, log, notes)
    values = group_means(adjusting.corrected(values, terms), individuals)
    observed, values = np.isfinite(values), adjusting.filled(values)
    notes.name("Gaps, filled in for the search but not for the tests", names[~observed.all(axis=0)])
    copies = np.tril(np.abs(correlations(values)) > 1 - NEGLIGIBLE, -1).any(axis=1)
    notes.name("Left out, as copies of earlier columns", names[copies])
    names, values, observed = names[~copies], values[:, ~copies], observed[:, ~copies]
    if len(names) < 2:
        raise UserError(f"{table.source} has fewer than two traits that vary. {' '.join(notes)}")

    tiers = np.array([roles.traits[name] for name in names], dtype=np.int64)
    notes.name("Sensory traits", names[tiers == Tier.SENSORY])
    notes.name("Brix, between the metabolites and the sensory traits", names[tiers == Tier.BRIX])
    _note_common_cause(values, notes)
    study = Traits(tuple(names), tiers, values, observed, lost_df=covariates.shape[1])
    firsts = np.unique(individuals, return_index=True)[1]
    loci = typed.loci(ids[firsts].tolist(), covariates, notes) if typed else ()
    if typed and qtls is not None:
        listed = listed_qtls(qtls, table, study.traits, typed.table, loci, notes)
        study, loci = replace(study, qtls=listed), ()
    return LoadedTraits(study, loci, logged, tuple(notes))


def _note_common_cause(values: Floats, notes: Notes) -> None:
    share = np.linalg.eigvalsh(correlations(values))[-1] / values.shape[1]
    if share > COMMON_SHARE and values.shape[1] >= COMMON_TRAITS:
        notes.append(
            f"The traits move together: one component holds {share:.0%} of their variance. If its "
            "cause is ripeness, batch or dilution, it makes false edges. Add it as a --covariate."
        )


def _usable_rows(
    table: Table, values: Floats, ids: np.ndarray, typed: Genotypes | None, notes: Notes
) -> Mask:
    rows = np.asarray(np.isfinite(values).any(axis=1))
    if not rows.any():
        raise UserError(f"{table.source} has no trait values. Give one individual a row.")
    if not rows.all():
        notes.append(f"Rows left out, as they have no trait values: {np.count_nonzero(~rows)}.")
    if not typed:
        return rows
    known = np.array([id_key(name) in typed.rows for name in ids])
    if not known[rows].all() and (rows & known).sum() < MIN_ROWS:
        raise UserError(
            f"Only {(rows & known).sum()} ids of {table.source} ({quoted(ids[~known].tolist())}) "
            f"are among those of {typed.table.source} ({quoted(typed.ids)}). "
            "Use the same ids in both, or name their column with --id."
        )
    notes.name("Left out, as they have no genotypes", ids[rows & ~known].tolist())
    measured = set(map(id_key, ids))
    notes.name("Genotyped but not measured", (i for i in typed.ids if id_key(i) not in measured))
    return np.asarray(rows & known)


def _individuals(ids: np.ndarray, roles: Roles, certain: bool, notes: Notes) -> Ints:
    """Number the individuals in order of appearance. A row without an id stands alone."""
    numbers: dict[str | int, int] = {}
    found = [numbers.setdefault(id_key(i) or row, len(numbers)) for row, i in enumerate(ids)]
    if len(numbers) < MIN_ROWS and not certain:
        return np.arange(len(ids))
    if len(numbers) < len(ids):
        notes.append(
            f"Rows that share their {roles.individual!r} were averaged: "
            f"{len(ids)} rows became {len(numbers)} individuals."
        )
    return np.array(found)


def _covariates(table: Table, roles: Roles, notes: Notes) -> Floats:
    factors = [name for name in roles.covariates if adjusting.is_factor(table, name)]
    notes.name("Corrected for the levels of", factors)
    notes.name("Corrected for a trend in", (c for c in roles.covariates if c not in factors))
    terms = [adjusting.covariate_terms(table, name) for name in roles.covariates]
    return np.hstack([np.empty((len(table), 0)), *terms])


def _varying(
    names: np.ndarray, values: Floats, individuals: Ints, terms: Floats, notes: Notes
) -> tuple[np.ndarray, Floats]:
    measured = np.isfinite(group_means(values, individuals)).sum(axis=0) >= MIN_ROWS
    notes.name(f"Left out, with fewer than {MIN_ROWS} values", names[~measured])
    names, values = names[measured], values[:, measured]
    left = np.nanvar(group_means(adjusting.corrected(values, terms), individuals), axis=0)
    kept = varies(values) & (left > NEGLIGIBLE * np.nanvar(values, axis=0))
    notes.name("Left out, as constant" + " given the covariates" * bool(terms.size), names[~kept])
    return names[kept], values[:, kept]


def _take_logs(
    names: np.ndarray, values: Floats, roles: Roles, log: bool | None, notes: Notes
) -> frozenset[str]:
    """Replace columns of `values` by their logs, and name them."""
    logged, negative = [], []
    for name, column in zip(names, values.T, strict=True):
        if log is not False and roles.traits[name] is Tier.METABOLITE:
            if (logs := adjusting.log_scale(column)) is None:
                negative.append(name)
            elif log or adjusting.needs_log(column, logs):
                column[:] = logs
                logged.append(name)
    if log:
        notes.name("Not logged, as they have negative values", negative)
    else:
        notes.name("Taken as log10, as they are skewed", logged, "--no-log keeps them as they are.")
    return frozenset(logged)
