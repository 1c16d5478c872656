"""`flavorlab network`."""

from pathlib import Path
from typing import Annotated

import typer

from flavorlab.cli.options import Ignore, OutFolder, Seed, TableFile
from flavorwatch.errors import UserError


def _columns(flag: str, summary: str) -> object:
    return typer.Option(flag, metavar="COL", help=f"{summary} Repeats.")


def _share(summary: str) -> object:
    return typer.Option(min=0.0001, max=0.5, metavar="SHARE", help=summary)


def network(
    table: TableFile,
    out: OutFolder,
    individual: Annotated[
        str | None,
        typer.Option("--id", metavar="COL", help="Names each individual, whose rows are averaged."),
    ] = None,
    genotypes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One individual a row, one marker a column.")
    ] = None,
    qtls: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Columns trait and marker. Without it, a scan finds them."
        ),
    ] = None,
    sensory: Annotated[
        list[str] | None,
        typer.Option("--sensory", "--target", metavar="COL", help="A sensory trait. Repeats."),
    ] = None,
    brix: Annotated[
        list[str] | None, _columns("--brix", "Lies between chemistry and taste.")
    ] = None,
    metabolite: Annotated[
        list[str] | None, _columns("--metabolite", "A metabolite, whatever its name suggests.")
    ] = None,
    covariate: Annotated[
        list[str] | None, _columns("--covariate", "Correct for it: population, judge or batch.")
    ] = None,
    ignore: Ignore = None,
    log: Annotated[
        bool | None,
        typer.Option(
            "--log/--no-log", help="Log all metabolites, or none.  [default: skewed ones]"
        ),
    ] = None,
    stars_threshold: Annotated[float, _share("The instability that StARS allows.")] = 0.1,
    pc_level: Annotated[float, _share("The significance level of the PC skeleton.")] = 0.05,
    fdr: Annotated[float, _share("The false discovery rate among edges.")] = 0.05,
    consensus_only: Annotated[
        bool, typer.Option("--consensus-only", help="Keep the paper's consensus, untested.")
    ] = False,
    min_lod: Annotated[float, typer.Option(min=0, help="The LOD that an arrow must pass.")] = 1.0,
    seed: Seed = 0,
) -> None:
    """Find which traits depend on which, and how QTLs act through them."""
    from flavorlab.analyses.network.files import FILES, write_network
    from flavorlab.analyses.network.loading import load_study
    from flavorlab.analyses.network.report import cautions, summary, write_report
    from flavorlab.analyses.network.roles import Columns
    from flavorlab.analyses.network.study import Settings, learn_network
    from flavorlab.cli.console import begin_report, warn
    from flavorlab.report.folder import PAGE
    from flavorwatch.tables.reading import read_table

    if qtls and not genotypes:
        raise UserError("--qtls names markers, so it needs their genotypes. Add --genotypes FILE.")
    uses = (sensory, brix, metabolite, covariate, ignore)
    keys = [individual] if individual else []
    loaded = load_study(
        read_table(table, keys=keys),
        Columns(individual, *(names or () for names in uses)),
        read_table(genotypes, keys=keys) if genotypes else None,
        read_table(qtls, keys=["marker"]) if qtls else None,
        log,
    )
    begin_report(out, "network", FILES, loaded.notes)
    settings = Settings(stars_threshold, pc_level, None if consensus_only else fdr, min_lod, seed)
    learnt = learn_network(loaded.study, settings, loaded.to_scan)
    write_network(out, learnt, loaded.logged)
    write_report(out / PAGE, learnt, table.name, loaded.notes)
    warn(cautions(learnt))
    typer.echo(f"{summary(learnt)} See {out / PAGE}")
