"""How both commands end: 0 done, 1 done but some input was refused, 2 a wrong call."""

import io
import sys

import typer

from flavorwatch.errors import RefusedError, UserError
from flavorwatch.wording import printable


def new_app(summary: str) -> typer.Typer:
    """Return a command group with plain help, which spares it the import of Rich."""
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def run_app(app: typer.Typer) -> None:
    """Run a command line, and turn an error that the user can mend into one plain line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (UserError, RefusedError, OSError) as error:
        print(*map(printable, f"Error: {error}".split("\n")), sep="\n", file=sys.stderr)
        sys.exit(2)
