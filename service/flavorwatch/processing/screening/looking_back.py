"""Every past lot that held a component or a library's compound."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from flavorwatch.chromatography.drift import drift_limit_s
from flavorwatch.chromatography.masses import nominal_mass
from flavorwatch.errors import UserError
from flavorwatch.ledger.components import Component
from flavorwatch.ledger.connection import open_views
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import ComponentsRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.libraries.entry import Entry, entries_of
from flavorwatch.libraries.search import INDEX_TOLERANCE
from flavorwatch.processing.screening.compositions import composition_of, pure
from flavorwatch.processing.screening.examining import phase_of
from flavorwatch.processing.screening.good_lots import product_of
from flavorwatch.processing.screening.kept_libraries import library_of
from flavorwatch.processing.screening.picking import component_at
from flavorwatch.screening.composition import Composition
from flavorwatch.screening.look_back import Sought, seek_in_composition
from flavorwatch.tables.names import compound_key
from flavorwatch.tables.text import suggestion

_STRONG_SHARE = 0.3


@dataclass(frozen=True)
class PastLot:
    """A run that held it. `size_percent` is against its internal standard, if it has one."""

    acquired_at: datetime
    sample_id: str
    product: str | None
    file_name: str
    run_id: str
    rt_s: float
    height: float
    area: float
    size_percent: float | None
    match: float


@dataclass(frozen=True)
class LookBack:
    """`lots` held it, oldest first, of the `searched` runs. The `unsearched` have no components."""

    lots: list[PastLot] = field(default_factory=list)
    searched: int = 0
    unsearched: list[str] = field(default_factory=list)


def for_component(
    layout: Layout, state: LedgerState, name: str, rt_s: float, mz: int | None
) -> LookBack:
    """Seek a run's component at about its time, in the lots of its method."""
    run, component = component_at(state, name, rt_s, mz)
    ions = dict(zip(component.mz, component.counts, strict=True))
    lots = state.runs.where("role = 'sample' AND counts AND method_name IS ?", run.method_name)
    source = _whole(state, run.run_id)
    return _look_back(layout, state, lots, [Entry(name, ions)], component.rt_s, source=source)


def for_compound(layout: Layout, state: LedgerState, name: str, rt_s: float | None) -> LookBack:
    """Seek a library's compound in all lots: at about a time if one is given, or else anywhere."""
    library = library_of(layout, state).entries
    if not library:
        raise UserError("The ledger has no library. Add one with `flavorwatch library add`.")
    if not (entries := entries_of({compound_key(name)}, library)):
        raise UserError(f"No library has {name!r}. {suggestion(name, (e.name for e in library))}")
    return _look_back(layout, state, state.runs.where("role = 'sample' AND counts"), entries, rt_s)


def _look_back(
    layout: Layout,
    state: LedgerState,
    lots: Sequence[RunSummary],
    entries: Sequence[Entry],
    rt_s: float | None,
    *,
    source: Composition | None = None,
) -> LookBack:
    rows = state.rows("SELECT run_id, low_mz, high_mz FROM resolved WHERE digest NOT NULL")
    ranges = {run_id: (low or 0.0, high or 2000.0) for run_id, low, high in rows}
    sought = {
        scanned: [
            (entry, each) for entry in entries if (each := _scanned(entry, scanned, rt_s, source))
        ]
        for scanned in set(ranges.values())
    }
    possible = _possible(layout, [each for own in sought.values() for _, each in own], rt_s)
    held = []
    for run in sorted((run for run in lots if run.run_id in possible), key=lambda run: run.place):
        sightings = []
        for entry, spectrum in sought[ranges[run.run_id]] if run.run_id in ranges else ():
            index = entry.index_on(phase_of(state, run))
            own = [each for each in possible[run.run_id] if _is_near(each.retention_index, index)]
            few = Composition(tuple(map(pure, own)), (0.0, math.inf), ranges[run.run_id], 0.0)
            if seen := seek_in_composition(spectrum, few, partial(_whole, state, run.run_id)):
                host = min(own, key=lambda c: (abs(c.rt_s - seen.rt_s), abs(c.area - seen.area)))
                size = host.size_percent and host.size_percent * seen.area / host.area
                lot = run.at, run.sample_id, product_of(run), run.source.file_name, run.run_id
                sightings.append(PastLot(*lot, seen.rt_s, seen.height, seen.area, size, seen.match))
        held += sorted(sightings, key=lambda each: each.match)[-1:]
    unsearched = sorted(run.source.file_name for run in lots if run.run_id not in ranges)
    return LookBack(held, len(lots) - len(unsearched), unsearched)


def _scanned(
    entry: Entry, scanned: tuple[float, float], rt_s: float | None, source: Composition | None
) -> Sought | None:
    low, high = map(nominal_mass, scanned)
    mz = sorted(mass for mass in entry.ions if low <= mass <= high)
    return Sought(mz, [entry.ions[mass] for mass in mz], rt_s, source) if mz else None


def _whole(state: LedgerState, run_id: str) -> Composition:
    return composition_of(state.get(ComponentsRecord, run_id))


def _is_near(index: float | None, known: float | None) -> bool:
    return not (index and known) or abs(index - known) <= INDEX_TOLERANCE


def _possible(
    layout: Layout, spectra: Sequence[Sought], rt_s: float | None
) -> dict[str, list[Component]]:
    """Return each run's components that are worth a closer look."""
    strong = {
        mass
        for each in spectra
        for mass, count in zip(each.mz, each.counts, strict=True)
        if count >= _STRONG_SHARE * max(each.counts)
    }
    middle_s, reach_s = (0.0, math.inf) if rt_s is None else (rt_s, drift_limit_s(rt_s))
    values = {"strong": [0, *strong], "first_s": middle_s - reach_s, "last_s": middle_s + reach_s}
    possible = defaultdict(list)
    with open_views(layout) as views:
        rows = views.execute(
            Path(__file__).with_suffix(".sql").read_text("utf-8"), values
        ).fetchall()
    for run_id, time_s, height, area, width_s, noise, mz, counts, index, size in rows:
        peak = time_s, height, area, width_s, noise, tuple(mz), tuple(counts)
        possible[run_id].append(Component(*peak, None, index, size))
    return possible
