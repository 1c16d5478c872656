"""`reference`, `library` and `accept`: what people tell the screen."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flavorwatch.cli.components import At, BaseIon, Name
from flavorwatch.cli.ledgers import conclude, opened
from flavorwatch.cli.options import Config, Ledger, Reason, Who, time_option
from flavorwatch.cli.output import print_table
from flavorwatch.cli.running import new_app
from flavorwatch.wording import counted, listing, printable

if TYPE_CHECKING:
    from flavorwatch.interface.changes import Outcome
    from flavorwatch.interface.ledger import Ledger as Records

reference_app = new_app("The good lots that others are screened against.")
library_app = new_app("The MSP libraries that suggest names for components.")
Product = Annotated[
    str | None, typer.Option(metavar="NAME", help="One product, as the sheet's column has it.")
]
_MOST_SHOWN = 20
_REFERENCES = """
    SELECT r.method, product, sample_id, file_name, acquired_at, limit_percent, left_out
    FROM reference_lots r LEFT JOIN runs USING (run_id) ORDER BY ALL"""
_STOPPED = "SELECT sample_id, reason FROM gates WHERE gate = 'screen' AND NOT met ORDER BY 1"


@reference_app.command("set")
def set_references(
    names: Annotated[list[str], typer.Argument(help="The good lots: runs or samples.")],
    product: Product = None,
    limit: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="The least size that counts, if not the learnt one."),
    ] = None,
    since: Annotated[datetime | None, time_option("Screen past lots back to this time")] = None,
    reason: Reason = "these are good lots",
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Name the good lots, in place of any before them, and screen their method's recent lots."""
    with opened(ledger, config, who) as records:
        _change(
            records,
            lambda: records.set_references(
                names, product=product, reason=reason, limit_percent=limit, since=since
            ),
        )


@reference_app.command("list")
def list_references(ledger: Ledger = None, config: Config = None) -> None:
    """List the good lots, and say why any is left out. Times are UTC."""
    with opened(ledger, config) as records:
        print_table((answer := records.sql(_REFERENCES)).columns, answer.fetchall())


@reference_app.command("withdraw")
def withdraw_references(
    reason: Reason,
    product: Product = None,
    method_name: Annotated[
        str | None, typer.Option(metavar="NAME", help="The method, if several have references.")
    ] = None,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Withdraw a set of references. Their lots are no longer screened against them."""
    with opened(ledger, config, who) as records:
        _change(
            records,
            lambda: records.withdraw_references(
                reason=reason, product=product, method_name=method_name
            ),
        )


def accept(
    name: Name,
    at: Annotated[float, At],
    reason: Reason,
    mz: BaseIon = None,
    for_good: Annotated[
        bool, typer.Option("--for-good", help="In every lot that has these references.")
    ] = False,
    up_to: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="The greatest size, if not three times this one's."),
    ] = None,
    withdraw: Annotated[
        bool, typer.Option("--withdraw", help="Undo its acceptance, for this lot or for good.")
    ] = False,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Accept an unexpected component, so that it no longer stops the lot."""
    with opened(ledger, config, who) as records:
        _change(
            records,
            lambda: records.accept(
                name,
                at,
                reason=reason,
                mz=mz,
                for_good=for_good,
                up_to_percent=up_to,
                withdraw=withdraw,
            ),
        )


@library_app.command("add")
def add_library(
    file: Annotated[Path, typer.Argument(help="An MSP or MSL file.")],
    indices: Annotated[
        Path | None, typer.Option(help="A table of names and retention indices for it.")
    ] = None,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Keep a copy of a library in the ledger, and name new and recent runs' components by it."""
    with opened(ledger, config, who, create=True) as records:
        added = records.add_library(file, indices=indices)
    print(f"Added {added.spectra} spectra, {added.indexed} of them with a retention index.")


@library_app.command("list")
def list_libraries(ledger: Ledger = None, config: Config = None) -> None:
    """List the libraries in use."""
    with opened(ledger, config) as records:
        rows = [(name, each.spectra, each.indexed) for name, each in records.libraries().items()]
    print_table(["library", "spectra", "with an index"], rows)


@library_app.command("withdraw")
def withdraw_library(
    name: Annotated[str, typer.Argument(help="Its file's name.")],
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Stop naming components by a library."""
    with opened(ledger, config, who) as records:
        _change(records, lambda: records.withdraw_library(name))


def _change(records: "Records", change: Callable[[], "Outcome"]) -> None:
    """Make a change, and say which lots the screen has begun and ceased to stop."""
    before = dict(records.sql(_STOPPED).fetchall())
    outcome = change()
    after = dict(records.sql(_STOPPED).fetchall())
    for note in outcome.notes:
        print(printable(note))
    if stopped := [(key, reason) for key, reason in after.items() if reason != before.get(key)]:
        print(f"\nThe screen stops these samples ({len(stopped)}):\n")
        print_table(["sample_id", "reason"], stopped[:_MOST_SHOWN])
        print("The view `gates` has the rest.\n" if len(stopped) > _MOST_SHOWN else "")
    if passed := sorted(before.keys() - after.keys()):
        print(printable(f"The screen no longer stops {listing(passed, _MOST_SHOWN)}."))
    changed = len(outcome.samples)
    done = f"Recorded under {records.author}; {counted(changed, 'sample')} changed."
    conclude(outcome.refused, done)
