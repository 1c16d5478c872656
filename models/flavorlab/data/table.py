"""A plain table as a training set: what its columns are, as far as its headers and the user say."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from flavorlab.data.choices import TableQuantity
from flavorlab.data.dataset import Dataset
from flavorlab.data.training_set import TrainingSet
from flavorwatch.errors import UserError
from flavorwatch.method.loading import load_method
from flavorwatch.scoring.inputs import Input, Quantity, header_input
from flavorwatch.tables.table import Table, column_key
from flavorwatch.tables.text import suggestion

UNSTATED_NOTE = (
    "The table does not say what its columns hold. The daemon will give this model amounts if its "
    "method is calibrated, and else heights. If that is wrong, add --quantity or --unit."
)


def table_set(
    datasets: Sequence[Dataset],
    quantity: TableQuantity | None,
    unit: str | None,
    bench: Collection[str],
    method_file: Path | None,
) -> TrainingSet:
    """Return the training set of one table's datasets."""
    first = datasets[0]
    inputs = table_inputs(first.inputs, Quantity(quantity or Quantity.UNSTATED), unit, bench)
    if any(each.quantity is Quantity.UNSTATED for each in inputs):
        datasets = [replace(dataset, notes=(*dataset.notes, UNSTATED_NOTE)) for dataset in datasets]
    method = load_method(method_file) if method_file else None
    return TrainingSet(Path(first.source).name, datasets, inputs, method=method)


def bench_columns(table: Table, bench: Collection[str]) -> list[str]:
    """Return the numeric columns that `--bench` names, with or without their units."""
    on_bench = set(map(column_key, bench))
    return [c for c in table.columns if _spellings(c) & on_bench and table.is_numeric(c)]


def _spellings(header: str) -> set[str]:
    return {column_key(header), column_key(header_input(header).name)}


def table_inputs(
    headers: Sequence[str], quantity: Quantity, unit: str | None, bench: Collection[str]
) -> tuple[Input, ...]:
    """Describe a table's columns. `quantity` and `unit` go for those whose headers do not say."""
    if unit and quantity not in (Quantity.UNSTATED, Quantity.AMOUNT):
        raise UserError(f"Only amounts have a unit. Drop --unit or --quantity {quantity}.")
    stated = [header_input(header) for header in headers]
    spellings = list(map(_spellings, headers))
    for name in bench:
        if not any(column_key(name) in each for each in spellings):
            raise UserError(f"--bench {name!r} is not an input. {suggestion(name, headers)}")
    on_bench, uses = set(map(column_key, bench)), Counter(each.name for each in stated)
    inputs = []
    for header, each, spelt in zip(headers, stated, spellings, strict=True):
        changes: dict[str, object] = {"name": header} if uses[each.name] > 1 else {}
        if spelt & on_bench:
            changes["quantity"] = Quantity.BENCH
        elif each.quantity is Quantity.UNSTATED:
            changes |= {"quantity": Quantity.AMOUNT if unit else quantity, "unit": unit}
        inputs.append(each.model_copy(update=changes))
    return tuple(inputs)
