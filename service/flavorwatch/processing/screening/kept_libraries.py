"""The lab's libraries. The ledger keeps copies, so that every command finds the same names."""

import hashlib
import logging
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from flavorwatch.chromatography.masses import nominal_mass
from flavorwatch.errors import UserError
from flavorwatch.files import replacing
from flavorwatch.ledger.components import Component
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import ComponentsRecord, LibraryRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.libraries.entry import MASSES, Entry, Phase
from flavorwatch.libraries.msp import msp_text, read_library
from flavorwatch.libraries.search import LEAST_MATCH, Candidate, Library

log = logging.getLogger(__name__)


def keep_library(layout: Layout, entries: Sequence[Entry]) -> LibraryRecord:
    """Write a copy of a library into the ledger."""
    content = "".join(map(msp_text, entries)).encode()
    sha256 = hashlib.sha256(content).hexdigest()
    with replacing(layout.library(sha256), durable=True) as temporary:
        temporary.write_bytes(content)
    _loaded.cache_clear()
    return LibraryRecord(sha256, len(entries), sum(bool(each.indices) for each in entries))


def libraries_in(state: LedgerState) -> dict[str, LibraryRecord]:
    """Return the libraries that are in use, by name."""
    return {each.key: each.body for each in state.records(LibraryRecord) if each.body.sha256}


def library_of(layout: Layout, state: LedgerState) -> Library:
    """Return all the lab's libraries as one."""
    hashes = sorted({str(each.sha256) for each in libraries_in(state).values()})
    return _loaded(tuple(map(layout.library, hashes)))


def candidates_for(
    library: Library,
    components: Sequence[Component],
    run: ComponentsRecord,
    phase: Phase,
    *,
    most: int,
    least: float = LEAST_MATCH,
) -> list[list[Candidate]]:
    """Search for some components of a run. The few ions of a SIM run can name nothing."""
    if not (library.entries and run.mz_range):
        return [[] for _ in components]
    spectra, acquired = np.zeros((len(components), MASSES)), np.zeros(MASSES)
    for row, each in zip(spectra, components, strict=True):
        row[:] = np.bincount(each.mz, each.counts, MASSES)[:MASSES]
    acquired[nominal_mass(run.mz_range[0]) : nominal_mass(run.mz_range[1]) + 1] = 1
    indices = [each.retention_index for each in components]
    return library.search(spectra, acquired, indices, phase, most=most, least=least)


@lru_cache(maxsize=1)
def _loaded(files: tuple[Path, ...]) -> Library:
    entries = []
    for file in files:
        try:
            entries += read_library(file)
        except UserError:
            # Names are only suggestions, and are no reason to stop recording runs.
            log.warning("The kept library %s is lost. Add it again.", file)
    return Library(entries)
