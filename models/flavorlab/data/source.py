"""Where samples come from: a table, or a ledger's runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from flavorlab.data.choices import FeatureSet, TableQuantity
from flavorlab.data.dataset import load_datasets
from flavorlab.data.runs import load_runs
from flavorlab.data.table import table_set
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

    def load(self, targets: Sequence[str]) -> TrainingSet:
        """Read the samples that have a value of any of the targets."""
        group, ignore, bench = self.group, self.ignore or (), self.bench or ()
        if self.table and not self.ledger:
            if self.features:
                raise UserError("A table's columns are its inputs. Drop --features.")
            path, method = Path(self.table), Path(self.method) if self.method else None
            read = load_datasets(path, targets, ignore=ignore, group=group, classify=self.classify)
            data = table_set(read, self.quantity, self.unit, bench, method)
            return replace(data, simulated=self.simulated, sheet=read_table(path, keys=targets))
        if self.table or not self.ledger:
            raise UserError("Give either a TABLE or --ledger DIR.")
        if self.quantity or self.unit or self.method:
            raise UserError("A ledger knows its own --quantity, --unit and --method. Drop them.")
        features = FeatureSet(self.features) if self.features else None
        data = load_runs(Path(self.ledger), targets, features, bench, ignore, group, self.classify)
        return replace(data, simulated=data.simulated or self.simulated)
