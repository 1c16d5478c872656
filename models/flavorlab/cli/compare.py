"""`flavorlab compare` and `flavorlab learning-curve`."""

from typing import Annotated

import typer

from flavorlab.cli import options
from flavorwatch.cli.options import Cluster
from flavorwatch.parallel import workers


def compare(
    table: options.TableFile,
    target: options.Targets,
    out: options.OutFolder,
    models: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The models.  [default: all]")
    ] = None,
    folds: options.FoldCount = 10,
    repeats: options.Repeats = 3,
    group: options.Group = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    classify: options.Classify = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Compare models by repeated, nested cross-validation. Run it again to resume."""
    from flavorlab.analyses.compare.report import FILES, comparison_report
    from flavorlab.analyses.compare.study import ValidationPlan, compare_models
    from flavorlab.cli.console import begin_report, fit_progress, show_report
    from flavorlab.data.dataset import data_notes, load_datasets

    datasets = load_datasets(
        table, target, ignore=ignore, keep=keep, group=group, classify=classify
    )
    saved = begin_report(out, "compare", FILES, data_notes(datasets))
    with workers(jobs, cluster), fit_progress() as progress:
        protocol = ValidationPlan(folds, repeats, seed, saved, progress)
        comparisons = compare_models(datasets, _names(models), protocol)
    show_report(comparison_report(comparisons), out)
    if any(r.failure for c in comparisons for r in (*c.results.values(), *c.random.values())):
        raise typer.Exit(1)


def learning_curve(
    table: options.TableFile,
    target: options.Targets,
    out: options.OutFolder,
    models: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The models.  [default: default]")
    ] = None,
    folds: options.FoldCount = 5,
    repeats: options.Repeats = 3,
    group: options.Group = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    classify: options.Classify = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Show how accuracy grows with the number of samples trained on."""
    from flavorlab.analyses.compare.study import ValidationPlan
    from flavorlab.analyses.learning_curve.report import FILE, learning_curve_report
    from flavorlab.analyses.learning_curve.study import learning_curves
    from flavorlab.cli.console import begin_report, fit_progress, show_report
    from flavorlab.data.dataset import data_notes, load_datasets

    datasets = load_datasets(
        table, target, ignore=ignore, keep=keep, group=group, classify=classify
    )
    saved = begin_report(out, "learning-curve", [FILE], data_notes(datasets))
    with workers(jobs, cluster), fit_progress() as progress:
        protocol = ValidationPlan(folds, repeats, seed, saved, progress)
        points = learning_curves(datasets, _names(models) or ["default"], protocol)
    show_report(learning_curve_report(datasets, points), out)


def _names(lists: list[str] | None) -> list[str]:
    return ",".join(lists or ()).lower().replace(",", " ").split()
