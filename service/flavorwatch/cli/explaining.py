"""`explain`: everything behind a sample's result."""

from typing import Annotated

import typer

from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Ledger
from flavorwatch.cli.output import print_table
from flavorwatch.wording import printable


def explain(
    name: Annotated[str, typer.Argument(help="A sample id, file name or run id.")],
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Show everything behind a sample's results, and work them out again as a check."""
    with opened(ledger, config) as records:
        explanation = records.explain(name)
    for section in explanation.sections:
        print(f"{section.title}\n")
        print_table(section.header, section.rows)
        print()
    for sentence in explanation.replays:
        print(printable(sentence))
    if not explanation.agrees:
        raise typer.Exit(1)
