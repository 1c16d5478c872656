"""`flavorlab panel`."""

from typing import Annotated

import typer

from flavorlab.cli import options
from flavorlab.data.choices import FeatureSet
from flavorwatch.cli.options import Cluster
from flavorwatch.parallel import workers


def panel(
    target: options.Targets,
    out: options.OutFolder,
    table: options.OptionalTable = None,
    ledger: options.Ledger = None,
    size: Annotated[
        int | None,
        typer.Option(min=1, help="Compounds to keep.  [default: the fewest that do about as well]"),
    ] = None,
    max_size: Annotated[int, typer.Option(min=1, help="The largest panel to try.")] = 15,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The kind of model.  [default: ridge, or shrinkage-lda]"),
    ] = None,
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
    repeats: options.Repeats = 3,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Find the few compounds worth measuring, and write their method and bundle."""
    from flavorlab.analyses.panel.bundle import BUNDLE, METHOD_FILE, check_products, write_products
    from flavorlab.analyses.panel.report import FILES, panel_report
    from flavorlab.analyses.panel.study import find_panel
    from flavorlab.cli.console import begin_report, show_report, warn
    from flavorlab.data.dataset import input_notes
    from flavorlab.data.source import Source
    from flavorlab.validation.folds import Folds
    from flavorwatch.scoring.bundle import SIMULATED

    features = FeatureSet.COMPOUNDS if ledger else None
    columns = group, ignore, bench, quantity, unit, method, features, classify, simulated
    study = Source(table, ledger, *columns, keep=keep).load(target)
    notes = [SIMULATED] * study.simulated + input_notes(study.datasets)
    own = begin_report(out, "panel", (*FILES, METHOD_FILE), notes)
    check_products(out, own)
    with workers(jobs, cluster):
        passes = [Folds(folds, seed + repeat) for repeat in range(repeats)]
        found = find_panel(study, model, passes, largest=max_size, size=size)
    cautions = write_products(out, own, study, found, seed)
    show_report(panel_report(found, study.source, [*notes, *cautions]), out)
    typer.echo(f"Wrote {out / BUNDLE} and {out / METHOD_FILE}")
    warn(cautions)
