"""Marker genotypes as allele dosages."""

import re
from collections.abc import Sequence

import numpy as np

from flavorlab.algebra import partial_shares, standardise
from flavorlab.analyses.network.traits import Locus
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.tables.numbers import is_missing
from flavorwatch.tables.table import Table
from flavorwatch.wording import quoted

_NO_CALL = re.compile(r"[-.?NU/|]*")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?(E[-+]?\d+)?")
_TWO_ALLELES = re.compile(r"[A-Z][/|:]?[A-Z]|[01][/|][01]")
_ONE_LETTER = {"A": "AA", "H": "AB", "B": "BB"}
# A gap is filled from the markers that best predict it, among this many on either side.
NEARBY_MARKERS = 10
FLANKING_MARKERS = 2
MIN_CLASS_ROWS = 5


def read_dosages(table: Table, markers: Sequence[str]) -> Floats:
    """Return (rows, markers), NaN where there is no call.

    Numbers stay as they are. Letters count the allele that is later in the alphabet.
    """
    dosages = np.column_stack([_dosage(table, marker) for marker in markers])
    codes = np.unique(dosages[np.isfinite(dosages)])
    ordinary = any(set(codes) <= usual for usual in ({-1, 0, 1}, {1, 2, 3}, {0, 1, 2, 3, 4}))
    if (codes % 1 == 0).all() and not ordinary:
        raise UserError(
            f"{table.source} has the genotype codes {quoted(f'{code:g}' for code in codes)}, "
            "which are not allele counts. Use 0, 1, 2 or 1, 2, 3, and leave unknown ones empty."
        )
    return dosages


def fill_dosages(dosages: Floats) -> Floats:
    """Replace each gap by the dosage that linked markers predict, or the mean if none do."""
    rough = np.where(np.isnan(dosages), np.nanmean(dosages, axis=0), dosages)
    result = rough.copy()
    for marker in np.flatnonzero(np.isnan(dosages).any(axis=0)).tolist():
        called = np.isfinite(dosages[:, marker])
        own = dosages[called, marker]
        start = max(marker - NEARBY_MARKERS, 0)
        nearby = np.delete(rough[:, start : marker + NEARBY_MARKERS + 1], marker - start, axis=1)
        nothing = np.empty((len(own), 0))
        shares = partial_shares(standardise(own), standardise(nearby[called]), nothing)
        flanks = np.column_stack(
            [np.ones(len(rough)), nearby[:, np.argsort(-shares)[:FLANKING_MARKERS]]]
        )
        expected = flanks[~called] @ np.linalg.lstsq(flanks[called], own)[0]
        result[~called, marker] = np.clip(expected, own.min(), own.max())
    return result


def locus(name: str, dosage: Floats) -> Locus:
    """Return a marker's terms, with dominance where all three diploid genotypes are common."""
    classes, sizes = np.unique(np.round(dosage), return_counts=True)
    if len(classes) == 3 and sizes.min() >= MIN_CLASS_ROWS:
        return Locus(name, np.column_stack([dosage, 1 - np.abs(dosage - classes[1])]))
    return Locus(name, dosage[:, None])


def _dosage(table: Table, marker: str) -> Floats:
    cells = [text.upper() for text in table.texts(marker)]
    calls = [c for c in dict.fromkeys(cells) if not is_missing(c) and not _NO_CALL.fullmatch(c)]
    numbers = {call: float(call.replace(",", ".")) for call in calls if _NUMBER.fullmatch(call)}
    if not numbers:
        spelt = {call: _ONE_LETTER.get(call, call) for call in calls}
        pairs = {call: p[0] + p[-1] for call, p in spelt.items() if _TWO_ALLELES.fullmatch(p)}
        alleles = sorted(set("".join(pairs.values())))
        if len(alleles) > 2:
            raise UserError(
                f"{table.source}: marker {marker!r} has the alleles {quoted(alleles)}. "
                "Recode it to two alleles, or remove it."
            )
        numbers = {call: float(pair.count(alleles[-1])) for call, pair in pairs.items()}
    if unknown := [call for call in calls if call not in numbers]:
        advice = (
            "Write 0, 1, 2; 1, 2, 3; A, H, B; or two alleles, and leave unknown ones empty. "
            "Remove a column that is no marker."
        )
        raise table.error(
            cells.index(unknown[0]), f"{unknown[0]!r} is no genotype. {advice}", marker
        )
    return np.array([numbers.get(cell, np.nan) for cell in cells])
