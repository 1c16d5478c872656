"""Everything behind a sample's results, and those results worked out again as a check."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from flavorwatch.chromatography.run import Run
from flavorwatch.errors import RefusedError, UserError
from flavorwatch.ledger.connection import open_views
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import RunRecord, ScansRecord, SignalRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.scans import read_scans
from flavorwatch.ledger.state import LedgerState
from flavorwatch.processing.arrival import path_on_disk
from flavorwatch.processing.assessment import reassess
from flavorwatch.processing.kept_bundles import KeptBundles
from flavorwatch.processing.lookup import one_run, runs_named
from flavorwatch.processing.measuring import KeptScans, measure
from flavorwatch.processing.references import References
from flavorwatch.readers.formats import content_hash, read_run
from flavorwatch.readers.packed import unpack
from flavorwatch.release.blanks import neighbouring_blanks
from flavorwatch.release.bracket import Bracket


@dataclass(frozen=True)
class Section:
    """A table with a title."""

    title: str
    header: list[str]
    rows: list[tuple[Any, ...]]


@dataclass(frozen=True)
class Explanation:
    """`replays` has a sentence on each run, and `agrees` whether all came out as recorded."""

    sections: list[Section]
    replays: list[str]
    agrees: bool


def explain(layout: Layout, state: LedgerState, name: str) -> Explanation:
    """Return the gates, runs, references and history of the sample or run with a name."""
    runs, views, sections = runs_named(state, name), open_views(layout), []
    nearby = [each.run_id for run in runs for each in _witnesses(state, run)]
    views.execute("SET VARIABLE run_ids = ?", [[run.run_id for run in runs]])
    views.execute("SET VARIABLE sample_ids = ?", [[run.sample_id for run in runs]])
    views.execute("SET VARIABLE witnesses = ?", [nearby])
    for part in Path(__file__).with_name("explain.sql").read_text("utf-8").split("\n-- ")[1:]:
        title, query = part.split("\n", 1)
        if rows := views.execute(query).fetchall():
            sections.append(Section(title, [column[0] for column in views.description], rows))
    replays = [_replay(layout, state, run) for run in runs if run.signal]
    return Explanation(sections, [said for _, said in replays], all(same for same, _ in replays))


def scans_of(layout: Layout, state: LedgerState, name: str) -> Run:
    """Return a run's scans, as the ledger keeps them or else from its file."""
    run = one_run(state, name)
    if packed := read_scans(layout, run.run_id, state.find(ScansRecord, run.run_id)):
        return unpack(packed)
    for source in _sources(layout, state, run):
        if isinstance(source, Path):
            return read_run(source)
    raise UserError(f"The ledger keeps no scans of {name!r}, and {run.source.path} is gone.")


def _sources(layout: Layout, state: LedgerState, run: RunSummary) -> Iterator[Path | KeptScans]:
    """Yield what a run can still be read from: its unchanged files, and then its kept scans."""
    for path in map(path_on_disk, state.runs.paths(run.run_id)):
        try:
            is_unchanged = content_hash(path) == run.source.sha256
        except OSError:
            continue
        if is_unchanged:
            yield path
    if packed := read_scans(layout, run.run_id, state.find(ScansRecord, run.run_id)):
        yield KeptScans(packed, run.at)


def _witnesses(state: LedgerState, run: RunSummary) -> list[RunSummary]:
    bracket = Bracket(state, run)
    calibrants = References(state).calibrants(run.method_name).in_force(run.place)
    return [*calibrants, *bracket.opening, *bracket.qcs, *neighbouring_blanks(state, run)]


def _replay(layout: Layout, state: LedgerState, run: RunSummary) -> tuple[bool, str]:
    references, recorded = References(state), state.get(RunRecord, run.run_id)
    signal, origin = state.get(SignalRecord, run.run_id), "its recorded peaks (the file is gone)"
    method = state.method(run.method) if run.method else None
    used = [each for each in references.ladders_for(method) if each.run_id == run.identified_by]
    for source in _sources(layout, state, run):
        try:
            signal = SignalRecord(measure(source, method, used, None, resolve=False).analysis)
        except (OSError, RefusedError):
            continue
        origin = "its raw file" if isinstance(source, Path) else "its kept scans (the file is gone)"
        break
    again = reassess(state, references, KeptBundles(layout.bundles), run, signal)
    differing = [
        name
        for name in ("findings", "compounds", "predictions")
        if not _agree(*([asdict(each) for each in getattr(r, name)] for r in (recorded, again)))
    ]
    outcome = f"its {' and '.join(differing)} DIFFER" if differing else "the results are the same"
    return not differing, f"Replayed {run.source.file_name} from {origin}: {outcome}."


def _agree(first: Any, second: Any) -> bool:
    """Compare nested values, letting pass the last digits, which vary with the processor."""
    if isinstance(first, dict) and isinstance(second, dict):
        return _agree(list(first.values()), list(second.values()))
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_agree, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-6, abs_tol=1e-9)
    return bool(first == second)
