"""A sample's certificate."""

from collections import defaultdict
from datetime import datetime

from flavorwatch.errors import UserError
from flavorwatch.ledger.records import Record, RunRecord, SampleRecord
from flavorwatch.ledger.state import LedgerState
from flavorwatch.tables.text import suggestion
from flavorwatch.web.badges import sample_badge
from flavorwatch.web.rendering import Renderer


def certificate(
    renderer: Renderer,
    state: LedgerState,
    entry: Record[SampleRecord],
    now: datetime,
    *,
    alone: bool = False,
) -> str:
    """Return the page for a sample and the runs behind it. One that is `alone` needs no board."""
    sample = entry.body
    runs = {run_id: state.get(RunRecord, run_id) for run_id in sample.run_ids}
    # A combined result does not keep its replicates' flags, detection limits or prediction sets.
    flags: defaultdict[str, dict[str, None]] = defaultdict(dict)
    plausible: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    limits: defaultdict[str, list[float | None]] = defaultdict(list)
    versions = {}
    for run in runs.values():
        for compound in run.compounds:
            flags[compound.compound] |= dict.fromkeys(compound.flags)
            limits[compound.compound].append(compound.detection_limit)
        for each in run.predictions:
            plausible[each.model, each.target] |= dict.fromkeys(each.plausible_labels)
            versions[each.model, each.model_version] = each.simulated
    return renderer.render(
        "certificate",
        entry=entry,
        sample=sample,
        badge=sample_badge(sample),
        runs=runs,
        flags=flags,
        marks=sorted({flag for each in flags.values() for flag in each}),
        limits={name: max(filter(None, each)) for name, each in limits.items() if all(each)},
        plausible=plausible,
        models=versions,
        now=now,
        alone=alone,
    )


def sample_record(state: LedgerState, sample_id: str) -> Record[SampleRecord]:
    """Return the record of a sample that a person names."""
    if record := state.record(SampleRecord, sample_id):
        return record
    known = state.samples.all()
    hint = suggestion(sample_id, known) if known else "Process its runs first."
    raise UserError(
        f"There is no sample {sample_id!r}; blanks, QCs and calibrants have no certificate. {hint}"
    )
