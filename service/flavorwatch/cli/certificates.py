"""`certificate` and `letterhead`: the paper that goes out with a lot."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.cli.board import zone_of
from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Force, Ledger, Reason, Who
from flavorwatch.errors import UserError
from flavorwatch.wording import listing, printable


class Paper(StrEnum):
    """The sizes of a PDF."""

    A4 = "a4"
    LETTER = "letter"


def certificate(
    sample: Annotated[str, typer.Argument(help="A sample id.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .pdf or .html file.  [default: the sample's name]"),
    ] = None,
    customer: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of several customers of the lot.")
    ] = None,
    pdf: Annotated[bool, typer.Option("--pdf", help="With no --out, write PDF.")] = False,
    paper: Annotated[Paper, typer.Option(case_sensitive=False, help="For a PDF.")] = Paper.A4,
    force: Force = False,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Write a sample's certificate, to print or send: one file for each of its customers."""
    from flavorwatch import clock
    from flavorwatch.files import replacing
    from flavorwatch.ledger.layout import safe_name
    from flavorwatch.release.shipments import for_customer
    from flavorwatch.web.badges import sample_badge
    from flavorwatch.web.certificate import certificate, sample_record
    from flavorwatch.web.local_time import LocalTime
    from flavorwatch.web.pdf import pdf_of
    from flavorwatch.web.rendering import Renderer

    endings = (".pdf",) if pdf else (".pdf", ".html", ".htm")
    if out and (out.suffix.lower() not in endings or out.is_dir()):
        raise UserError(f"{out} is not a {' or '.join(endings[:2])} file. Name one with --out.")
    pages = {}
    with opened(ledger, config) as records, records.current() as state:
        entry = sample_record(state, sample)
        renderer, known = Renderer(LocalTime(zone_of(records, config))), entry.body.customers
        if out and not customer and len(known) > 1:
            raise UserError(
                f"{entry.key} goes to {listing(known)}, and each has a certificate of its own. "
                "Add --customer, or leave out --out."
            )
        customers: tuple[str | None, ...] = (customer,) if customer else known
        for each in customers or (None,):
            own = for_customer(entry.body, each) if each else entry.body
            name = safe_name(f"{entry.key} {own.customers[0]}" if len(known) > 1 else entry.key)
            path = out or Path(f"certificate-{name}.{'pdf' if pdf else 'html'}")
            if path.exists() and not force:
                raise UserError(f"{path} exists already. Name another with --out, or add --force.")
            page = certificate(renderer, state, entry, clock.now(), alone=True, customer=each)
            pages[path] = own, page
    for path, (own, page) in pages.items():
        content = pdf_of(page, paper) if path.suffix.lower() == ".pdf" else page.encode()
        with replacing(path) as temporary:
            temporary.write_bytes(content)
        simulated = ", simulated" * own.simulated
        print(f"Wrote {path} ({sample_badge(own).word.lower()}{simulated}).")


def _note_unknown(fields: Sequence[str], columns: Sequence[str]) -> None:
    """Say which fields no sample has, once any has a sheet. A later sheet may yet bring them."""
    from flavorwatch.tables.table import column_key
    from flavorwatch.tables.text import suggestion

    known = set(map(column_key, columns))
    for name in (name for name in fields if known and column_key(name) not in known):
        note = f"Note: no sample has a column {name!r} yet. {suggestion(name, columns)}"
        print(printable(note), file=sys.stderr)


def letterhead(
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="The lab's name.")] = None,
    address: Annotated[str | None, typer.Option(metavar="TEXT", help="Under the name.")] = None,
    logo: Annotated[str | None, typer.Option(metavar="FILE", help="A PNG or JPEG.")] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A sheet column to print. Repeatable.  [default: lot]"),
    ] = None,
    reason: Reason = "the letterhead was set",
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Set or show what certificates say of the lab, and which sheet columns they print.

    What is not given stays as it is, and "" removes it.
    """
    with opened(ledger, config, who) as records:
        now = records.set_letterhead(
            name=name, address=address, logo=logo, fields=field, reason=reason
        )
        if field:
            columns = records.sql("SELECT DISTINCT unnest(map_keys(sheet)) FROM samples ORDER BY 1")
            _note_unknown(now.fields or (), [name for (name,) in columns.fetchall()])
    fields = ["lot or batch"] if now.fields is None else now.fields
    print(printable(f"Name: {now.name or 'none'}"))
    print(printable(f"Address: {now.address or 'none'}"))
    print(f"Logo: {'yes' if now.logo else 'none'}")
    print(printable(f"Columns: {', '.join(['product', 'customer', *fields])}"))
