"""What an analysis shows in the terminal: its progress, and its result."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table
from rich.text import Text

from flavorlab.report.folder import PAGE, Report, claim_folder
from flavorlab.report.page import cell_text
from flavorwatch.wording import printable

LOG_LINES = 10


@contextmanager
def fit_progress() -> Iterator[Callable[[int, int], None]]:
    """Show a bar in a terminal, and a line at each tenth in a log."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("Fitting", total=None)

        def show(done: int, total: int) -> None:
            first = bar.tasks[0].total is None
            bar.update(task, completed=done, total=total)
            if first and done:
                console.print(f"Resuming: {done} of {total} fits were saved.")
            elif bar.disable and done * LOG_LINES % total < LOG_LINES:
                console.print(f"Fitted {done} of {total}.")

        yield show


def warn(notes: Iterable[str]) -> None:
    """Print notes where they do not mix with the results."""
    for note in notes:
        typer.echo(printable(note), err=True)


def begin_report(folder: Path, command: str, files: Iterable[str], notes: Iterable[str]) -> Path:
    """Claim the output folder and print the notes on the data. Return a place for saved work."""
    own = claim_folder(folder, command, files)
    warn(notes)
    return own


def show_report(report: Report, folder: Path) -> None:
    """Write a report, and print its short tables, findings and cautions."""
    report.write(folder)
    for grid in report.summaries:
        columns = [
            Column(
                Text(name), justify="left" if isinstance(cell, str) else "right", overflow="fold"
            )
            for name, cell in zip(grid.header, grid.rows[0], strict=True)
        ]
        table = Table(*columns, title=Text(grid.caption), title_justify="left", box=box.SIMPLE_HEAD)
        for row in grid.rows:
            table.add_row(*(Text(printable(cell_text(cell, grid.decimals))) for cell in row))
        Console().print(table)
    for finding in report.findings:
        typer.echo(printable(finding))
    warn(report.cautions)
    typer.echo(f"Wrote {', '.join(report.files)} and {PAGE} in {folder}")
