"""`flavorwatch predict` and `flavorwatch models`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flavorwatch.cli.output import print_table
from flavorwatch.errors import UserError
from flavorwatch.wording import listing, printable

if TYPE_CHECKING:
    from flavorwatch.scoring.bundle import Bundle
    from flavorwatch.scoring.prediction import Prediction
    from flavorwatch.tables.table import Table

_FIELDS = ("model", "target", "status", "reason", "value", "lower", "upper", "label", "probability")
_COLUMNS = (*_FIELDS, "plausible_labels", "drivers", "simulated", "model_version")
_SHOWN_REASONS = 3


def predict(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV or Excel, one sample a row.")],
    model: Annotated[
        list[str], typer.Option(metavar="NAME_OR_DIR", help="A bundle to score. Repeatable.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    unit: Annotated[
        str | None,
        typer.Option(help="The unit of amounts whose headers name none.  [default: the model's]"),
    ] = None,
) -> None:
    """Score a table of compounds. An empty cell is unmeasured, and 0 is not detected."""
    from flavorwatch.scoring.bundle import load_bundle
    from flavorwatch.scoring.shipped import find_bundle
    from flavorwatch.scoring.tabular import read_columns
    from flavorwatch.tables.reading import read_table
    from flavorwatch.tables.writing import write_csv

    _check_out(out, table)
    bundles = [load_bundle(find_bundle(name)) for name in model]
    samples = read_table(table)
    answers, used = [], set()
    for bundle in bundles:
        inputs = bundle.manifest.inputs
        read = read_columns(inputs, samples, unit)
        if absent := [e.name for e, header in zip(inputs, read.headers, strict=True) if not header]:
            typer.echo(f"Warning: no column for {bundle.name}'s {listing(absent)}.", err=True)
        used |= set(read.headers)
        answers.append(bundle.predict(samples, unit))
        for warning in bundle.manifest.warnings:
            typer.echo(f"Warning from training {bundle.name}: {printable(warning)}", err=True)
    kept = _identifying(samples, used, [t for each in bundles for t in each.manifest.targets])
    cells = list(zip(samples.lines, *map(samples.texts, kept), strict=True))
    rows = [(row, p) for row in range(len(samples)) for each in answers for p in each[row]]
    header = [f"table_{name}" if name.lower() in ("line", *_COLUMNS) else name for name in kept]
    write_csv(out, ["line", *header, *_COLUMNS], ((*cells[row], *_cells(p)) for row, p in rows))
    withheld = Counter(p.reason for _, p in rows if p.status == "withheld")
    print(f"Wrote {len(rows)} predictions to {out}, of which {withheld.total()} are withheld.")
    for reason, count in withheld.most_common(_SHOWN_REASONS):
        print(f"  {count}: {printable(str(reason))}")
    for answer in answers:
        for predictions in zip(*answer, strict=True):
            _sum_up(predictions, samples)


def models(
    model: Annotated[
        str | None, typer.Argument(metavar="[NAME_OR_DIR]", help="The bundle to describe.")
    ] = None,
) -> None:
    """List the shipped models, or verify and describe one."""
    from flavorwatch.scoring.bundle import load_bundle
    from flavorwatch.scoring.shipped import find_bundle, shipped_bundles

    if model:
        _describe(load_bundle(find_bundle(model)))
        return
    manifests = {name: load_bundle(path).manifest for name, path in shipped_bundles().items()}
    print_table(
        ["model", "data", "targets", "description"],
        (
            (name, "simulated" if each.simulated else "real", list(each.targets), each.description)
            for name, each in manifests.items()
        ),
    )


def _sum_up(predictions: tuple["Prediction", ...], table: "Table") -> None:
    """Say how one target's predictions agree with its true values, if the table has any."""
    from flavorwatch.scoring.agreement import agreement
    from flavorwatch.tables.numbers import is_missing

    name = printable(f"{predictions[0].model}, {predictions[0].target}")
    if any(each.ranking_only for each in predictions):
        print(f"{name}: only a ranking among this lab's samples, with no intervals.")
    if not (column := table.find(predictions[0].target)):
        return
    try:
        if any(each.label for each in predictions):
            truth = ["" if is_missing(text) else text for text in table.texts(column)]
        else:
            truth = table.numbers(column).tolist()
    except UserError as error:
        typer.echo(f"Warning: {name} is not compared with its true values. {error}", err=True)
        return
    found = agreement(zip(predictions, truth, strict=True))
    if found.count:
        print(f"{name}: {found}.")
    if found.alert:
        typer.echo(f"Warning: {name}: {found.alert}", err=True)


def _check_out(out: Path, table: Path) -> None:
    if out.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UserError(f"Predictions are written as CSV. Give --out {out.with_suffix('.csv')}.")
    if out.exists() and (out.is_dir() or out.stat().st_size):
        if out.is_file() and out.resolve() != table.resolve():
            with out.open("rb") as file:
                if ",".join(_COLUMNS).encode() in file.readline():
                    return
        raise UserError(f"{out} exists and is not an earlier result. Give --out another name.")


def _identifying(table: "Table", used: set[str | None], targets: list[str]) -> list[str]:
    """Return the columns to carry over: the first, the text ones and any true answers."""
    wanted = {table.columns[0], *map(table.find, targets)}
    others = (column for column in table.columns if column not in used)
    return [column for column in others if column in wanted or not table.is_numeric(column)]


def _cells(prediction: "Prediction") -> list[object]:
    return [
        *(getattr(prediction, name) for name in _FIELDS),
        "; ".join(prediction.plausible_labels),
        "; ".join(
            f"{d.name} {d.effect:+.3g} ({'high' if d.high else 'low'})" for d in prediction.drivers
        ),
        str(prediction.simulated).lower(),
        prediction.model_version,
    ]


def _describe(bundle: "Bundle") -> None:
    from flavorwatch.scoring.bundle import SIMULATED
    from flavorwatch.scoring.summary import accuracy_text, form_name, input_extents

    manifest = bundle.manifest
    facts = {
        "model": f"{bundle.name}, version {bundle.version}; hashes and check rows verified",
        "about": manifest.description,
        "caution": SIMULATED if manifest.simulated else "",
        "folder": str(bundle.folder),
        "method": bundle.method.name if bundle.method else "",
        **manifest.provenance.model_dump(),
    }
    for key, text in facts.items():
        if text:
            print(f"{key:<11} {printable(text)}")
    for warning in (*manifest.adaptation_notes, *manifest.warnings):
        print(f"{'warning':<11} {printable(warning)}")
    print()
    print_table(
        ["target", "samples", "held-out accuracy", "inputs", "may be unmeasured", "at a loss of"],
        (
            (
                form_name(each, manifest.inputs),
                each.samples,
                accuracy_text(each),
                len(each.inputs),
                each.tolerances[-1].unmeasured,
                round(each.tolerances[-1].loss, 3),
            )
            for each in manifest.predictors
        ),
    )
    print()
    extents = {name: (e.low, e.median, e.high) for name, e in input_extents(manifest).items()}
    print_table(
        ["input", "quantity", "lowest", "median", "highest"],
        ((e.name, e.kind, *extents[e.name]) for e in manifest.inputs if e.name in extents),
    )
