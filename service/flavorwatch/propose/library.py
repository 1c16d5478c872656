"""Suggesting names from an MSP library, by spectrum and retention index."""

import re
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flavorwatch.arrays import Floats
from flavorwatch.chromatography.similarity import similarity
from flavorwatch.chromatography.traces import nominal_mass
from flavorwatch.errors import UserError
from flavorwatch.propose.references import MASSES
from flavorwatch.tables.names import cas_number, compound_key
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.text import decode, read_bytes

INDEX_COLUMNS = ("retention_index", "ri", "lri", "kovats", "kovats index")
NAME_COLUMNS = ("compound", "name", "compound name", "common name", "analyte")

_LIMIT_MB = 100
_ENTRIES_AT_ONCE = 2000
_RECORD_START = re.compile(r"^(?=(?:compound_)?name\s*:)", re.IGNORECASE | re.MULTILINE)
_PEAK_COUNT = re.compile(r"^num[ _]?peaks\s*:.*$", re.IGNORECASE | re.MULTILINE)
_NUMBER = r"\d+\.?\d*(?:[eE][+-]?\d+)?"
_ION = re.compile(rf"({_NUMBER})[ \t,:]+({_NUMBER})")
_INDEX_TOLERANCE = 30.0
_LEAST_MATCH = 0.7
# The match that a name needs, by whether a retention index bears it out.
_SURE_MATCH = {True: 0.85, False: 0.92}
_SHOWN = 3


@dataclass(frozen=True)
class Entry:
    """One spectrum of a library."""

    name: str
    cas: str | None
    retention_index: float | None
    ions: Mapping[int, float]


@dataclass(frozen=True)
class Hit:
    """An entry, its spectrum's similarity to a peak's, and whether their indices were compared."""

    entry: Entry
    match: float
    index_agrees: bool


def read_library(path: Path, indices: Mapping[str, float]) -> list[Entry]:
    """Read an MSP file. `indices`, by compound key, serve entries that give no retention index."""
    text = decode(read_bytes(path, _LIMIT_MB), str(path), "Save the library as UTF-8 MSP text.")
    entries = [_entry(record, indices) for record in _RECORD_START.split(text)[1:]]
    if not (usable := [entry for entry in entries if entry.name and entry.ions]):
        raise UserError(
            f"{path} holds no spectra. An MSP entry has 'Name:', 'Num Peaks:' and ions."
        )
    return usable


def read_indices(path: Path) -> dict[str, float]:
    """Read a table of names and retention indices, and take each compound's median."""
    table = read_table(path, keys=INDEX_COLUMNS)
    names = table.texts(table.find(*NAME_COLUMNS) or "compound")
    indices = table.numbers(table.find(*INDEX_COLUMNS) or "retention_index").tolist()
    reported = defaultdict(list)
    for name, index in zip(names, indices, strict=True):
        if index > 0:
            reported[compound_key(name)].append(index)
    return {key: statistics.median(values) for key, values in reported.items()}


def entries_of(keys: Set[str], library: Sequence[Entry]) -> list[Entry]:
    """Return the entries of the compound with any of these `compound_key`s."""
    return [e for e in library if keys & {compound_key(e.name), compound_key(e.cas or e.name)}]


def match_library(spectra: Floats, library: Sequence[Entry], acquired: Floats) -> Floats:
    """Return each spectrum's similarity to each entry, on the masses where `acquired` is 1."""
    matches = np.zeros((len(spectra), len(library)))
    for first in range(0, len(library), _ENTRIES_AT_ONCE):
        entries = library[first : first + _ENTRIES_AT_ONCE]
        known = np.zeros((len(entries), MASSES))
        for row, entry in zip(known, entries, strict=True):
            row[list(entry.ions)] = list(entry.ions.values())
        matches[:, first : first + len(entries)] = similarity(spectra, known * acquired)
    return matches


def best_hits(matches: Floats, library: Sequence[Entry], index: float | None) -> list[Hit]:
    """Return the best few compounds for one peak, without those whose index rules them out."""
    hits: dict[str, Hit] = {}
    for row in np.argsort(-matches, kind="stable"):
        entry = library[row]
        if matches[row] < _LEAST_MATCH or len(hits) == _SHOWN:
            break
        known = entry.retention_index
        if not (index and known and abs(index - known) > _INDEX_TOLERANCE):
            hit = Hit(entry, float(matches[row]), bool(index and known))
            hits.setdefault(compound_key(entry.name), hit)
    return list(hits.values())


def is_clear(hits: Sequence[Hit]) -> bool:
    """Say whether the best hit is good, and less than half as far from perfect as the next."""
    if not hits or hits[0].match < _SURE_MATCH[hits[0].index_agrees]:
        return False
    return len(hits) == 1 or 2 * (1 - hits[0].match) + 0.005 < 1 - hits[1].match


def _entry(record: str, indices: Mapping[str, float]) -> Entry:
    head, *body = _PEAK_COUNT.split(record, maxsplit=1)
    lines = (line.partition(":") for line in head.splitlines())
    fields = {re.sub(r"\W|_", "", key).lower(): value.strip() for key, _, value in lines}
    ions: defaultdict[int, float] = defaultdict(float)
    for mz, abundance in _ION.findall(re.sub(r'".*?"', "", "".join(body))):
        if float(mz) < MASSES - 1:
            ions[nominal_mass(float(mz))] += float(abundance)
    name = fields.get("name") or fields.get("compoundname", "")
    cas = cas_number((fields.get("cas") or fields.get("casno", "")).partition(";")[0])
    stated = re.search(_NUMBER, fields.get("ri") or fields.get("retentionindex", ""))
    listed = indices and (indices.get(compound_key(name)) or indices.get(compound_key(cas or "?")))
    index = (stated and float(stated[0])) or listed or None
    return Entry(name.lower() if name.isupper() else name, cas, index, ions)
