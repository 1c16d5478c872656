"""`flavorlab adapt` and `flavorlab pick`: a finished model in another lab, season or panel."""

from pathlib import Path
from typing import Annotated

import typer

import flavorlab
from flavorlab.cli import options
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError

Model = Annotated[
    str, typer.Argument(metavar="BUNDLE", help="A folder, or a shipped model's name.")
]
Ledger = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Take a ledger's samples instead.")
]
Batch = Annotated[
    str | None,
    typer.Option(metavar="COL", help="Each sample's season or panel.  [default: one so named]"),
]


def adapt(
    bundle: Model,
    out: options.OutBundle,
    table: options.OptionalTable = None,
    ledger: Ledger = None,
    group: Batch = None,
    quantity: options.Holds = None,
    unit: options.Unit = None,
    method: options.MethodFile = None,
    simulated: options.Simulated = False,
) -> None:
    """Move a model to your own measurements, and anchor it on any ratings among them.

    From 30 samples it ranks them. With two or more ratings it also has an offset and intervals.
    """
    source = flavorlab.Source(
        table, ledger, group, quantity=quantity, unit=unit, method=method, simulated=simulated
    )
    flavorlab.adapt(bundle, source, out)


def pick(
    bundle: Model,
    table: options.OptionalTable = None,
    ledger: Ledger = None,
    count: Annotated[int, typer.Option(min=1, help="How many the panel can rate.")] = 10,
    group: Batch = None,
    unit: options.Unit = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write them to this new CSV file.")
    ] = None,
) -> None:
    """Pick the unrated samples that are most worth sending to the tasting panel."""
    from flavorwatch.tables.writing import write_csv

    if out and out.exists():
        raise UserError(f"{out} exists. Give --out another name.")
    picks = flavorlab.pick(bundle, flavorlab.Source(table, ledger, group, unit=unit), count)
    if not picks:
        raise UserError("Every sample that the model scores is rated already. Add unrated ones.")
    header = ["sample", "batch", *(f"predicted {each.target}" for each in picks[0].predictions)]
    rows = [(p.name, p.batch, *(e.label or e.value for e in p.predictions)) for p in picks]
    print_table(header, rows)
    if out:
        write_csv(out, header, rows)
