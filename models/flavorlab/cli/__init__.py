"""The `flavorlab` command. Heavy imports stay inside the commands, so that it starts fast."""

import logging
from importlib.util import find_spec

import typer

from flavorlab.cli.adapt import adapt, pick
from flavorlab.cli.analyses import importance, modules, variance
from flavorlab.cli.breeding import genomic, rank
from flavorlab.cli.classes import fingerprint, perceptron
from flavorlab.cli.compare import compare, learning_curve
from flavorlab.cli.network import network
from flavorlab.cli.panel import panel
from flavorlab.cli.sparse import sparse
from flavorlab.cli.train import train, wrap
from flavorwatch.cli.running import new_app, run_app
from flavorwatch.errors import UserError
from flavorwatch.wording import printable

app = new_app("Build, compare and explain the models that flavorwatch scores.")
_BUILDING = train, wrap, adapt, pick, compare, learning_curve, panel
_STUDYING = variance, importance, modules, genomic, rank, perceptron, fingerprint, sparse, network
for command in (*_BUILDING, *_STUDYING):
    app.command()(command)


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warns = record.levelno >= logging.WARNING
        typer.echo("Warning: " * warns + printable(record.getMessage()), err=warns)


@app.callback()
def _prepare(context: typer.Context) -> None:
    log = logging.getLogger("flavorlab")
    log.handlers = [_Terminal()]
    log.setLevel(logging.INFO)
    if not all(find_spec(library) for library in ("sklearn", "onnx", "xgboost")):
        raise UserError("flavorlab needs its libraries. In the checkout: pip install '.[train]'")


def main() -> None:
    """Run the command line."""
    run_app(app)
