"""The commands that explain a rating: `variance`, `importance` and `modules`."""

from pathlib import Path
from typing import Annotated

import typer

from flavorlab.cli import options
from flavorwatch.cli.options import Cluster
from flavorwatch.parallel import workers

_CLASSES = typer.Option("--classes", metavar="FILE", help="Columns compound and class.")
ClassColumn = Annotated[
    str | None,
    typer.Option(metavar="COL", help="The column of --classes to use.  [default: class]"),
]


def variance(
    table: options.TableFile,
    target: options.Targets,
    classes: Annotated[Path, _CLASSES],
    out: options.OutFolder,
    class_column: ClassColumn = None,
    group: Annotated[
        str | None, typer.Option(metavar="COL", help="Rows that share its value are averaged.")
    ] = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
) -> None:
    """Split each rating's variance among classes of compounds, by REML."""
    from flavorlab.analyses.compound_classes import read_classes
    from flavorlab.analyses.variance.report import FILE, variance_report
    from flavorlab.analyses.variance.study import variance_shares
    from flavorlab.cli.console import begin_report, show_report
    from flavorlab.data.dataset import data_notes, load_datasets

    datasets = load_datasets(table, target, ignore=ignore, keep=keep, group=group, numeric=True)
    inputs, notes = datasets[0].inputs, data_notes(datasets)
    labels = read_classes(classes, class_column, inputs)
    if unclassed := [name for name, label in zip(inputs, labels, strict=True) if not label]:
        notes.append(f"Left out, for want of a class: {'; '.join(unclassed)}.")
    begin_report(out, "variance", [FILE], notes)
    shares = {data.target_name: variance_shares(data, labels) for data in datasets}
    show_report(variance_report(datasets[0].source, shares, notes), out)


def importance(
    table: options.TableFile,
    target: options.Targets,
    out: options.OutFolder,
    classes: Annotated[Path | None, _CLASSES] = None,
    class_column: ClassColumn = None,
    folds: options.FoldCount = 10,
    group: options.Group = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Set each compound's importance in gradient boosting against its effect in BayesA."""
    from flavorlab.analyses.compound_classes import read_classes
    from flavorlab.analyses.importance.report import FILE, importance_report
    from flavorlab.analyses.importance.study import compound_importance
    from flavorlab.cli.console import begin_report, show_report
    from flavorlab.data.dataset import data_notes, load_datasets
    from flavorlab.validation.folds import Folds

    datasets = load_datasets(table, target, ignore=ignore, keep=keep, group=group, numeric=True)
    labels = read_classes(classes, class_column, datasets[0].inputs)
    begin_report(out, "importance", [FILE], data_notes(datasets))
    with workers(jobs, cluster):
        results = [compound_importance(data, Folds(folds, seed)) for data in datasets]
    show_report(importance_report(results, labels), out)


def modules(
    table: options.TableFile,
    out: options.OutFolder,
    classes: Annotated[Path | None, _CLASSES] = None,
    class_column: ClassColumn = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    min_r: Annotated[
        float, typer.Option(min=0.01, max=1, help="The least |r| that makes an edge.")
    ] = 0.4,
    power: Annotated[
        int | None, typer.Option(min=1, max=30, help="Weights are |r| to it.  [default: fitted]")
    ] = None,
) -> None:
    """Find modules of compounds that vary together, and the compounds that link them."""
    from flavorlab.analyses.compound_classes import read_classes
    from flavorlab.analyses.modules.report import FILES, modules_report
    from flavorlab.analyses.modules.study import correlation_network, network_inputs
    from flavorlab.cli.console import begin_report, show_report
    from flavorwatch.tables.reading import read_table

    samples = read_table(table)
    inputs, rows, notes = network_inputs(samples, ignore or (), keep or ())
    labels = read_classes(classes, class_column, inputs)
    begin_report(out, "modules", FILES, notes)
    network = correlation_network(rows, min_r, power)
    show_report(modules_report(samples.source, network, inputs, labels), out)
