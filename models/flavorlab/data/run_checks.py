"""Checks that a ledger's runs share a method, and that their dates do not give a target away."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from flavorlab.data.dataset import Dataset
from flavorlab.data.ledger import LedgerRun
from flavorlab.validation.folds import is_classes
from flavorwatch.errors import UserError
from flavorwatch.method.definition import Method
from flavorwatch.scoring.suitability import change_of
from flavorwatch.wording import listing

# The share of the target's information that the day gives away, beyond chance.
_CONFOUNDED = 0.3


def shared_method(runs: Sequence[LedgerRun], *, needed: bool) -> Method | None:
    """Return the runs' latest method. Earlier versions must have given the same signals."""
    versions = {id(run.method): run.method for run in runs if run.method or needed}
    latest = next((run.method for run in reversed(runs) if run.method), None)
    if latest is None and needed:
        raise UserError(
            "The runs were processed without a method, so they have no compounds. "
            "Process them again with --method, or train with --features fingerprint."
        )
    if latest is None or all(_alike(method, latest, needed) for method in versions.values()):
        return latest
    files = defaultdict(list)
    for run in runs:
        files[id(run.method)].append(run.file_name)
    named = [
        f"{repr(m.name) if m else 'none'} ({listing(files[k], 2)})" for k, m in versions.items()
    ]
    raise UserError(
        f"The runs come from different methods, or versions of one: {'; '.join(named)}. "
        "Process them all again under one method, or keep a ledger for each."
    )


def day_warning(dataset: Dataset, runs: Sequence[LedgerRun]) -> str | None:
    """Return a warning if the day of acquisition gives the target away."""
    samples = {runs[line].sample_id: row for row, line in enumerate(dataset.lines)}
    rows = list(samples.values())
    days = [runs[line].acquired_at.astimezone().toordinal() for line in dataset.lines[rows]]
    target = dataset.target[rows]
    if not is_classes(target):
        target = np.digitize(target, np.quantile(target, [1 / 3, 2 / 3]))
    if not 1 < len(set(days)) < len(days):
        return None
    if adjusted_mutual_info_score(target, days, average_method="min") < _CONFOUNDED:
        return None
    return (
        f"{dataset.target_name!r} is confounded with acquisition day, so the model may have learnt "
        "the instrument's drift, and its accuracy may not hold. Run every kind of sample each day."
    )


def _alike(method: Method | None, latest: Method, by_compound: bool) -> bool:
    if method is None or method.name != latest.name:
        return False
    pairs = ((then, latest.find(then.name)) for then in method.compounds if by_compound)
    return not any(now and change_of(then, now, method, latest) for then, now in pairs)
