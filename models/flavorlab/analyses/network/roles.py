"""What each column of a trait table is: as the user says, or else as its name suggests."""

from collections.abc import Sequence
from dataclasses import dataclass

from flavorlab.analyses.network.traits import Tier
from flavorlab.data.headers import is_brix, is_design_factor, is_id, is_rating
from flavorwatch.errors import UserError
from flavorwatch.tables.table import Table


@dataclass(frozen=True)
class Columns:
    """The columns that the user named."""

    individual: str | None = None
    sensory: Sequence[str] = ()
    brix: Sequence[str] = ()
    metabolites: Sequence[str] = ()
    covariates: Sequence[str] = ()
    ignore: Sequence[str] = ()


@dataclass(frozen=True)
class Roles:
    """The table's own headers, sorted by use."""

    individual: str | None
    traits: dict[str, Tier]
    covariates: tuple[str, ...]
    unused: tuple[str, ...]  # text, or a design factor that nobody asked to correct for


def assign_roles(table: Table, named: Columns, genotype_key: str | None = None) -> Roles:
    """Sort the columns. `genotype_key` is the first header of a genotype table."""
    tiers = {
        table.column(name): tier
        for tier, names in zip(Tier, (named.metabolites, named.brix, named.sensory), strict=True)
        for name in names
    }
    individual = table.column(named.individual) if named.individual else None
    uses = [named.metabolites, named.brix, named.sensory, named.covariates, named.ignore]
    taken = [column for names in uses for column in {table.column(name) for name in names}]
    if twice := [column for column in taken if taken.count(column) > 1 or column == individual]:
        raise UserError(f"Column {twice[0]!r} is given two roles. Name it in one option only.")

    rest = [column for column in table.columns if column not in taken]
    keys = [column for column in rest if is_id(table, column) and not is_design_factor(column)]
    if not individual and genotype_key:
        individual = table.find(genotype_key) or next(iter(keys), table.columns[0])
    elif not individual and keys:
        individual = max(keys, key=lambda column: len(set(table.texts(column))))
    rest = [column for column in rest if column != individual]
    for column in rest:
        if table.is_numeric(column) and column not in keys and not is_design_factor(column):
            tiers[column] = _likely_tier(column)
    return Roles(
        individual,
        {column: tiers[column] for column in table.columns if column in tiers},
        tuple(dict.fromkeys(map(table.column, named.covariates))),
        tuple(column for column in rest if column not in tiers),
    )


def _likely_tier(header: str) -> Tier:
    if is_brix(header):
        return Tier.BRIX
    return Tier.SENSORY if is_rating(header) else Tier.METABOLITE
