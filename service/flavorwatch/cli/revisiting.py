"""`reprocess` and `preview`: past runs under another method or model."""

from datetime import datetime
from typing import Annotated

import typer

from flavorwatch.cli.ledgers import conclude, note_waiting, opened
from flavorwatch.cli.options import (
    Cluster,
    Config,
    Ledger,
    MethodFile,
    Models,
    Reason,
    Who,
    time_option,
)
from flavorwatch.cli.output import print_table

Names = Annotated[
    list[str] | None, typer.Argument(help="Samples, file names or run ids. The default is all.")
]
Since = Annotated[datetime | None, time_option("Only runs acquired from then on")]


def reprocess(
    names: Names = None,
    reason: Reason = "flavorwatch reprocess",
    since: Since = None,
    method: MethodFile = None,
    model: Models = None,
    from_files: Annotated[bool, typer.Option("--from-files", help="Read the raw files.")] = False,
    cluster: Cluster = None,
    who: Who = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Add new results for past runs. The old ones stay in the history.

    Each run keeps its own method and models, but for those named. It is read from the scans that
    the ledger keeps, or else from its file.
    """
    with opened(ledger, config, who) as records:
        tally = records.reprocess(
            names or (),
            method=method,
            models=model or (),
            since=since,
            reason=reason,
            from_files=from_files,
            cluster=cluster,
        )
    note_waiting(tally.waiting)
    conclude(
        tally.refused,
        f"{len(tally.processed)} reprocessed, {len(tally.refused)} left as they were.",
    )


def preview(
    names: Names = None,
    since: Since = None,
    least_percent: Annotated[float, typer.Option(min=0, help="Hide smaller changes.")] = 1.0,
    method: MethodFile = None,
    model: Models = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Show which past samples a method or model would change. Nothing is recorded."""
    with opened(ledger, config) as records:
        rows, tally = records.preview(
            names or (), method=method, models=model or (), since=since, least_percent=least_percent
        )
    if rows:
        print_table(["sample_id", "what", "now", "would be"], rows)
    count = len({row.sample_id for row in rows})
    conclude(tally.refused, f"{count} samples would change. Nothing was recorded.")
