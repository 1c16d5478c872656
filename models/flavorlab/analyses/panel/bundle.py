"""A short panel as a bundle and a method file."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from flavorlab.analyses.panel.method import compound_of, method_outline, short_method
from flavorlab.analyses.panel.study import Panel
from flavorlab.data.training_set import TrainingSet
from flavorlab.training.api import write_with_report
from flavorlab.training.models import build_estimator
from flavorlab.training.predictor import finish_predictor
from flavorlab.training.report import skill_warning
from flavorlab.training.writing import check_destination
from flavorlab.validation.fitting import fit_model
from flavorwatch.errors import UserError
from flavorwatch.method.loading import method_text
from flavorwatch.scoring.manifest import Provenance
from flavorwatch.wording import Notes

BUNDLE = "bundle"
METHOD_FILE = "method.toml"


def check_products(folder: Path, own: Path) -> None:
    """Refuse to replace a method that differs from the copy in `own`: the lab has edited it."""
    check_destination(folder / BUNDLE)
    method, copy = folder / METHOD_FILE, own / METHOD_FILE
    if method.exists() and not (copy.exists() and copy.read_bytes() == method.read_bytes()):
        raise UserError(f"{method} has changes that would be lost. Choose another --out.")


def write_products(
    folder: Path, own: Path, study: TrainingSet, panel: Panel, seed: int
) -> list[str]:
    """Write the bundle and the method file, and return what the user must know of them.

    The bundle's accuracy and intervals are those of folds that each chose their own panel.
    """
    columns = panel.order[: panel.size]
    inputs = tuple(study.inputs[column] for column in columns)
    trained = []
    for curve in panel.curves:
        few = replace(curve.dataset, inputs=panel.compounds, rows=curve.dataset.rows[:, columns])
        estimator = build_estimator(curve.entry, inputs, seed)
        fitted = fit_model(estimator, few.rows, few.target, few.groups)
        trained.append(
            finish_predictor(few, inputs, fitted, curve.entry.name, curve.chosen, tolerant=False)
        )

    method = short_method(study.method, inputs) if study.method else None
    validation = f"folds that each chose their own inputs from {len(study.inputs)}, seed {seed}"
    provenance = Provenance(source=study.source, validation=validation, created=str(date.today()))
    name = folder.resolve().name
    narrowed = replace(study, datasets=[t.dataset for t in trained], inputs=inputs, method=method)
    write_with_report(folder / BUNDLE, narrowed, trained, provenance, name)
    text = method_text(method) if method else method_outline(name, inputs)
    for place in folder, own:
        (place / METHOD_FILE).write_text(text, encoding="utf-8")

    notes = Notes(filter(None, map(skill_warning, trained)))
    if study.method:
        absent = (each.name for each in inputs if not compound_of(study.method, each))
        notes.name("Not in the method", absent, "Give their values in the sample sheet.")
    if not method:
        notes.append(f"{METHOD_FILE} is an outline: fill in the retention times of your column.")
    return notes
