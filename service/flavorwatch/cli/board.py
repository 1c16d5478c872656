"""`board`: the pages that people look at."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Ledger

if TYPE_CHECKING:
    import flavorwatch


def board(
    everything: Annotated[bool, typer.Option("--all", help="Write every page anew.")] = False,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Bring the board, the run pages and the certificates up to date. The daemon does this too."""
    from flavorwatch.web.upkeep import Board

    def report(written: int) -> None:
        print(f"{written} pages so far." if written else "Reading the ledger.", file=sys.stderr)

    with opened(ledger, config) as records:
        pages = Board(records, zone_of(records, config))
        written = pages.finish(report, afresh=everything)
    print(f"Wrote the board and {written} other pages. Open {pages.site.index}")


def zone_of(records: "flavorwatch.Ledger", config: Path | None) -> ZoneInfo | None:
    """With no configuration the board's zone stays, since a change of it rewrites every page."""
    from flavorwatch.web.site import Site

    return records.settings.timezone if config else Site(records.layout.board).made_with()[1]
