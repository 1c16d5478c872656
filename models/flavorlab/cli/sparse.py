"""`flavorlab sparse`."""

from typing import Annotated

import typer

from flavorlab.cli import options
from flavorlab.estimators.sparse.criteria import Criterion
from flavorwatch.cli.options import Cluster
from flavorwatch.parallel import workers


def sparse(
    table: options.TableFile,
    target: options.Targets,
    out: options.OutFolder,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    group: options.Group = None,
    criterion: Annotated[
        list[Criterion] | None,
        typer.Option(help="What chooses the penalty. Repeats.  [default: cv, aic and bic]"),
    ] = None,
    first: Annotated[int, typer.Option(min=1, help="Also stop the lasso at this many.")] = 5,
    log: Annotated[
        bool, typer.Option("--log", help="Log the inputs that are never negative.")
    ] = False,
    folds: options.FoldCount = 10,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Set the lasso, elastic nets and stepwise regression side by side."""
    from flavorlab.analyses.sparse.report import FILES, sparse_report
    from flavorlab.analyses.sparse.study import study_sparse
    from flavorlab.cli.console import begin_report, show_report
    from flavorlab.data.dataset import input_notes, load_datasets
    from flavorlab.estimators.sparse.entries import sparse_entries
    from flavorlab.validation.folds import Folds

    datasets = load_datasets(table, target, ignore=ignore, keep=keep, group=group)
    notes = input_notes(datasets)
    begin_report(out, "sparse", FILES, notes)
    criteria = dict.fromkeys(criterion or (Criterion.CV, Criterion.AIC, Criterion.BIC))
    entries = sparse_entries(criteria, first, log=log)
    with workers(jobs, cluster):
        studies = [study_sparse(dataset, entries, Folds(folds, seed)) for dataset in datasets]
    show_report(sparse_report(studies, notes), out)
