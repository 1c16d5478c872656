"""`amend`, `maintenance` and `limits`: what people add to the ledger."""

from datetime import datetime
from typing import Annotated

import typer

from flavorwatch.cli.ledgers import opened, report
from flavorwatch.cli.options import Account, Config, Ledger, Reason, Who, time_option
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError


def amend(
    names: Annotated[
        list[str], typer.Argument(help="A run (its file name or run id), or one or more samples.")
    ],
    reason: Reason,
    sample_id: Annotated[
        str | None, typer.Option(help="The sample that the vial really held.")
    ] = None,
    role: Annotated[
        str | None, typer.Option(help="What the run really was, such as blank.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="COLUMN=VALUE", help="Correct a sheet value. Repeatable."),
    ] = None,
    exclude: Annotated[
        bool | None,
        typer.Option("--exclude/--include", help="Strike the run from all results, or restore it."),
    ] = None,
    release: Annotated[
        bool, typer.Option("--release", help="Override unmet gates, but no specification.")
    ] = False,
    hold: Annotated[bool, typer.Option("--hold", help="Hold the sample.")] = False,
    automatic: Annotated[
        bool, typer.Option("--automatic", help="Withdraw a release or hold.")
    ] = False,
    who: Who = None,
    account: Account = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Correct a run, or release or hold a sample. Nothing is overwritten."""
    corrects = bool(sample_id or role or values) or exclude is not None
    if corrects + release + hold + automatic != 1:
        raise UserError(
            "Give either corrections (--sample-id, --role, --set, --exclude, --include) "
            "or one of --release, --hold and --automatic."
        )
    if corrects and len(names) > 1:
        raise UserError("Correct one run at a time. Only a hold or release takes several samples.")
    with opened(ledger, config, who, account=account) as records:
        if corrects:
            given = dict(map(_assignment, values or ()))
            outcome = records.amend(
                names[0],
                reason=reason,
                sample_id=sample_id,
                role=role,
                values=given,
                excluded=exclude,
            )
        else:
            decide = records.release if release else records.hold if hold else records.automatic
            outcome = decide(names, reason=reason)
    report(outcome, records.author)


def _assignment(text: str) -> tuple[str, str]:
    column, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not column:
        raise UserError(f"--set {text!r} names no column. Write it as --set brix=11.5.")
    return column, value


def maintenance(
    work: Annotated[str, typer.Argument(help='What was done, such as "column trimmed".')],
    at: Annotated[datetime | None, time_option("When it was done, if not now")] = None,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Record work on the instrument, which the control charts then show."""
    with opened(ledger, config, who) as records:
        print(f"Recorded for {records.record_maintenance(work, at=at):%Y-%m-%d %H:%M} UTC.")


def limits(
    since: Annotated[datetime | None, time_option("Start of the reference period")] = None,
    until: Annotated[datetime | None, time_option("Its end, if not the last QC")] = None,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Only the charts with this in their name. Repeatable."),
    ] = None,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Freeze control limits from the sound QCs of a period. Later QCs must keep within them."""
    with opened(ledger, config, who) as records:
        frozen = records.freeze_limits(since=since, until=until, measures=measure or ())
    print_table(
        ["method", "measure", "mean", "sd", "QCs", "applies after (UTC)"],
        [
            (r.method_name, x.measure, x.mean, x.sd, x.count, r.until)
            for r in frozen
            for x in r.limits
        ],
    )
