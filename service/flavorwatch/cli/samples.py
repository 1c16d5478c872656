"""`samples import`: taking a sample sheet into the ledger."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.cli.ledgers import conclude, opened
from flavorwatch.cli.options import Config, Ledger, MethodFile, Models
from flavorwatch.wording import printable


def import_sheet(
    file: Annotated[Path, typer.Argument(help="A CSV or Excel sample sheet.")],
    ledger: Ledger = None,
    method: MethodFile = None,
    model: Models = None,
    config: Config = None,
) -> None:
    """Append a sample sheet, before or after its runs.

    Results follow by themselves, under the method and models that each run was processed with.
    A method that is named here is used only to check the sheet's known amounts.
    """
    with opened(ledger, config, create=True) as records:
        outcome = records.import_sheet(file, method=method, models=model or ())
    for note in outcome.notes:
        print(printable(note), file=sys.stderr)
    conclude(outcome.refused, f"Imported {outcome.rows} rows, which changed {outcome.runs} runs.")
