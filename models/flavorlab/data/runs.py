"""A ledger's labelled runs as a training set, on the very features that the daemon scores."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from flavorlab.data.choices import FeatureSet
from flavorlab.data.dataset import Dataset, checked, class_labels, read_groups, read_target
from flavorlab.data.features import noise_level, run_inputs
from flavorlab.data.ledger import LedgerRun, read_ledger, unmatched_labels, why_unfit
from flavorlab.data.replicates import tie_replicates
from flavorlab.data.run_checks import day_warning, shared_method
from flavorlab.data.training_set import TrainingSet
from flavorlab.validation.folds import Target, is_classes, joined_by
from flavorwatch.errors import UserError
from flavorwatch.scoring.inputs import Quantity, header_input
from flavorwatch.scoring.readings import sheet_value
from flavorwatch.tables.numbers import is_missing
from flavorwatch.tables.table import Table, column_key
from flavorwatch.tables.text import suggestion
from flavorwatch.wording import listing


def load_runs(
    folder: Path,
    targets: Sequence[str],
    features: FeatureSet | None = None,
    bench: Collection[str] = (),
    ignore: Collection[str] = (),
    group: str | None = None,
    classify: bool = False,
) -> TrainingSet:
    """Return the sound, labelled samples. No sheet column is an input unless in `bench`."""
    every, listed = read_ledger(folder)
    sheets = [*(run.features.bench for run in every), *(row.values for row in listed)]
    headers = list(dict.fromkeys(header for values in sheets for header in values))
    names = list(dict.fromkeys(_header(name, headers) for name in targets))
    on_bench = list(dict.fromkeys(_header(name, headers) for name in bench))
    if leaked := set(names) & set(on_bench):
        raise UserError(
            f"{min(leaked)!r} cannot be both a target and an input. Drop it from --bench."
        )
    unmatched = unmatched_labels([row for row in listed if _labelled(row.values, names)], every)
    lost = f"Labels that match no run: {listing(unmatched)}." if unmatched else ""
    reasons = [
        why_unfit(run) or (None if _labelled(run.features.bench, names) else "no label")
        for run in every
    ]
    runs = [run for run, reason in zip(every, reasons, strict=True) if not reason]
    if not runs:
        found = listing(f"{count} ({reason})" for reason, count in Counter(reasons).items())
        raise UserError(
            f"No sound sample in {folder} has a value of {names[0]!r}. "
            f"Runs left out: {found or 0}. {lost} Label runs that have been processed."
        )
    if features is None:
        features = FeatureSet.COMPOUNDS if any(r.method for r in runs) else FeatureSet.FINGERPRINT
    method = shared_method(runs, needed=features is FeatureSet.COMPOUNDS)
    measured = [header_input(h).model_copy(update={"quantity": Quantity.BENCH}) for h in on_bench]
    inputs, rows, notes = run_inputs(runs, features, method, measured, ignore)
    grouped = [_header(group, headers)] if group else []
    sheet = RunSheet.of(runs, headers)
    values = [read_target(sheet, name, classify=classify) for name in names]
    for name, target in zip(names, values, strict=True):
        _check_replicates(runs, name, target)
    samples = class_labels([f"sample {run.sample_id}" for run in runs])
    column = read_groups(sheet, grouped[0]) if grouped else None
    tied = tie_replicates({"sample_id": samples}, rows, values, samples)
    groups = tied.groups if column is None else joined_by(column, tied.groups)
    columns, lines = tuple(each.name for each in inputs), np.arange(len(runs))
    datasets = []
    for name, target in zip(names, values, strict=True):
        source = f"the ledger {folder}"
        dataset = checked(Dataset(source, columns, rows, name, target, groups, lines))
        remarks = (day_warning(dataset, runs), lost, *notes, *tied.notes, *dataset.notes)
        by = " and ".join(["sample", *grouped])
        datasets.append(replace(dataset, notes=tuple(filter(None, remarks)), grouped_by=by))
    return TrainingSet(
        f"{len(runs)} runs in {folder.resolve().name}/",
        datasets,
        inputs,
        method,
        any(run.simulated for run in runs),
        {index: run.file_name for index, run in enumerate(runs)},
        [(run.file_name, reason) for run, reason in zip(every, reasons, strict=True) if reason],
        sheet,
        noise=noise_level(inputs, runs),
        run_ids=[run.run_id for run in runs],
    )


class RunSheet(Table):
    """Sheet columns and the day of acquisition, a row for each run. Errors name its file."""

    @classmethod
    def of(cls, runs: Sequence[LedgerRun], headers: Sequence[str]) -> "RunSheet":
        cells = [[sheet_value(run.features.bench, header) for run in runs] for header in headers]
        columns = dict(zip(headers, cells, strict=True))
        if "day" not in map(column_key, headers):
            columns["day"] = [run.acquired_at.date().isoformat() for run in runs]
        columns[""] = [run.file_name for run in runs]
        return cls("the sample sheet", (*columns,), (*columns.values(),), (*range(len(runs)),))

    def error(self, row: int, message: str, column: str | None = None) -> UserError:
        return UserError(f"The sample sheet's {column!r} for {self.cells[-1][row]}: {message}")


def _header(name: str, headers: Sequence[str]) -> str:
    for spelling in (str, lambda header: header_input(header).name):
        for header in headers:
            if column_key(spelling(header)) == column_key(name):
                return header
    hint = suggestion(name, headers) if headers else "Add it with `flavorwatch samples import`."
    raise UserError(f"No sample sheet in the ledger has a column {name!r}. {hint}")


def _labelled(values: Mapping[str, str], targets: Sequence[str]) -> bool:
    return not all(is_missing(sheet_value(values, target)) for target in targets)


def _check_replicates(runs: Sequence[LedgerRun], name: str, target: Target) -> None:
    if is_classes(target):
        pairs = {(run.sample_id, label) for run, label in zip(runs, target, strict=True) if label}
        if torn := sorted(s for s, count in Counter(s for s, _ in pairs).items() if count > 1):
            raise UserError(
                f"The replicates of {listing(torn)} have different values of {name!r}. "
                "Correct the sheet, or give the runs their own sample_id."
            )
