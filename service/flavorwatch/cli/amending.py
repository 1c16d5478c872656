"""`amend`, `maintenance` and `limits`: what people add to the ledger."""

from datetime import datetime
from typing import Annotated

import typer

from flavorwatch.cli.batches import conclude, progress_bar
from flavorwatch.cli.options import Config, Ledger, Reason, Who, author, required, time_option
from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError


def amend(
    name: Annotated[str, typer.Argument(help="A run (its file name or run id), or a sample.")],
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
    release: Annotated[bool, typer.Option("--release", help="Release the sample.")] = False,
    hold: Annotated[bool, typer.Option("--hold", help="Hold the sample.")] = False,
    automatic: Annotated[
        bool, typer.Option("--automatic", help="Withdraw a release or hold.")
    ] = False,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Correct a run, or release or hold a sample. Nothing is overwritten."""
    from flavorwatch.bookkeeping import amendments
    from flavorwatch.bookkeeping.book import Book
    from flavorwatch.bookkeeping.recipe import Recipe
    from flavorwatch.daemon.batch import Batch
    from flavorwatch.ledger.records import SampleRecord
    from flavorwatch.release.outcomes import Release
    from flavorwatch.settings import resolve

    corrects = bool(sample_id or role or values) or exclude is not None
    if corrects + release + hold + automatic != 1:
        raise UserError(
            "Give either corrections (--sample-id, --role, --set, --exclude, --include) "
            "or one of --release, --hold and --automatic."
        )
    settings, reason, who = resolve(config, ledger=ledger), required(reason), author(who)
    book = Book.existing(settings.ledger)
    with book.change(who, reason) as change:
        if corrects:
            amendments.correct(change, name, sample_id, role, values or [], exclude)
        else:
            state = Release.RELEASED if release else Release.HELD if hold else None
            amendments.decide(change, name, state, reason, who)
    with progress_bar() as progress:
        tally = Batch(book, Recipe(zone=settings.timezone), settings, progress).run([], who, reason)
    changed = [
        (key, each) for (_, key), each in change.records.items() if isinstance(each, SampleRecord)
    ]
    if changed:
        rows = [(key, each.release or "has no runs now", each.reason) for key, each in changed]
        print_table(["sample_id", "release", "reason"], rows)
    conclude(tally, f"Recorded under {who}; {len(changed)} samples changed.")


def maintenance(
    work: Annotated[str, typer.Argument(help='What was done, such as "column trimmed".')],
    at: Annotated[datetime | None, time_option("When it was done, if not now")] = None,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Record work on the instrument, which the control charts then show."""
    from flavorwatch import clock
    from flavorwatch.bookkeeping.book import Book
    from flavorwatch.ledger.records import MaintenanceRecord
    from flavorwatch.settings import resolve

    settings = resolve(config, ledger=ledger)
    done_at = clock.to_utc(at, settings.timezone) if at else clock.now()
    with Book.existing(settings.ledger).change(author(who), work) as change:
        change.add_maintenance(MaintenanceRecord(done_at, work))
    print(f"Recorded for {done_at:%Y-%m-%d %H:%M} UTC.")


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
    from flavorwatch import clock
    from flavorwatch.bookkeeping.book import Book
    from flavorwatch.bookkeeping.checks import reference_limits
    from flavorwatch.settings import resolve

    settings = resolve(config, ledger=ledger)
    start = clock.to_utc(since, settings.timezone) if since else datetime.min
    end = clock.to_utc(until, settings.timezone) if until else datetime.max
    with Book.existing(settings.ledger).change(author(who), "control limits were frozen") as change:
        frozen = reference_limits(change.state.index, start, end, measure or [""])
        for record in frozen:
            change.freeze(record)
    print_table(
        ["method", "measure", "mean", "sd", "QCs", "applies after (UTC)"],
        [
            (r.method_name, x.measure, x.mean, x.sd, x.count, r.until)
            for r in frozen
            for x in r.limits
        ],
    )
