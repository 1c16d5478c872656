"""A sample's certificate."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from flavorwatch.errors import UserError
from flavorwatch.ledger.encoding import adapter
from flavorwatch.ledger.records import RunRecord, SampleRecord
from flavorwatch.ledger.store import Store
from flavorwatch.release.outcomes import reservations
from flavorwatch.tables.text import suggestion
from flavorwatch.web.badges import sample_badge
from flavorwatch.web.mirror import ENVELOPE, Entry
from flavorwatch.web.rendering import Renderer


def certificate(
    renderer: Renderer,
    entry: Entry[SampleRecord],
    runs: Mapping[str, RunRecord],
    now: datetime,
    *,
    alone: bool = False,
) -> str:
    """Return the page for a sample and the runs behind it. One that is `alone` needs no board."""
    sample = entry.body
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
        reservations=reservations(sample.conformities, sample.flags),
        runs=runs,
        flags=flags,
        marks=sorted({flag for each in flags.values() for flag in each}),
        limits={name: max(filter(None, each)) for name, each in limits.items() if all(each)},
        plausible=plausible,
        models=versions,
        now=now,
        alone=alone,
    )


def read_sample(folder: Path, sample_id: str) -> tuple[Entry[SampleRecord], dict[str, RunRecord]]:
    """Return a sample and its runs from the ledger itself, which a board may lag behind."""
    store = Store(folder)
    found = list(store.select(SampleRecord, f"{ENVELOPE}, to_json(sample)", [sample_id]))
    if not found:
        known = [key for key, release in store.select(SampleRecord, "sample.release") if release]
        hint = suggestion(sample_id, known) if known else "Process its runs first."
        raise UserError(
            f"There is no sample {sample_id!r}; blanks, QCs and calibrants have no certificate. "
            f"{hint}"
        )
    ((key, seq, recorded_at, who, software, body),) = found
    entry = Entry(key, seq, recorded_at, who, software, adapter(SampleRecord).validate_json(body))
    runs = store.current(RunRecord, entry.body.run_ids)
    return entry, {run_id: runs[run_id] for run_id in entry.body.run_ids}
