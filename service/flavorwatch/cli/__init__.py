"""The `flavorwatch` command. Heavy imports stay inside the commands, so that it starts fast."""

import os
from typing import Annotated

import typer

from flavorwatch import __version__
from flavorwatch.cli import (
    amending,
    board,
    certificates,
    components,
    demo,
    doctor,
    explaining,
    exporting,
    ledger,
    method,
    models,
    processing,
    reading,
    references,
    reviewing,
    revisiting,
    samples,
    serve,
    specifications,
)
from flavorwatch.cli.output import guard_terminal
from flavorwatch.cli.running import new_app, run_app

app = new_app("Turns a GC-MS's runs into peaks, amounts and predictions that you can query in SQL.")

for command in (
    demo.demo,
    demo.simulate,
    processing.init,
    processing.watch,
    processing.process,
    reading.sql,
    reading.status,
    doctor.doctor,
    explaining.explain,
    serve.serve,
    board.board,
    certificates.certificate,
    certificates.letterhead,
    models.models,
    models.predict,
    exporting.export,
    exporting.lims,
    amending.amend,
    reviewing.integrate,
    reviewing.drop_point,
    reviewing.sign,
    reviewing.sign_off,
    components.components,
    components.compare,
    components.look_back,
    references.accept,
    amending.maintenance,
    amending.limits,
    revisiting.preview,
    revisiting.reprocess,
    processing.retry,
):
    app.command()(command)

app.add_typer(method_app := new_app("Method files."), name="method")
method_app.command()(method.propose)
method_app.command()(method.learn)
method_app.command()(specifications.specifications)
method_app.command()(method.update)

app.add_typer(samples_app := new_app("Sample sheets."), name="samples")
samples_app.command("import")(samples.import_sheet)

app.add_typer(accounts_app := new_app("Who may use the review pages."), name="accounts")
accounts_app.command("list")(serve.list_accounts)
for managing in serve.add, serve.password, serve.role, serve.close:
    accounts_app.command()(managing)

app.add_typer(references.reference_app, name="reference")
app.add_typer(references.library_app, name="library")

app.add_typer(ledger_app := new_app("Verify, repair, back up or move a ledger."), name="ledger")
for upkeep in ledger.verify, ledger.repair, ledger.backup, ledger.relink:
    ledger_app.command()(upkeep)


@app.callback(invoke_without_command=True)
def _version(
    version: Annotated[bool, typer.Option("--version", help="Show it and exit.")] = False,
) -> None:
    if version:
        print(__version__)
        raise typer.Exit


def main() -> None:
    """Run the command line."""
    # Its matrices are small, so threads only spin: with them a screen costs three times as much.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    guard_terminal()
    run_app(app)
