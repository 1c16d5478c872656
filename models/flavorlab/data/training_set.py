"""What a bundle is trained from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from flavorlab.data.dataset import Dataset, data_notes
from flavorwatch.method.definition import Method
from flavorwatch.scoring.gain import NoiseLevel
from flavorwatch.scoring.inputs import Input
from flavorwatch.tables.table import Table


@dataclass(frozen=True)
class TrainingSet:
    """A dataset for each target, all on the same `inputs`.

    `row_names` says what to call the row on each of the datasets' `lines`. `left_out` pairs each
    run that was not used with the reason. `sheet` has every column, on the same lines.
    `batch_column` is the one that its datasets' `batches` are from. `run_ids` has each line's run,
    if the samples are a ledger's.
    """

    source: str
    datasets: Sequence[Dataset]
    inputs: tuple[Input, ...]
    method: Method | None = None
    simulated: bool = False
    row_names: Mapping[int, str] = field(default_factory=dict)
    left_out: Sequence[tuple[str, str]] = ()
    sheet: Table | None = None
    batch_column: str | None = None
    noise: NoiseLevel | None = None
    run_ids: Sequence[str] = ()

    @property
    def notes(self) -> list[str]:
        return data_notes(self.datasets)

    @property
    def learnt_from(self) -> dict[str, tuple[str, ...]]:
        """The runs that have a value of each target."""
        datasets = self.datasets if self.run_ids else ()
        return {d.target_name: tuple(self.run_ids[line] for line in d.lines) for d in datasets}

    def names(self, dataset: Dataset) -> list[str]:
        """Return what to call each of a dataset's rows."""
        return [self.row_names.get(line, f"line {line}") for line in dataset.lines]
