"""The commands for breeders: `genomic` and `rank`."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from flavorlab.cli import options
from flavorwatch.cli.options import Cluster
from flavorwatch.errors import UserError
from flavorwatch.parallel import workers

Individual = Annotated[
    str, typer.Option("--id", "--genotype", metavar="COL", help="Names each row's genotype.")
]
Model = Annotated[str, typer.Option(metavar="NAME", help="The model on the chemistry.")]


def genomic(
    table: options.TableFile,
    target: options.Targets,
    genotypes: Annotated[
        Path, typer.Option(metavar="FILE", help="One individual a row, one marker a column.")
    ],
    individual: Individual,
    out: options.OutFolder,
    model: Model = "rkhs",
    folds: options.FoldCount = 10,
    repeats: options.Repeats = 10,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Compare GBLUP from markers with prediction from chemistry, on the same folds."""
    from flavorlab.analyses.compare.study import ValidationPlan
    from flavorlab.analyses.genomic.report import FILE, genomic_report
    from flavorlab.analyses.genomic.study import compare_genomic, read_markers, untyped_notes
    from flavorlab.cli.console import begin_report, fit_progress, show_report
    from flavorlab.data.dataset import data_notes, load_datasets
    from flavorlab.estimators.entry import Task
    from flavorlab.estimators.registry import find_entry

    entry = find_entry(model, Task.REGRESSION)
    datasets = load_datasets(
        table, target, ignore=ignore, keep=keep, group=individual, numeric=True
    )
    markers = read_markers(genotypes, individual)
    saved = begin_report(
        out, "genomic", [FILE], [*data_notes(datasets), *untyped_notes(datasets, markers)]
    )
    with workers(jobs, cluster), fit_progress() as progress:
        protocol = ValidationPlan(folds, repeats, seed, saved, progress)
        comparisons = compare_genomic(datasets, markers, entry, protocol)
    show_report(genomic_report(comparisons, entry.name, len(markers.markers)), out)


def rank(
    table: options.TableFile,
    individual: Individual,
    out: options.OutFolder,
    target: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="A rating of weight 1. Repeats.")
    ] = None,
    weight: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=W", help="A rating and its weight, as in sour=-0.5. Repeats."),
    ] = None,
    model: Model = "default",
    folds: options.FoldCount = 10,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Rank genotypes by an index of predicted ratings. Rows without ratings are candidates."""
    from flavorlab.analyses.rank.report import FILE, selection_report
    from flavorlab.analyses.rank.study import load_population, rank_genotypes
    from flavorlab.cli.console import begin_report, show_report
    from flavorlab.data.dataset import data_notes
    from flavorlab.estimators.entry import Task
    from flavorlab.estimators.registry import find_entry
    from flavorlab.validation.folds import Folds

    weights = dict.fromkeys(target or (), 1.0) | dict(map(_weight, weight or ()))
    if not any(weights.values()):
        raise UserError("The index needs a rating. Add --target COL, or --weight COL=W.")
    entry = find_entry(model, Task.REGRESSION)
    population = load_population(table, individual, weights, ignore or (), keep or ())
    begin_report(out, "rank", [FILE], data_notes(population.datasets))
    with workers(jobs, cluster):
        ranking = rank_genotypes(population, entry, Folds(folds, seed))
    show_report(selection_report(ranking, entry.name), out)


def _weight(text: str) -> tuple[str, float]:
    from flavorwatch.tables.numbers import parse_number

    name, _, number = text.rpartition("=")
    with suppress(ValueError):
        if name and math.isfinite(weight := parse_number(number.strip())):
            return name.strip(), weight
    raise UserError(f"--weight {text!r} is not a column and a number. Write it as sour=-0.5.")
