"""`export`: results as a file, or as a drop for a LIMS."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.cli.options import Config, Ledger, ledger_folder, time_option
from flavorwatch.errors import UserError


def export(
    file: Annotated[Path, typer.Argument(help="A .csv, .xlsx, .parquet, .duckdb or .mzQC file.")],
    view: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A view to write. Repeatable.")
    ] = None,
    query: Annotated[str | None, typer.Option(metavar="SQL", help="Write this instead.")] = None,
    since: Annotated[datetime | None, time_option("Only what was acquired from then on")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Write results to a file.

    Unless views are named, CSV and Parquet get the view `report`, Excel the everyday views, and
    DuckDB all of them. mzQC gets each run's metrics.
    """
    from flavorwatch import clock
    from flavorwatch.export import export as exporting
    from flavorwatch.export.mzqc import write_mzqc
    from flavorwatch.ledger.connection import open_views
    from flavorwatch.ledger.layout import Layout
    from flavorwatch.ledger.store import Store
    from flavorwatch.settings import resolve

    settings = resolve(config, ledger=ledger)
    layout = Layout.existing(settings.ledger)
    if query and (view or since):
        raise UserError("--query cannot go with --view or --since. Put the condition in the query.")
    if file.resolve() == layout.catalog or file.resolve().is_relative_to(layout.records):
        raise UserError(f"{file} is part of the ledger. Export to another place.")
    if file.exists() and not force:
        raise UserError(f"{file} exists already. Name another file, or add --force.")
    views, start = open_views(layout.folder), since and clock.to_utc(since, settings.timezone)
    if file.suffix.lower() == ".mzqc":
        if query or view:
            raise UserError("mzQC holds run metrics only. Leave out --view and --query.")
        print(
            f"Wrote the metrics of {write_mzqc(Store(layout.folder), file, start)} runs to {file}."
        )
        return
    if query:
        tables = {"query": query.strip().rstrip(";") + "\n"}
    else:
        tables = dict(exporting.views_to_export(views, file, view or [], start))
    exporting.export(views, tables, file)
    print(f"Wrote {', '.join(tables)} to {file}.")


def lims(
    folder: Annotated[Path, typer.Argument(help="The folder that the LIMS reads.")],
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Drop a CSV file of the samples that changed since the last drop. The daemon can do this."""
    from flavorwatch.export.lims import drop_for_lims
    from flavorwatch.ledger.layout import Layout

    path = drop_for_lims(Layout.existing(ledger_folder(ledger, config)), folder)
    print(f"Wrote {path}." if path else "No sample has changed since the last drop.")
