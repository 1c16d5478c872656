"""Adding spectra and peak widths to a method file that a person wrote."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit

from flavorwatch.analysis.identify import identify
from flavorwatch.chromatography.survey import Survey
from flavorwatch.chromatography.traces import nominal_mass
from flavorwatch.libraries.entry import Entry, entries_of
from flavorwatch.method.definition import Compound
from flavorwatch.method.loading import load_method, parse_method
from flavorwatch.method.results import Alkane
from flavorwatch.propose.learning import learnt_keys, shares_found, spectrum_key, without_widths
from flavorwatch.propose.references import MASSES
from flavorwatch.tables.settings import MAX_FILE_MB
from flavorwatch.tables.text import decode, read_bytes

_WIDTH_KEYS = ("width_s", "foot_width_s", "width_tolerance_percent", "overload_height")


def taught_method(
    path: Path,
    surveys: Sequence[Survey],
    library: Sequence[Entry],
    ladder: Sequence[Alkane],
    warn: Callable[[str], None],
) -> tuple[str, int]:
    """Return a method file with its comments and what was learnt, and of how many compounds.

    What the runs show replaces what the method said. A library only fills in a missing spectrum.
    """
    method = load_method(path)
    blind, document = without_widths(method), editable(path)
    results = [identify(survey, blind, ladder) for survey in surveys]
    tables: Any = document["compound"]
    count = 0
    for number, (compound, table) in enumerate(zip(method.compounds, tables, strict=True)):
        keys = learnt_keys(shares_found(results, number))
        for key in _WIDTH_KEYS if keys else ():
            table.pop(key, None)
        # With widths, a spectrum is taken for the instrument's own, which a library's is not.
        keys = keys or ({} if compound.spectrum else _from_library(compound, library))
        if not keys:
            warn(f"Nothing was learnt of {compound.name}: it has no clear peak or library entry.")
        table.update(keys)
        count += bool(keys)
    taught = tomlkit.dumps(document)
    parse_method(taught, "The method with what was learnt")
    return taught, count


def editable(path: Path) -> tomlkit.TOMLDocument:
    """Return a method file as a document that keeps its comments and layout."""
    text = decode(read_bytes(path, MAX_FILE_MB), str(path), "Save the file as UTF-8.")
    return tomlkit.parse("\n".join(text.replace("\xa0", " ").splitlines()) + "\n")


def _from_library(compound: Compound, library: Sequence[Entry]) -> dict[str, Any]:
    for entry in entries_of(compound.keys, library):
        if not compound.quantifier_mz or nominal_mass(compound.quantifier_mz) in entry.ions:
            return spectrum_key(np.array([entry.ions.get(mass, 0.0) for mass in range(MASSES)]))
    return {}
