"""The options that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

Ledger = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The ledger's folder.  [default: ./ledger]")
]
Config = Annotated[
    Path | None,
    typer.Option(metavar="FILE", envvar="FLAVORWATCH_CONFIG", help="A configuration; see init."),
]
MethodFile = Annotated[
    list[Path] | None, typer.Option("--method", metavar="FILE", help="A method file. Repeatable.")
]
Models = Annotated[
    list[str] | None,
    typer.Option("--model", metavar="NAME_OR_DIR", help="A bundle, or METHOD=BUNDLE. Repeatable."),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on a Dask cluster, by its scheduler.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace existing files.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why; kept in the ledger.")]
Who = Annotated[str | None, typer.Option(metavar="NAME", help="Who, if not the user logged in.")]
Account = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Act as a reviewer's personal account; asks its password."),
]


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        remedy = "Write the year first, as in 2027-01-31 or 2027-01-31T14:00."
        raise typer.BadParameter(f"{text!r} cannot be read as a date. {remedy}") from None


def time_option(meaning: str) -> typer.models.OptionInfo:
    """Return an option that takes a local time, or one with an offset."""
    option: typer.models.OptionInfo = typer.Option(
        parser=_time, metavar="TIME", help=f"{meaning}, as 2027-01-31T14:00."
    )
    return option
