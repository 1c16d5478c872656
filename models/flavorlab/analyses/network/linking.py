"""Matching the genotype table and the QTL list to the traits."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from flavorlab.algebra import residuals, varies
from flavorlab.analyses.network.genotypes import fill_dosages, locus, read_dosages
from flavorlab.analyses.network.traits import Locus
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.tables.numbers import is_missing
from flavorwatch.tables.table import Table
from flavorwatch.wording import Notes, quoted

MAX_MARKERS = 20_000
MIN_CALL_RATE = 0.5


def id_key(name: str) -> str:
    """Return what `G7` and `g7`, or `7` and a data frame's `7.0`, share; "" for no id."""
    key = re.sub(r"^(\d+)\.0$", r"\1", unicodedata.normalize("NFKC", name)).casefold()
    return "" if is_missing(name) else key


class Genotypes:
    """A genotype table, by individual. `rows` is by `id_key`."""

    def __init__(self, table: Table, individual: str, max_markers: int = MAX_MARKERS) -> None:
        key = table.find(individual) or table.columns[0]
        self.table = table
        self.markers = [column for column in table.columns if column != key]
        if not 0 < len(self.markers) <= max_markers:
            raise UserError(
                f"{table.source} has {len(self.markers)} markers. Give from 1 to {max_markers}, "
                "one a column, beside a column of ids."
            )
        self.dosages = read_dosages(table, self.markers)
        self.rows: dict[str, int] = {}
        for row, name in enumerate(table.texts(key)):
            if id_key(name) and np.isfinite(self.dosages[row]).any():
                if id_key(name) in self.rows:
                    raise table.error(row, f"{name!r} is there twice. Keep one row an id.", key)
                self.rows[id_key(name)] = row
        self.ids = [table.texts(key)[row] for row in self.rows.values()]

    def loci(self, ids: Sequence[str], covariates: Floats, notes: Notes) -> tuple[Locus, ...]:
        """Return the usable markers of these individuals, cleared of the basis `covariates`."""
        dosages = self.dosages[[self.rows[id_key(name)] for name in ids]]
        markers = np.array(self.markers, dtype=object)
        called = np.isfinite(dosages).mean(axis=0) >= MIN_CALL_RATE
        usable = called & varies(dosages)
        notes.name("Markers left out, as most genotypes are missing", markers[~called])
        notes.name("Markers left out, as they do not vary", markers[called & ~usable])
        markers, dosages = markers[usable], dosages[:, usable]
        if not len(markers):
            raise UserError(f"No marker in {self.table.source} varies. Leave out --genotypes.")
        if gaps := np.isnan(dosages).sum():
            notes.append(f"Missing genotypes, filled in from neighbouring markers: {gaps}.")
        raw = map(locus, markers, fill_dosages(dosages).T)
        return tuple(Locus(one.name, residuals(one.terms, covariates)) for one in raw)


def listed_qtls(
    qtls: Table,
    traits: Table,
    names: Sequence[str],
    genotypes: Table,
    loci: Sequence[Locus],
    notes: Notes,
) -> dict[int, tuple[Locus, ...]]:
    """Return the QTLs of each of the traits `names`, from a table of trait and marker."""
    by_name = {one.name: one for one in loci}
    pairs = list(zip(qtls.texts("trait"), qtls.texts("marker"), strict=True))
    pairs = [(trait, marker) for trait, marker in pairs if trait and marker]
    if not pairs:
        raise UserError(
            f"{qtls.source} has no row with both a trait and a marker. "
            "Fill them in, or leave out --qtls to scan for them."
        )
    strange_traits = [trait for trait, _ in pairs if not traits.find(trait)]
    strange_markers = [marker for _, marker in pairs if not genotypes.find(marker)]
    for strangers, table in (strange_traits, traits), (strange_markers, genotypes):
        if len(strangers) == len(pairs):
            raise UserError(
                f"{qtls.source} lists {quoted(strangers)}, but none is a column of "
                f"{table.source}. Use the same names in both."
            )
        notes.name(f"QTLs passed over, as {table.source} lacks these columns", strangers)

    found: dict[int, tuple[Locus, ...]] = {}
    for trait, marker in dict.fromkeys((traits.find(t), genotypes.find(m)) for t, m in pairs):
        if trait in names and marker in by_name:
            place = names.index(trait)
            found[place] = (*found.get(place, ()), by_name[marker])
    return found
