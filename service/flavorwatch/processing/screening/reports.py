"""What a chemist asks of a lot: its components, their names, and how it differs from good lots."""

from dataclasses import dataclass

from flavorwatch.errors import UserError
from flavorwatch.ledger.components import Component, Deviation
from flavorwatch.ledger.layout import Layout
from flavorwatch.ledger.records import ComponentsRecord, ScreenRecord
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.screens import gold_standards
from flavorwatch.ledger.state import LedgerState
from flavorwatch.libraries.entry import Entry
from flavorwatch.libraries.msp import msp_text
from flavorwatch.libraries.search import Candidate
from flavorwatch.processing.screening.against_references import ScreenedRun, learnt, learnt_from
from flavorwatch.processing.screening.examining import phase_of
from flavorwatch.processing.screening.good_lots import choose
from flavorwatch.processing.screening.kept_libraries import candidates_for, library_of
from flavorwatch.processing.screening.picking import component_at, resolved_runs
from flavorwatch.screening.comparison import compare
from flavorwatch.wording import sentence

# A person may make something of a poorer match than the ledger would record.
_LEAST_SHOWN, _MOST_SHOWN = 0.5, 5


@dataclass(frozen=True)
class ComponentReport:
    """A run's component, with the libraries' candidates for it, best first."""

    run_id: str
    file_name: str
    sample_id: str
    component: Component
    candidates: list[Candidate]
    simulated: bool = False

    def msp(self) -> str:
        """Return its pure spectrum as MSP text, which NIST MS Search imports."""
        each = self.component
        entry = Entry(
            f"{self.sample_id} at {each.rt_s:.1f} s{' (simulated)' * self.simulated}",
            dict(zip(each.mz, each.counts, strict=True)),
            indices={None: each.retention_index} if each.retention_index else {},
        )
        return msp_text(entry, f"Deconvolved by flavorwatch from {self.file_name}")


@dataclass(frozen=True)
class LotComparison:
    """One run beside the gold standard.

    `similarity` runs from 0 to 1, and `similarity_range` spans that of the references themselves.
    `differences` are in order of time, and `spectra` has the component of each. Sizes are in
    percent of `internal_standard`, or with none of the whole signal.
    """

    run_id: str
    file_name: str
    sample_id: str
    references: int
    internal_standard: str | None
    similarity: float
    similarity_range: tuple[float, float]
    differences: tuple[Deviation, ...]
    spectra: tuple[Component, ...]


def components_of(
    layout: Layout,
    state: LedgerState,
    name: str,
    rt_s: float | None,
    mz: int | None,
    *,
    unexpected: bool,
) -> list[ComponentReport]:
    """Return the components of a run or of a sample's runs: all, or some, or the one at a time."""
    picked = None if rt_s is None else component_at(state, name, rt_s, mz)
    reports = []
    for run in [picked[0]] if picked else resolved_runs(state, name):
        record = state.get(ComponentsRecord, run.run_id)
        own = [picked[1]] if picked else sorted(record.components, key=lambda each: each.rt_s)
        own = [c for c in own if (c.unexpected or not unexpected) and mz in (None, c.base_mz)]
        library, phase = library_of(layout, state), phase_of(state, run)
        found = candidates_for(library, own, record, phase, most=_MOST_SHOWN, least=_LEAST_SHOWN)
        reports += [
            ComponentReport(*_names(run), each, candidates, run.source.simulated)
            for each, candidates in zip(own, found, strict=True)
        ]
    return reports


def screens_of(state: LedgerState, name: str) -> dict[str, ScreenRecord]:
    """Return the screen of each run that has a name."""
    runs = resolved_runs(state, name)
    return {run.run_id: state.get(ScreenRecord, run.run_id) for run in runs}


def comparisons_of(layout: Layout, state: LedgerState, name: str) -> list[LotComparison]:
    """Compare a run, or each run of a sample. A reference is compared with the other references."""
    standards, comparisons = gold_standards(state), []
    for run in resolved_runs(state, name):
        choice = choose(standards, run)
        if choice.key is None:
            why = sentence(f": {choice.reason}" if choice.reason else "")
            raise UserError(
                f"{name!r} has no references{why} `flavorwatch reference set` names some."
            )
        gold = standards[choice.key]
        others = [each for each in gold.run_ids if each != (run.export_of or run.run_id)]
        if not others:
            raise UserError(f"{name!r} has no other lot as its reference. Name some more.")
        is_lot = others == gold.run_ids
        standard = learnt(state, gold) if is_lot else learnt_from(state, gold, others)
        examined = ScreenedRun(state, run, library_of(layout, state))
        found = compare(examined.against(gold.internal_standard), standard)
        pairs = [examined.deviation(each) for each in found.differences]
        comparisons.append(
            LotComparison(
                *(*_names(run), standard.references, gold.internal_standard),
                *(found.similarity, found.similarity_range),
                tuple(deviation for deviation, _ in pairs),
                tuple(component for _, component in pairs),
            )
        )
    return comparisons


def _names(run: RunSummary) -> tuple[str, str, str]:
    return run.run_id, run.source.file_name, run.sample_id
