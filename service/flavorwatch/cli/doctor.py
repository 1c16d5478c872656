"""`doctor`: checking an installation."""

from pathlib import Path
from typing import Annotated

import typer

from flavorwatch.cli.options import Config, Ledger, MethodFile, Models
from flavorwatch.wording import printable


def doctor(
    folder: Annotated[Path | None, typer.Argument(help="The instrument's folder.")] = None,
    ledger: Ledger = None,
    method: MethodFile = None,
    model: Models = None,
    test_alert: Annotated[
        bool, typer.Option("--test-alert", help="Also send each address a test.")
    ] = False,
    config: Config = None,
) -> None:
    """Check the folder, permissions, disk, clock, method and models that `watch` would use.

    Exits with 1 if any check fails. Run it as the daemon's user.
    """
    from flavorwatch.daemon.diagnosis import diagnose
    from flavorwatch.settings import resolve

    options = {"folder": folder, "ledger": ledger, "method": method, "models": tuple(model or ())}
    diagnoses = list(diagnose(resolve(config, **options), test_alert=test_alert))
    for each in diagnoses:
        print(f"{'ok' if each.passed else 'FAILED':<7}{each.subject:<8}{printable(each.text)}")
    if not all(each.passed for each in diagnoses):
        raise typer.Exit(1)
