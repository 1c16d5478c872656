"""`flavorlab train` and `flavorlab wrap`: the two ways to a bundle."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import flavorlab
from flavorlab.cli import options
from flavorwatch.cli.options import Cluster
from flavorwatch.parallel import workers


def train(
    target: options.Targets,
    out: options.OutBundle,
    table: options.OptionalTable = None,
    ledger: options.Ledger = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="The kind of model.")] = "default",
    features: options.Features = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    group: options.Group = None,
    bench: options.Bench = None,
    classify: options.Classify = False,
    quantity: options.Holds = None,
    unit: options.Unit = None,
    method: options.MethodFile = None,
    simulated: options.Simulated = False,
    folds: options.FoldCount = 10,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Train, validate and export a model, with a report to sign."""
    columns = group, ignore, bench, quantity, unit, method, features, classify, simulated
    source = flavorlab.Source(table, ledger, *columns, keep=keep)
    with workers(jobs, cluster):
        flavorlab.train(source, target, out, model=model, folds=folds, seed=seed)


def wrap(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL.onnx", help="A model exported elsewhere.")
    ],
    table: Annotated[
        Path,
        typer.Argument(
            metavar="TABLE", help="Samples that it never saw, with its inputs in order."
        ),
    ],
    target: Annotated[
        list[str],
        typer.Option(metavar="COL", help="What it predicts. Repeats, in the order of its outputs."),
    ],
    out: options.OutBundle,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="LABEL", help="Each class, in the order of its outputs."),
    ] = None,
    ignore: options.Ignore = None,
    bench: options.Bench = None,
    quantity: options.Holds = None,
    unit: options.Unit = None,
    method: options.MethodFile = None,
    simulated: options.Simulated = False,
) -> None:
    """Make a bundle of an ONNX model that was exported elsewhere.

    The table gives the inputs' names and the domain. If it has the target's column, it gives the
    accuracy and the intervals too.
    """
    from flavorlab.data.table import table_set
    from flavorlab.export.external import read_external
    from flavorlab.training.api import publish
    from flavorlab.training.wrapping import reference_datasets, wrap_models
    from flavorlab.training.writing import check_destination

    check_destination(out)
    foreign = read_external(model, tuple(classes or ()))
    datasets = reference_datasets(table, target, ignore or (), foreign)
    study = replace(table_set(datasets, quantity, unit, bench or (), method), simulated=simulated)
    validation = f"the rows of {table.name}, taken to be new to the model"
    publish(out, study, wrap_models(study, foreign), validation)
