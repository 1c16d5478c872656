"""MSP text, as NIST, AMDIS, MoNA, GOLM, MS-DIAL and matchms each write it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from flavorwatch.chromatography.masses import nominal_mass
from flavorwatch.errors import UserError
from flavorwatch.libraries.entry import MASSES, Entry, Phase
from flavorwatch.tables.names import cas_number
from flavorwatch.tables.text import read_bytes

_LIMIT_MB = 100
_NUMBER = r"\d+\.?\d*(?:[eE][+-]?\d+)?"
# Some fields, the count of ions, and then every line that does not open with a letter.
_ENTRY = re.compile(r"^[ \t]*num[ _]?peaks[ \t]*:.*((?:\n(?![ \t]*[a-z#]).*)*)", re.I | re.M)
_NAME = re.compile(r"^[ \t]*name[ \t]*:", re.I | re.M)
_ION = re.compile(rf"({_NUMBER})[ \t,:]+({_NUMBER})")
_QUOTED = re.compile(r'"(.*?)"')
_NIST_PHASES = {"StdNP": Phase.DB_1, "SemiStdNP": Phase.DB_5, "StdPolar": Phase.WAX}
_INDEX_FIELDS = ("ri", "retentionindex", "kovatsretentionindex", "kovatsindex", "kovats", "lri")
_CAS_FIELDS = ("cas", "casno", "casnumber", "casnbr", "metbcas")
# From methane to C60. Programs write -1 or 0 for none, and Fiehn's FAME scale is in milliseconds.
_LEAST_INDEX, _MOST_INDEX = 100, 6000


def read_library(path: Path) -> list[Entry]:
    """Read an MSP file. A character that is not UTF-8 spoils only the name that it is in."""
    text = read_bytes(path, _LIMIT_MB).decode("utf-8-sig", errors="replace")
    parts = _ENTRY.split("\n".join(text.splitlines()))
    entries = map(_entry, parts[::2], parts[1::2])
    if not (usable := [entry for entry in entries if entry.name and entry.ions]):
        raise UserError(
            f"{path} holds no spectra. Save it as UTF-8 MSP text, in which an entry has 'Name:', "
            "'Num Peaks:' and ions."
        )
    return usable


def msp_text(entry: Entry, comment: str = "") -> str:
    """Return an entry as NIST MS Search imports it, with a base peak of 999."""
    labels: dict[Phase | None, str] = {phase: label for label, phase in _NIST_PHASES.items()}
    indices = entry.indices.items()
    fields = {
        "Name": entry.name,
        "CAS#": entry.cas,
        "RI": " ".join(f"{index:g}" for phase, index in indices if not phase),
        "Retention_index": " ".join(
            f"{labels[phase]}={index:g}" for phase, index in indices if phase
        ),
        "Comments": comment,
    }
    scale = 999 / max(entry.ions.values())
    ions = [f"{mass} {n}" for mass, a in sorted(entry.ions.items()) if (n := round(a * scale))]
    lines = [f"{name}: {' '.join(text.split())}" for name, text in fields.items() if text]
    return "\n".join([*lines, f"Num Peaks: {len(ions)}", *ions, "\n"])


def _entry(head: str, body: str) -> Entry:
    if len(names := list(_NAME.finditer(head))) > 1:
        # An entry with no ions must not lend its name to the next.
        head = head[names[-1].start() :]
    fields: dict[str, str] = {}
    for name, value in _fields(head):
        fields.setdefault(re.sub(r"[\W_]", "", name).lower(), " ".join(value.split()))
    ions: defaultdict[int, float] = defaultdict(float)
    for mz, abundance in _ION.findall(_QUOTED.sub("", body)):
        if float(mz) < MASSES - 1 and 0 < float(abundance) < 1e30:
            ions[nominal_mass(float(mz))] += float(abundance)
    name = fields.get("mstn") or fields.get("name") or fields.get("compoundname", "")
    cas = next(filter(None, (_cas(fields[key]) for key in _CAS_FIELDS if key in fields)), None)
    return Entry(name.lower() if name.isupper() else name, dict(ions), cas, _indices(fields))


def _fields(head: str) -> Iterator[tuple[str, str]]:
    """Yield the fields, and then those that GOLM puts in synonyms and MoNA in comments."""
    fields = [line.partition(":")[::2] for line in head.splitlines()]
    yield from fields
    for name, value in fields:
        if name.lower() == "synon" and ":" in value:
            yield value.partition(":")[::2]
        elif name.lower() in ("comment", "comments"):
            yield from (quoted.partition("=")[::2] for quoted in _QUOTED.findall(value))
            yield from re.findall(r"\b(RI)[=:] ?([\d.]+)", value)


def _cas(text: str) -> str | None:
    """Return a CAS number. NIST adds its own number after it, and AMDIS leaves out the hyphens."""
    return cas_number(re.sub(r"^(\d+)(\d\d)(\d)$", r"\1-\2-\3", text.partition(";")[0].strip()))


def _indices(fields: Mapping[str, str]) -> dict[Phase | None, float]:
    found: list[tuple[Phase | None, str]] = []
    for text in (fields[key] for key in _INDEX_FIELDS if key in fields):
        by_phase = re.findall(rf"\b({'|'.join(_NIST_PHASES)})=([\d.]*\d)", text)
        found += [(_NIST_PHASES[label], index) for label, index in by_phase]
        # A comma before three digits groups thousands, and any other is a decimal mark.
        found.append((_column(fields), re.sub(r",(?=\d{3}\b)", "", text).replace(",", ".")))
    found += [
        (phase, fields.get(f"ri{label.lower()}", "")) for label, phase in _NIST_PHASES.items()
    ]
    numbers = ((phase, re.match(_NUMBER, text)) for phase, text in reversed(found))
    indices = ((phase, float(number[0])) for phase, number in numbers if number)
    return {phase: index for phase, index in indices if _LEAST_INDEX <= index <= _MOST_INDEX}


def _column(fields: Mapping[str, str]) -> Phase | None:
    """Return the phase of an entry's plain index, if it names a wax column.

    An index on one non-polar column is near enough to that on another to be of use.
    """
    column = " ".join(text for key, text in fields.items() if key.startswith("column"))
    return Phase.WAX if re.search("wax|ffap", column, re.IGNORECASE) else None
