"""Finding the runs and samples that a person names."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePath

from flavorwatch.digests import digest
from flavorwatch.errors import UserError
from flavorwatch.ledger.records import (
    AmendmentRecord,
    CorrectionRecord,
    DecisionRecord,
    ReviewRecord,
    RunRecord,
    RunStatus,
    SampleRecord,
)
from flavorwatch.ledger.runs import RunSummary
from flavorwatch.ledger.state import LedgerState
from flavorwatch.release.gates import runs_of
from flavorwatch.samples.keys import file_stem, folder_name
from flavorwatch.wording import listing


def runs_named(state: LedgerState, name: str) -> list[RunSummary]:
    """Return the runs with a run id, a file name or a sample id, in that order of preference."""
    name = unicodedata.normalize("NFC", name)
    by_file, by_sample = state.runs.named(name), state.runs.of_sample(name)
    for runs in (
        state.runs.where("run_id = ?", name),
        [run for run in by_file if run.source.file_name == name],
        [run for run in by_sample if run.sample_id == name],
        [run for run in by_file if file_stem(run.source.path) == name],
        by_sample,
        [run for run in by_file if folder_name(run.source.path) == folder_name(name)],
        by_file,
    ):
        if current := [run for run in runs if run.source.status is not RunStatus.SUPERSEDED]:
            return current
    raise UserError(f"No run, file or sample is called {name!r}. The view `runs` lists them.")


def one_run(state: LedgerState, name: str) -> RunSummary:
    """Return the one injection that a name stands for."""
    runs = list({run.export_of or run.run_id: run for run in runs_named(state, name)}.values())
    if len(runs) > 1:
        named = (
            f"{run.run_id} ({PurePath(*PurePath(run.source.path).parts[-2:])})" for run in runs
        )
        raise UserError(
            f"{name!r} stands for several runs. Give one's run_id or file: {listing(named, 10)}."
        )
    return runs[0]


def sample_named(state: LedgerState, name: str) -> str:
    """Return the one sample that a name stands for."""
    if runs_of(state, name):
        return name
    ids = {run.sample_id for run in runs_named(state, name) if runs_of(state, run.sample_id)}
    if len(ids) != 1:
        raise UserError(f"{name!r} is not one sample. Give a sample_id from the view `samples`.")
    return ids.pop()


def version_of(state: LedgerState, name: str) -> str:
    """Return a digest of the last records of a sample, or else of a run, and of people's words."""
    if state.has(SampleRecord, name):
        return digest(state.numbers(name, SampleRecord, DecisionRecord, ReviewRecord))
    run_id = one_run(state, name).run_id
    return digest(state.numbers(run_id, RunRecord, AmendmentRecord, CorrectionRecord))


def chosen_runs(
    state: LedgerState, names: Sequence[str], since: datetime | None
) -> list[RunSummary]:
    """Return the runs that were read and are named, with their other exports, or else all."""
    named = [
        each
        for name in names
        for run in runs_named(state, name)
        for each in state.runs.exports(run)
    ]
    runs = {run.place: run for run in named or state.runs.since()}
    return [run for _, run in sorted(runs.items()) if run.was_read and run.at >= (since or run.at)]
