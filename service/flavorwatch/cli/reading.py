"""`sql` and `status`: reading the ledger."""

import json
import sys
import time
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Ledger
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError
from flavorwatch.wording import printable

if TYPE_CHECKING:
    from flavorwatch.interface.status import Holdings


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


def status(
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 unless all is well.")] = False,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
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
                ("Problem" if name in beat.alarms else "Waiting", text)
                for name, text in beat.problems.items()
                if not (found.gap and found.gap in text)
            ),
            *(("Waiting", f"{path}: {why}") for path, why in beat.waiting.items()),
        ]
    else:
        lines.append(("Daemon", "none has run on this ledger"))
    if held := found.holdings:
        lines += [
            (
                "Runs",
                f"{held.processed} processed ({held.flagged} flagged), {held.refused} refused",
            ),
            *([("Last run", held.last_run)] if held.last_run else []),
            *_sample_lines(held),
            *(("Refused", refusal) for refusal in held.last_refusals),
        ]
        for subject, figures in held.agreement.items():
            lines.append(("Model", f"{subject}: {figures}"))
            lines += [("Problem", f"{subject}: {figures.alert}")] if figures.alert else []
    lines += [("Problem", found.gap)] if found.gap else []
    for name, text in lines:
        print(f"{name + ':':<10}{printable(text)}")
    is_well = beat and beat.is_well(time.time()) and "Problem" not in dict(lines)
    if found.gap or (check and not is_well):
        raise typer.Exit(1)


def _sample_lines(held: "Holdings") -> list[tuple[str, str]]:
    """Count the lots that may ship apart from the released ones, which need not be the same."""
    if not held.samples:
        return [("Samples", "none")]
    stopped, unfit = sum(held.samples.values()) - held.may_ship, held.released_but_stopped
    caveats = {"released": f" ({unfit} of which may not ship)"} if unfit else {}
    states = (f"{count} {state}{caveats.get(state, '')}" for state, count in held.samples.items())
    why = f", and {stopped} may not: the view `gates` says why" if stopped else ""
    return [("Samples", ", ".join(states)), ("Shipping", f"{held.may_ship} may ship{why}")]
