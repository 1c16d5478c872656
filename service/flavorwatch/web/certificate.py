"""A sample's certificate: one sheet for each of its customers."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from flavorwatch.clock import micros
from flavorwatch.errors import UserError
from flavorwatch.ledger.components import ScreenStatus
from flavorwatch.ledger.corrections import corrections_of
from flavorwatch.ledger.grounds import REACH
from flavorwatch.ledger.outcomes import GateName, Release
from flavorwatch.ledger.records import (
    DecisionRecord,
    LetterheadRecord,
    Record,
    RunRecord,
    SampleRecord,
    ScreenRecord,
)
from flavorwatch.ledger.state import LedgerState
from flavorwatch.method.results import CompoundStatus
from flavorwatch.release.gates import LOT_COLUMN, runs_of
from flavorwatch.release.requirements import CUSTOMER_COLUMNS, PRODUCT_COLUMNS
from flavorwatch.release.shipments import for_customer
from flavorwatch.samples.sheet import Role
from flavorwatch.scoring.prediction import Prediction
from flavorwatch.tables.table import column_key
from flavorwatch.tables.text import suggestion
from flavorwatch.web.badges import Badge, run_badge, sample_badge
from flavorwatch.web.constituents import Constituents
from flavorwatch.web.local_time import LocalTime
from flavorwatch.web.rendering import Renderer
from flavorwatch.wording import sentence

_LISTED_QC = re.compile(r"QC (?:(?!\. ).)+?, which .+? lists,")


@dataclass(frozen=True)
class Copy:
    """What one customer's sheet says. `fields` are the sample sheet's columns that it shows."""

    sample: SampleRecord
    badge: Badge
    fields: list[tuple[str, str]]
    constituents: Constituents


def certificate(
    renderer: Renderer,
    state: LedgerState,
    entry: Record[SampleRecord],
    now: datetime,
    *,
    alone: bool = False,
    customer: str | None = None,
) -> str:
    """Return the page for a sample and the runs behind it. One that is `alone` needs no board."""
    sample = entry.body
    letterhead = state.find(LetterheadRecord, LetterheadRecord.key()) or LetterheadRecord()
    counted = {run_id: state.get(RunRecord, run_id) for run_id in sample.run_ids}
    # With no run that counts, those that do not are the reason for the sample's state.
    shown = counted or {r.run_id: state.get(RunRecord, r.run_id) for r in runs_of(state, entry.key)}
    versions = dict.fromkeys((*(run.method for run in counted.values()), *sample.limits_from))
    methods = [state.method(version) for version in versions if version]
    integrations = _integrations(state, counted)
    customers = [customer] if customer else sample.customers
    copies = [
        Copy(
            own,
            sample_badge(own),
            list(_fields(own, letterhead)),
            Constituents(own, list(counted.values()), methods, integrations),
        )
        for own in [for_customer(sample, each) for each in customers] or [sample]
    ]
    # A combined result does not keep its replicates' own predictions.
    predictions: defaultdict[tuple[str, str], list[Prediction]] = defaultdict(list)
    for each in (each for run in counted.values() for each in run.predictions):
        predictions[each.model, each.target].append(each)
    decision = state.find(DecisionRecord, entry.key)
    return renderer.render(
        "certificate",
        entry=entry,
        letterhead=letterhead,
        copies=copies,
        runs={run_id: (run, run_badge(run, None)) for run_id, run in shown.items()},
        predictions=predictions,
        models={(p.model, p.model_version): p.simulated for o in predictions.values() for p in o},
        release=decision if decision and _is_release_of(decision, sample) else None,
        unapplied=dict(_unapplied(state, sample)),
        fates=list(_fates(state, entry.key, sample.former_run_ids)),
        without_qc_names=partial(_without_qc_names, state, renderer.local, sample),
        abreast=_abreast,
        sentence=sentence,
        now=now,
        alone=alone,
    )


def sample_record(state: LedgerState, sample_id: str) -> Record[SampleRecord]:
    """Return the record of a sample that a person names."""
    if record := state.record(SampleRecord, unicodedata.normalize("NFC", sample_id)):
        return record
    known = state.samples.all()
    hint = suggestion(sample_id, known) if known else "Process its runs first."
    raise UserError(
        f"There is no sample {sample_id!r}; blanks, QCs and calibrants have no certificate. {hint}"
    )


def _abreast(rows: Sequence[object], groups: int) -> list[Sequence[object]]:
    """Return the lines of a table whose rows run down several columns in turn."""
    depth = math.ceil(len(rows) / groups)
    return [rows[line::depth] for line in range(depth)]


def _without_qc_names(
    state: LedgerState, local: LocalTime, sample: SampleRecord, reason: str
) -> str:
    """Return a reason with each QC known by its time, since its name may tell of other work."""
    at = micros(sample.acquired_at) if sample.acquired_at else 0
    for qc in state.runs.where("role = 'qc' AND at BETWEEN ? AND ?", at - REACH, at + REACH):
        when = f"of {local.of(qc.at):%Y-%m-%d %H:%M}"
        reason = reason.replace(qc.title, when).replace(f"QC {qc.source.file_name} ", f"QC {when} ")
    return _LISTED_QC.sub("A QC that the sheet lists", reason)


def _unapplied(state: LedgerState, sample: SampleRecord) -> Iterator[tuple[GateName, str]]:
    """Yield the gates that checked nothing. A customer would take "met" for a check passed."""
    screens = filter(None, (state.find(ScreenRecord, run_id) for run_id in sample.run_ids))
    if not any(each.status in (ScreenStatus.SCREENED, ScreenStatus.REFERENCE) for each in screens):
        yield GateName.SCREEN, "not done"
    if not sample.reviewers:
        yield GateName.SIGN_OFF, "not required"


def _is_release_of(decision: DecisionRecord, sample: SampleRecord) -> bool:
    return decision.release is Release.RELEASED and decision.basis == sample.basis


def _fields(sample: SampleRecord, letterhead: LetterheadRecord) -> Iterator[tuple[str, str]]:
    """Yield the columns that the lab chose, or else the lot. A column may name other customers."""
    yield "Product", sample.product or ""
    yield "Customer", "".join(sample.customers)
    columns = {column_key(name): name for name in sample.values}
    chosen = letterhead.fields
    for name in filter(LOT_COLUMN.fullmatch, sample.values) if chosen is None else chosen:
        if (key := column_key(name)) in columns.keys() - PRODUCT_COLUMNS - CUSTOMER_COLUMNS:
            yield (
                name[0].upper() + name[1:] if name.islower() else name,
                sample.values[columns[key]],
            )


def _integrations(state: LedgerState, runs: dict[str, RunRecord]) -> dict[str, list[str]]:
    """Say, for each compound that a person integrated in any of some runs, who did and why."""
    said = defaultdict(list)
    for run_id, run in runs.items():
        for result in (each for each in run.compounds if each.integrated_by):
            made = corrections_of(state, state.runs.exports(state.runs.get(run_id))).integrations
            why = "".join(
                f": {each.reason}" for each in made if each.signal.compound == result.compound
            )
            how = "integrated" if result.status is CompoundStatus.FOUND else "marked absent"
            said[result.compound].append(
                f"Manual integration: {result.compound} was {how} by {result.integrated_by}{why}"
            )
    return said


def _fates(state: LedgerState, sample_id: str, run_ids: Iterable[str]) -> Iterator[str]:
    """Say what has become of each run of a withdrawn sample."""
    for run in filter(None, map(state.runs.find, run_ids)):
        name = run.source.file_name
        if run.excluded:
            yield f"{name} was excluded."
        elif run.role is not Role.SAMPLE:
            yield f"{name} is no longer a sample: its role is {run.role}."
        elif run.sample_id != sample_id:
            yield f"{name} now belongs to {run.sample_id}, whose report replaces this one."
