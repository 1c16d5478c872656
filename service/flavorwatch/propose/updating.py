"""Moving a method file's times, ratios and spectra to those of one run."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tomlkit

from flavorwatch.analysis.candidates import Candidate
from flavorwatch.chromatography.similarity import similarity
from flavorwatch.errors import UserError
from flavorwatch.method.definition import Compound
from flavorwatch.method.loading import load_method, parse_method
from flavorwatch.method.results import Alkane
from flavorwatch.method.retention_index import retention_time
from flavorwatch.propose.draft import placement
from flavorwatch.propose.learning import learnt_keys, with_compounds
from flavorwatch.propose.references import Reference
from flavorwatch.propose.relocating import relocate
from flavorwatch.propose.teaching import editable

# One run does not show how far widths vary, or where a peak overloads.
_MOVED_KEYS = "spectrum", "width_s", "foot_width_s"


class Move(NamedTuple):
    """What became of one compound. With a `doubt`, its new time is only that of its neighbours."""

    compound: str
    old_s: float
    new_s: float
    changes: list[str]
    doubt: str | None


def updated_method(
    path: Path, reference: Reference, ladder: Sequence[Alkane]
) -> tuple[str, list[Move]]:
    """Return a method file with its comments and a run's values, and what was moved.

    A compound gets no key that it did not have.
    """
    method, document = load_method(path), editable(path)
    timed = [_by_time(compound, ladder) for compound in method.compounds]
    found = relocate(with_compounds(method, timed), reference)
    tables: Any = document["compound"]
    moves = []
    for compound, was, new, table in zip(method.compounds, timed, found, tables, strict=True):
        keys = placement(new.rt_s, ladder) | (_of_peak(compound, new.peak) if new.peak else {})
        keys = {key: value for key, value in keys.items() if key in table}
        table.update(keys)
        old_s = compound.rt_s or was.rt_s or 0
        moves.append(Move(compound.name, old_s, new.rt_s, _in_words(compound, keys), new.doubt))
    end_s = math.floor(reference.survey.run.scans.times_s[-1])
    if method.run_length_s and max(each.rt_s for each in found) > method.run_length_s:
        document["run_length_s"] = end_s
    text = tomlkit.dumps(document)
    parse_method(text, "The updated method")
    return text, moves


def _by_time(compound: Compound, ladder: Sequence[Alkane]) -> Compound:
    index = compound.retention_index
    if not (rt_s := (index and retention_time(index, ladder)) or compound.rt_s):
        raise UserError(
            f"{compound.name} has only a retention index. Give --ladder, with an alkane run that "
            "spans it on the new column."
        )
    return compound.model_copy(update={"rt_s": rt_s, "retention_index": None})


def _of_peak(compound: Compound, peak: Candidate) -> dict[str, Any]:
    learnt = learnt_keys([peak.share]) if peak.share else {}
    shown = {ratio.mz: float(f"{ratio.value:.3g}") for ratio in peak.ratios if ratio.shows}
    old = zip(compound.qualifier_mz, compound.qualifier_ratios, strict=False)
    ratios = {"qualifier_ratios": [shown.get(mz, ratio) for mz, ratio in old]}
    return ratios | {key: learnt[key] for key in _MOVED_KEYS if key in learnt}


def _in_words(compound: Compound, keys: dict[str, Any]) -> list[str]:
    changes = [
        f"m/z {mz:g} from {old:g} to {new:g}"
        for mz, old, new in zip(
            compound.qualifier_mz,
            compound.qualifier_ratios,
            keys.get("qualifier_ratios", ()),
            strict=False,
        )
        if old != new
    ]
    for key, word in ("retention_index", "index"), ("width_s", "width"):
        if key in keys and keys[key] != getattr(compound, key):
            changes.append(f"{word} from {getattr(compound, key):g} to {keys[key]:g}")
    if "spectrum" in keys:
        spectra = dict(compound.spectrum), dict(keys["spectrum"])
        masses = range(max(spectra[0] | spectra[1]) + 1)
        old, new = (np.array([[each.get(mass, 0.0) for mass in masses]]) for each in spectra)
        changes.append(f"spectrum (match {similarity(old, new).item():.2f})")
    return changes
