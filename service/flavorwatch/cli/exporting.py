"""`export`: results as a file, or as a drop for a LIMS."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from flavorwatch import clock
from flavorwatch.cli.ledgers import opened
from flavorwatch.cli.options import Config, Force, Ledger, time_option


def export(
    file: Annotated[Path, typer.Argument(help="A .csv, .xlsx, .parquet, .duckdb or .mzQC file.")],
    view: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A view, or wide. Repeatable.")
    ] = None,
    query: Annotated[str | None, typer.Option(metavar="SQL", help="Write this instead.")] = None,
    since: Annotated[datetime | None, time_option("Only what was acquired from then on")] = None,
    force: Force = False,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Write results to a file.

    Unless views are named, CSV and Parquet get the view `report`, Excel the everyday views, and
    DuckDB all of them. mzQC gets each run's metrics. `--view wide` has a row for each sample and
    a column for each compound.
    """
    with opened(ledger, config) as records:
        written = records.export(file, views=view or (), query=query, since=since, force=force)
        print(f"Wrote {written} to {file}.")
        if not since:
            return
        # A refused file has no time of injection, only that of the file.
        query = "SELECT max(acquired_at) FROM runs WHERE status <> 'refused'"
        [(latest,)] = records.sql(query).fetchall()
        if latest and latest < clock.to_utc(since, records.settings.timezone):
            print(
                "Note: it holds no results, since --since goes by the time of injection. "
                f"The latest was at {latest:%Y-%m-%d %H:%M} UTC.",
                file=sys.stderr,
            )


def lims(
    folder: Annotated[Path, typer.Argument(help="The folder that the LIMS reads.")],
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Drop a CSV file of the samples that changed since the last drop. The daemon can do this."""
    with opened(ledger, config) as records:
        path = records.drop_for_lims(folder)
    print(f"Wrote {path}." if path else "No sample has changed since the last drop.")
