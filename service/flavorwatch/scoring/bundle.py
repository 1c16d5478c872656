"""A bundle: a folder of ONNX files and their manifest, verified whole before it answers."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import overload

import numpy as np

from flavorwatch.errors import UserError
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import parse_method
from flavorwatch.scoring.form import Form
from flavorwatch.scoring.manifest import MANIFEST_FILE, Manifest, Predictor, parse_manifest
from flavorwatch.scoring.prediction import Features, Prediction, PredictionStatus
from flavorwatch.scoring.readings import Readings, read_features, sheet_value
from flavorwatch.scoring.session import Session
from flavorwatch.scoring.tabular import Columns, read_columns, table_of
from flavorwatch.tables.table import Table
from flavorwatch.tables.text import read_bytes
from flavorwatch.wording import listing

MAX_FILE_MB = 500
SIMULATED = "Trained on simulated data: a demonstration, not a measurement."
_CHECK_TOLERANCE = 1e-4
_REMEDY = "Copy or train the bundle again."


@dataclass(frozen=True)
class Bundle:
    """`version` is the hash of the manifest, which holds the hashes of the other `files`."""

    folder: Path
    version: str
    manifest: Manifest = field(repr=False)
    method: Method | None = field(repr=False)
    files: Mapping[str, bytes] = field(repr=False)
    forms: Mapping[str, Sequence[Form]] = field(repr=False, compare=False)

    @property
    def name(self) -> str:
        return self.manifest.name

    @overload
    def predict(self, samples: Features) -> tuple[Prediction, ...]: ...

    @overload
    def predict(
        self, samples: Table | Columns, unit: str | None = None
    ) -> list[tuple[Prediction, ...]]: ...

    def predict(
        self, samples: Features | Table | Columns, unit: str | None = None
    ) -> tuple[Prediction, ...] | list[tuple[Prediction, ...]]:
        """Return a prediction of each target for one run, or a list of those for a table's rows.

        A table may be a data frame or a mapping of columns. `unit` is that of amounts whose headers
        name none.
        """
        manifest = self.manifest
        if isinstance(samples, Features):
            try:
                readings = read_features(manifest.inputs, samples)
            except ValueError as error:
                return self.withhold(str(error))
            fault = manifest.noise.fault(samples.compounds) if manifest.noise else None
            batch = sheet_value(samples.bench, manifest.batch_column or "")
            return self.score(replace(readings, batch=batch, gain_fault=fault))
        table = samples if isinstance(samples, Table) else table_of(samples)
        rows = read_columns(manifest.inputs, table, unit).rows
        column = manifest.batch_column and table.find(manifest.batch_column)
        batches = table.texts(column) if column else [""] * len(table)
        return [self.score(Readings(r, batch=b)) for r, b in zip(rows, batches, strict=True)]

    def score(self, readings: Readings) -> tuple[Prediction, ...]:
        """Return a prediction of each target, from values in the order of the manifest's inputs."""
        return tuple(self._score(target, readings) for target in self.forms)

    def withhold(self, reason: str) -> tuple[Prediction, ...]:
        """Return a reason in place of each target's value."""
        return tuple(self._noted(self._withheld(target), reason) for target in self.forms)

    def _score(self, target: str, readings: Readings) -> Prediction:
        values, forms = readings.values, self.forms[target]
        form = next((form for form in forms if form.is_ready(values)), forms[-1])
        answer = form.answer(readings, self._withheld(target))
        notes = [answer.reason]
        if form is not forms[0] and answer.status is PredictionStatus.OK:
            awaited = listing(forms[0].awaited(values))
            why = f"while awaiting {awaited}" if awaited else "which can spare more compounds"
            notes.append(f"From the form that needs fewer bench values, {why}.")
        elif form.predictor.withheld and (awaited := listing(forms[0].awaited(values))):
            notes.append("" if forms[0].predictor.withheld else f"Give {awaited} for a result.")
        if readings.assumed:
            notes.append(f"The model's table named no units, so it was given {readings.assumed}.")
        return self._noted(answer, *notes)

    def _withheld(self, target: str) -> Prediction:
        status = PredictionStatus.WITHHELD
        return Prediction(self.name, self.version, target, status, self.manifest.simulated)

    def _noted(self, prediction: Prediction, *notes: str | None) -> Prediction:
        every = (*notes, SIMULATED if self.manifest.simulated else None)
        return replace(prediction, reason=" ".join(filter(None, every)) or None)


def load_bundle(folder: Path) -> Bundle:
    """Read a bundle, and verify its hashes and its check rows."""
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise UserError(f"{folder} is not a bundle: it has no {MANIFEST_FILE}. Check the path.")
    content = read_bytes(path, MAX_FILE_MB)
    try:
        return _verified(folder, content)
    except UserError:
        # A trainer may have replaced the bundle after its manifest was read.
        if read_bytes(path, MAX_FILE_MB) == content:
            raise
        return load_bundle(folder)


def _verified(folder: Path, content: bytes) -> Bundle:
    manifest = parse_manifest(content, str(folder / MANIFEST_FILE))
    files = {MANIFEST_FILE: content}
    forms: dict[str, list[Form]] = {}
    for predictor in manifest.predictors:
        path = folder / predictor.file
        if not path.is_file() or path.resolve().parent != folder.resolve():
            raise UserError(f"{path} is missing, or is a link out of its bundle. {_REMEDY}")
        files[path.name] = model = read_bytes(path, MAX_FILE_MB)
        if hashlib.sha256(model).hexdigest() != predictor.sha256:
            raise UserError(f"{path} does not match the hash in its manifest. {_REMEDY}")
        try:
            session = _checked_session(model, predictor)
        except UserError as error:
            raise UserError(f"{path}: {error} {_REMEDY}") from error
        forms.setdefault(predictor.target, []).append(Form(predictor, session, manifest.inputs))
    source = f"the method in {folder}"
    method = parse_method(manifest.method, source) if manifest.method else None
    return Bundle(folder, hashlib.sha256(content).hexdigest()[:12], manifest, method, files, forms)


def _checked_session(model: bytes, predictor: Predictor) -> Session:
    session = Session(model)
    expected = np.array([check.outputs for check in predictor.checks])
    found = session.run(np.array([check.row for check in predictor.checks], dtype=np.float64))
    slack = _CHECK_TOLERANCE * np.abs(expected).max()
    if found.shape != expected.shape or not (np.abs(found - expected) <= slack).all():
        raise UserError("The model does not reproduce its check rows.")
    return session
