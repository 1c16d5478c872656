"""A lab's own samples, rated or not, as measurements of a bundle's inputs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flavorlab.data.dataset import class_labels, id_columns, row_names
from flavorlab.data.features import compound_input, noise_level, run_row
from flavorlab.data.headers import is_batch
from flavorlab.data.ledger import LedgerRun, read_ledger, why_unfit
from flavorlab.data.replicates import tie_replicates
from flavorlab.data.run_checks import shared_method
from flavorlab.data.runs import RunSheet
from flavorlab.data.source import Source
from flavorlab.data.table import table_inputs
from flavorlab.validation.folds import Target, group_numbers
from flavorwatch.arrays import Floats, Ints
from flavorwatch.errors import UserError
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import load_method
from flavorwatch.scoring.bundle import Bundle
from flavorwatch.scoring.gain import NoiseLevel
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.manifest import Manifest
from flavorwatch.scoring.prediction import Features
from flavorwatch.scoring.readings import Readings, by_key, matching, read_features
from flavorwatch.scoring.suitability import why_unsuited
from flavorwatch.scoring.tabular import read_columns
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.table import Table


@dataclass(frozen=True)
class LabSamples:
    """A row for each run or line, and a column for each of a bundle's inputs, NaN if unmeasured.

    `inputs` describes the columns as the lab measures them. `numbers` is shared by replicates.
    `sheet` has the ratings, on the same rows, and `features` and `run_ids` a ledger's runs.
    """

    source: str
    inputs: tuple[Input, ...]
    rows: Floats
    names: list[str]
    numbers: Ints
    sheet: Table
    batch_column: str | None
    method: Method | None
    simulated: bool
    unit: str | None = None
    features: tuple[Features, ...] = ()
    noise: NoiseLevel | None = None
    run_ids: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        """The number of samples, with replicates counted once."""
        return len(set(self.numbers))

    @property
    def batches(self) -> Target:
        """Each row's season or panel, or "" if it has none."""
        column = self.batch_column
        return class_labels(self.sheet.texts(column) if column else [""] * len(self.rows))

    def ratings(self, target: str) -> Floats:
        """Return each row's true value of a numeric target, or NaN."""
        column = self.sheet.find(target)
        return self.sheet.numbers(column) if column else np.full(len(self.rows), np.nan)

    def readings(self, bundle: Bundle) -> list[Readings] | None:
        """Return the rows as a bundle takes them, or None if they are of another kind or unit."""
        inputs = bundle.manifest.inputs
        try:
            if not self.features:
                return list(map(Readings, read_columns(inputs, self.sheet, self.unit).rows))
            if why_unsuited(bundle, self.method):
                return None
            return [read_features(inputs, each) for each in self.features]
        except (UserError, ValueError):
            return None


def load_samples(source: Source, manifest: Manifest) -> LabSamples:
    """Read every row of a table, or every sound sample's runs in a ledger."""
    source.check()
    samples = _of_ledger(source, manifest) if source.ledger else _of_table(source, manifest)
    if not np.nan_to_num(samples.rows).any():
        raise UserError(
            f"{samples.source} has no value of any input of {manifest.name}. "
            f"`flavorwatch models` lists them."
        )
    return samples


def _of_table(source: Source, manifest: Manifest) -> LabSamples:
    path = Path(source.table or "")
    table = read_table(path)
    names = [Input(name=each.name, aliases=each.aliases) for each in manifest.inputs]
    read = read_columns(names, table, None)
    quantity = Quantity(source.quantity or Quantity.UNSTATED)
    inputs = []
    for wanted, header in zip(manifest.inputs, read.headers, strict=True):
        if wanted.mz is not None or not header:
            inputs.append(wanted)
            continue
        bench = [header] if wanted.quantity is Quantity.BENCH else []
        (stated,) = table_inputs([header], quantity, source.unit, bench)
        inputs.append(stated.model_copy(update={"name": wanted.name, "aliases": wanted.aliases}))
    batch_column = _batch_column(table, source.group, manifest)
    ids = id_columns(table, [batch_column or ""])
    # A genotype recurs in different fruit. With a target that never repeats, it ties no rows.
    groups = tie_replicates(ids, read.rows, [np.arange(float(len(table)))]).groups
    named = row_names(table)
    return LabSamples(
        path.name,
        tuple(inputs),
        read.rows,
        [named.get(line, f"line {line}") for line in table.lines],
        group_numbers(groups, len(table)),
        table,
        batch_column,
        load_method(Path(source.method)) if source.method else None,
        source.simulated,
        source.unit,
    )


def _of_ledger(source: Source, manifest: Manifest) -> LabSamples:
    folder = Path(source.ledger or "")
    runs = [run for run in read_ledger(folder)[0] if not why_unfit(run)]
    if not runs:
        raise UserError(f"{folder} has no sound run of a sample. Process some first.")
    method = shared_method(runs, needed=any(each.mz is None for each in manifest.inputs))
    inputs = tuple(_as_measured(each, method, runs) for each in manifest.inputs)
    sheet = RunSheet.of(runs, list(dict.fromkeys(h for run in runs for h in run.features.bench)))
    return LabSamples(
        f"{len(runs)} runs in {folder.resolve().name}/",
        inputs,
        np.array([run_row(inputs, run) for run in runs]),
        [run.sample_id for run in runs],
        group_numbers([run.sample_id.casefold() for run in runs], len(runs)),
        sheet,
        _batch_column(sheet, source.group, manifest),
        method,
        source.simulated or any(run.simulated for run in runs),
        features=tuple(run.features for run in runs),
        noise=noise_level(inputs, runs),
        run_ids=tuple(run.run_id for run in runs),
    )


def _as_measured(wanted: Input, method: Method | None, runs: list[LedgerRun]) -> Input:
    """Return an input as a ledger has it: as one of the method's analytes, or on the sheet."""
    if wanted.mz is not None or method is None:
        return wanted
    analytes = by_key([(c.name, c) for c in method.compounds if not method.is_standard(c)])
    compound = None if wanted.quantity is Quantity.BENCH else matching(wanted, analytes)
    if compound is None:
        return Input(name=wanted.name, aliases=wanted.aliases, quantity=Quantity.BENCH)
    measured = compound_input(compound, method, runs)
    return measured.model_copy(update={"name": wanted.name, "aliases": wanted.aliases})


def _batch_column(sheet: Table, group: str | None, manifest: Manifest) -> str | None:
    if group:
        return sheet.column(group)
    return sheet.find(*filter(None, [manifest.batch_column]), *filter(is_batch, sheet.columns))
