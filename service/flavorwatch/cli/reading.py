"""`sql` and `status`: reading the ledger."""

import json
import sys
import time
from enum import StrEnum
from typing import Annotated

import typer

from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Ledger
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError
from flavorwatch.wording import printable


class Format(StrEnum):
    """How rows are printed."""

    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def sql(
    query: Annotated[str, typer.Argument(help='Such as "select * from runs".')],
    form: Annotated[Format, typer.Option("--format", help="How to print the rows.")] = Format.TABLE,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Query the ledger's views. "show tables" lists them."""
    import duckdb

    from flavorwatch.ledger.connection import one_line

    with opened(ledger, config) as records:
        try:
            answer = records.sql(query)
            header, rows = ([], []) if answer is None else (answer.columns, answer.fetchall())
        except duckdb.Error as error:
            raise UserError(records.gap() or one_line(error)) from error
        if gap := records.gap():
            print(gap, file=sys.stderr)
    if form is Format.JSON:
        print(
            json.dumps(
                [dict(zip(_distinct(header), row, strict=True)) for row in rows], default=_plain
            )
        )
    elif form is Format.CSV:
        from flavorwatch.tables.writing import csv_text

        sys.stdout.write(csv_text(header, rows))
    else:
        print_table(header, rows)


def _distinct(names: list[str]) -> list[str]:
    """Number the repeats of a name, which a JSON object would lose."""
    repeats = (names[:position].count(name) for position, name in enumerate(names))
    return [
        f"{name}_{count}" if count else name for name, count in zip(names, repeats, strict=True)
    ]


def _plain(value: object) -> float | str:
    from decimal import Decimal

    return float(value) if isinstance(value, Decimal) else str(value)


def status(ledger: Ledger = None, config: Config = None) -> None:
    """Say what the daemon is doing, and what the ledger holds. Exits with 1 if it has a gap."""
    with opened(ledger, config) as records:
        found = records.status()
    lines = [("Ledger", str(records.layout.catalog))]
    if beat := found.heartbeat:
        seen = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(beat.beat_s))
        lines += [
            ("Daemon", f"{beat.state(time.time())}, as of {seen}; {beat.queued} files queued"),
            ("Folder", beat.folder),
            ("Method", f"{beat.method or 'none'}; models: {', '.join(beat.models) or 'none'}"),
            *(
                ("Problem", text)
                for text in beat.problems.values()
                if not (found.gap and found.gap in text)
            ),
            *(("Waiting", f"{path}: {why}") for path, why in beat.waiting.items()),
        ]
    else:
        lines.append(("Daemon", "none has run on this ledger"))
    if held := found.holdings:
        states = ", ".join(f"{count} {state}" for state, count in held.samples.items())
        lines += [
            (
                "Runs",
                f"{held.processed} processed ({held.flagged} flagged), {held.refused} refused",
            ),
            *([("Last run", held.last_run)] if held.last_run else []),
            ("Samples", f"{states}; {held.may_ship} may ship" if states else "none"),
            *(("Refused", refusal) for refusal in held.last_refusals),
        ]
        for subject, figures in held.agreement.items():
            lines.append(("Model", f"{subject}: {figures}"))
            lines += [("Problem", f"{subject}: {figures.alert}")] if figures.alert else []
    for name, text in [*lines, *([("Problem", found.gap)] if found.gap else [])]:
        print(f"{name + ':':<10}{printable(text)}")
    if found.gap:
        raise typer.Exit(1)
