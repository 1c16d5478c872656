"""`watch`, `process`, `retry` and `init`: taking runs into the ledger."""

import signal
import threading
from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.cli.ledgers import conclude, note_waiting, opened
from flavorwatch.cli.options import Config, Ledger, MethodFile, Models
from flavorwatch.errors import UserError


def watch(
    folder: Annotated[Path | None, typer.Argument(help="The instrument's folder.")] = None,
    ledger: Ledger = None,
    method: MethodFile = None,
    model: Models = None,
    config: Config = None,
) -> None:
    """Process each run that lands in a folder, until stopped."""
    stop = threading.Event()
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: stop.set())

    from flavorwatch.daemon.reloading import Reloader
    from flavorwatch.daemon.startup import serve
    from flavorwatch.daemon.systemd import start_logging
    from flavorwatch.settings import resolve

    start_logging()
    options = {"folder": folder, "ledger": ledger, "method": method, "models": tuple(model or ())}
    serve(Reloader(config, lambda: resolve(config, **options)), stop)


def process(
    paths: Annotated[list[Path], typer.Argument(help="Runs, or folders of them.")],
    ledger: Ledger = None,
    method: MethodFile = None,
    model: Models = None,
    config: Config = None,
) -> None:
    """Process files and folders once.

    A run that the ledger already holds is left as it is, unless it is given a method or a model
    that it has not had. Its earlier results then stay in the history.
    """
    with opened(ledger, config, create=True) as records:
        tally = records.process(paths, method=method, models=model or ())
    note_waiting(tally.waiting)
    counts = f"{len(tally.processed)} processed, {tally.known} known already"
    conclude(
        tally.refused, f"{counts}, {len(tally.refused)} refused. Ledger: {records.layout.catalog}"
    )


def retry(
    names: Annotated[list[str] | None, typer.Argument(help="File names or run ids.")] = None,
    ledger: Ledger = None,
    config: Config = None,
) -> None:
    """Read refused files again: those named, or all."""
    with opened(ledger, config) as records:
        tally = records.retry(names or ())
    conclude(
        tally.refused, f"{len(tally.processed)} processed, {len(tally.refused)} still refused."
    )


def init(
    file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("flavorwatch.toml"),
) -> None:
    """Write a commented configuration file."""
    if file.exists():
        raise UserError(f"{file} exists already. Edit it, or name another file.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes((Path(__file__).parents[1] / "example.toml").read_bytes())
    print(f"Wrote {file}. Set its folder, then run: flavorwatch watch --config {file}")
