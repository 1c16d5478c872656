"""The commands that study classes: `perceptron` and `fingerprint`."""

import re
from typing import Annotated

import typer

from flavorlab.cli import options
from flavorlab.data.choices import FeatureSet
from flavorwatch.cli.options import Cluster
from flavorwatch.errors import UserError
from flavorwatch.parallel import workers


def perceptron(
    target: options.Target,
    out: options.OutFolder,
    table: options.OptionalTable = None,
    ledger: options.Ledger = None,
    features: options.Features = None,
    group: options.Group = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    hidden: Annotated[
        list[str] | None,
        typer.Option(
            metavar="UNITS", help="Hidden layers to try. Repeats.  [default: 4; 8; 4,4; 4,13]"
        ),
    ] = None,
    subsamplings: Annotated[
        int, typer.Option(min=1, max=100_000, help="Random splits; the paper has 1000.")
    ] = 100,
    permutations: Annotated[
        int, typer.Option(min=0, max=100_000, help="Shufflings of the labels; the paper has 1000.")
    ] = 100,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Class samples by a perceptron, with its design and inputs chosen in double validation."""
    from flavorlab.analyses.class_data import load_classes
    from flavorlab.analyses.perceptron.report import FILES, perceptron_report
    from flavorlab.analyses.perceptron.study import ARCHITECTURES, study_perceptrons
    from flavorlab.cli.console import begin_report, fit_progress, show_report
    from flavorlab.data.source import Source

    layers = list(dict.fromkeys(map(_hidden_layers, hidden))) if hidden else ARCHITECTURES
    source = load_classes(
        Source(table, ledger, group, ignore, keep=keep, features=features), target
    )
    begin_report(out, "perceptron", FILES, source.notes)
    with workers(jobs, cluster), fit_progress() as progress:
        study = study_perceptrons(
            source.samples, layers, subsamplings, permutations, seed, progress
        )
    show_report(perceptron_report(source, study), out)


def fingerprint(
    target: options.Target,
    out: options.OutFolder,
    table: options.OptionalTable = None,
    ledger: options.Ledger = None,
    features: Annotated[FeatureSet, typer.Option(help="From a ledger.")] = FeatureSet.FINGERPRINT,
    reference: Annotated[
        str | None,
        typer.Option(metavar="CLASS", help="The control to compare with.  [default: the first]"),
    ] = None,
    experiment: Annotated[
        str | None,
        typer.Option(
            metavar="COL", help="Each row's experiment or batch; in a ledger, also 'day'."
        ),
    ] = None,
    group: options.Group = None,
    ignore: options.Ignore = None,
    keep: options.Keep = None,
    span: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="FIRST LAST", help="Use only the inputs from one to the other."),
    ] = None,
    normalise: Annotated[
        bool, typer.Option(help="Divide each row by its total, unless any value is negative.")
    ] = True,
    folds: options.FoldCount = 9,
    trees: Annotated[
        int, typer.Option(min=50, max=100_000, help="Trees in a forest; the paper has 2000.")
    ] = 500,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Find whether classes' fingerprints differ, how far, how consistently, and in what."""
    from flavorlab.analyses.class_data import load_classes, position
    from flavorlab.analyses.fingerprint.margins import Forests
    from flavorlab.analyses.fingerprint.report import FILES, fingerprint_report
    from flavorlab.analyses.fingerprint.study import as_fingerprints, study_fingerprints
    from flavorlab.cli.console import begin_report, fit_progress, show_report
    from flavorlab.data.source import Source
    from flavorlab.validation.folds import Folds

    origin = Source(table, ledger, group, ignore, keep=keep, features=features if ledger else None)
    source = load_classes(origin, target, experiment)
    source = as_fingerprints(source.spanning(*span) if span else source, normalise=normalise)
    classes = source.samples.classes
    control = classes[position(reference, classes, "a class") if reference else 0]
    begin_report(out, "fingerprint", FILES, source.notes)
    with workers(jobs, cluster), fit_progress() as progress:
        study = study_fingerprints(
            source.samples, control, Folds(folds, seed), Forests(trees, seed), progress
        )
    show_report(fingerprint_report(source, study), out)


def _hidden_layers(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\s*[1-9]\d?(\s*[,-]\s*[1-9]\d?){0,2}\s*", text):
        raise UserError(f"--hidden {text!r}: give up to three layers of 1 to 99 units, as in 4,13.")
    return tuple(map(int, re.findall(r"\d+", text)))
