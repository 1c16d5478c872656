"""`ledger verify`, `repair`, `backup` and `relink`: keeping a ledger over the years."""

from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Ledger, MethodFile, Models, Who
from flavorwatch.wording import listing, printable

_MOST_FAULTS_SHOWN = 20


def verify(ledger: Ledger = None, config: Config = None) -> None:
    """Look for altered, missing and extra records. Exits with 0 if the ledger is whole."""
    with opened(ledger, config) as records:
        found = records.verify()
    if found.faults:
        print(*found.faults[:_MOST_FAULTS_SHOWN], sep="\n")
        print(
            f"The ledger is NOT whole ({len(found.faults)} faults). "
            "Run `flavorwatch ledger repair`, or restore a backup."
        )
        raise typer.Exit(1)
    for loss in found.repaired:
        print(f"Records {loss.first} to {loss.last} were lost, and the ledger was repaired.")
    print(f"The ledger is whole: {found.head.seq} records, ending in digest {found.head.digest}.")


def repair(
    method: MethodFile = None,
    model: Models = None,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Set damage aside, rebuild what can be, and hold every sample that a loss could concern."""
    with opened(ledger, config, who) as records:
        done = records.repair(method=method, models=model or ())
        left = records.verify().faults if done.faults else []
    if not done.faults:
        print("The ledger is whole, and needs no repair.")
        return
    lines = [
        *(f"Found: {fault}" for fault in done.faults[:_MOST_FAULTS_SHOWN]),
        *(f"Lost: records {gap.first} to {gap.last}." for gap in done.lost),
        done.set_aside and f"The damaged files are in {done.set_aside}.",
        done.recovered and f"{done.recovered} of them were still current, and are recovered.",
        done.is_uncertain
        and f"What they held is not known. {done.read_again} runs were read again. "
        "Sheets, amendments and holds may be missing, so give those again.",
        done.held
        and f"Held: {listing(done.held, 20)}. Check each, and then lift its hold with "
        "`flavorwatch amend SAMPLE... --automatic`.",
        *(f"Not repaired: {fault}" for fault in left),
    ]
    print(*(printable(str(line)) for line in lines if line), sep="\n")
    if left:
        raise typer.Exit(1)
    print("The ledger is whole again.")


def backup(
    destination: Annotated[Path, typer.Argument(help="A new folder.")],
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Copy a ledger, even a live one, and verify the copy."""
    with opened(ledger, config) as records:
        copied = records.back_up(destination)
    print(f"Copied and verified {copied.head.seq} records. {destination} is itself a ledger.")


def relink(ledger: Ledger = None, config: Config = None) -> None:
    """Point ledger.duckdb at its own folder, after the ledger was moved, copied or restored."""
    with opened(ledger, config) as records:
        records.relink()
    print(f"{records.layout.catalog} reads the records beside it.")
