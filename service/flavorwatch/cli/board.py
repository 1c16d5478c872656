"""`board` and `certificate`: the pages that people look at."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Ledger
from flavorwatch.errors import UserError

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
        pages = Board(records, _zone(records, config))
        written = pages.finish(report, afresh=everything)
    print(f"Wrote the board and {written} other pages. Open {pages.site.index}")


def certificate(
    sample: Annotated[str, typer.Argument(help="A sample id.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An .html file.  [default: named after the sample]"),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Write a sample's certificate as one HTML file, to print or send."""
    from flavorwatch import clock
    from flavorwatch.ledger.layout import safe_name
    from flavorwatch.web.badges import sample_badge
    from flavorwatch.web.certificate import certificate, sample_record
    from flavorwatch.web.local_time import LocalTime
    from flavorwatch.web.rendering import Renderer
    from flavorwatch.web.site import write_page

    with opened(ledger, config) as records, records.current() as state:
        entry, renderer = sample_record(state, sample), Renderer(LocalTime(_zone(records, config)))
        page = certificate(renderer, state, entry, clock.now(), alone=True)
    out = out or Path(f"certificate-{safe_name(entry.key)}.html")
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise UserError(f"{out} is not an .html file. For a PDF, print that file from a browser.")
    if out.exists() and not force:
        raise UserError(f"{out} exists already. Name another file with --out, or add --force.")
    write_page(out, page)
    simulated = ", simulated" * entry.body.simulated
    print(f"Wrote {out} ({sample_badge(entry.body).word.lower()}{simulated}).")


def _zone(records: "flavorwatch.Ledger", config: Path | None) -> ZoneInfo | None:
    """With no configuration the board's zone stays, since a change of it rewrites every page."""
    from flavorwatch.web.site import Site

    return records.settings.timezone if config else Site(records.layout.board).made_with()[1]
