"""Where samples come from: a table, or a ledger's runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from flavorlab.data.choices import FeatureSet, TableQuantity
from flavorlab.data.dataset import load_datasets, row_names
from flavorlab.data.runs import load_runs
from flavorlab.data.table import bench_columns, table_set
from flavorlab.data.training_set import TrainingSet
from flavorwatch.errors import UserError
from flavorwatch.tables.reading import read_table


@dataclass(frozen=True)
class Source:
    """A table or a ledger, and how to read it. Each field is an option of `flavorlab train`."""

    table: str | Path | None = None
    ledger: str | Path | None = None
    group: str | None = None
    ignore: Collection[str] | None = None
    bench: Collection[str] | None = None
    quantity: TableQuantity | None = None
    unit: str | None = None
    method: str | Path | None = None
    features: FeatureSet | None = None
    classify: bool = False
    simulated: bool = False
    keep: Collection[str] | None = None

    def check(self) -> None:
        """Refuse options that contradict each other."""
        if bool(self.table) == bool(self.ledger):
            raise UserError("Give either a TABLE or --ledger DIR.")
        if self.table and self.features:
            raise UserError("A table's columns are its inputs. Drop --features.")
        if self.ledger and (self.quantity or self.unit or self.method):
            raise UserError("A ledger knows its own --quantity, --unit and --method. Drop them.")
        if self.ledger and self.keep:
            raise UserError("--keep is for a table. Name a column of the sheet with --bench.")

    def load(self, targets: Sequence[str]) -> TrainingSet:
        """Read the samples that have a value of any of the targets."""
        self.check()
        group, ignore, bench = self.group, self.ignore or (), self.bench or ()
        path = Path(self.table or self.ledger or "")
        if self.ledger:
            features = FeatureSet(self.features) if self.features else None
            data = load_runs(path, targets, features, bench, ignore, group, self.classify)
            return replace(data, simulated=data.simulated or self.simulated)
        sheet = read_table(path, keys=targets)
        keep = [*(self.keep or ()), *bench_columns(sheet, bench)]
        read = load_datasets(
            path, targets, ignore=ignore, keep=keep, group=group, classify=self.classify
        )
        method = Path(self.method) if self.method else None
        data = table_set(read, self.quantity, self.unit, bench, method)
        return replace(data, simulated=self.simulated, sheet=sheet, row_names=row_names(sheet))
