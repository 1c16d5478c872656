"""A bundle for a lab's own measurements, season or panel."""

import logging
from collections.abc import Sequence
from datetime import date
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from flavorlab.data.source import Source
from flavorlab.report.folder import PAGE
from flavorlab.training.adaptation.alignment import (
    MIN_SAMPLES,
    errors_of,
    measured_inputs,
    move_target,
    sound_rows,
)
from flavorlab.training.adaptation.anchoring import MIN_ANCHORS, Rated, fit_anchors, why_refuted
from flavorlab.training.adaptation.report import write_report
from flavorlab.training.adaptation.samples import LabSamples, load_samples
from flavorlab.training.writing import check_destination, save_bundle, write_bundle
from flavorlab.validation.folds import group_means
from flavorwatch.errors import UserError
from flavorwatch.scoring.bundle import Bundle, load_bundle
from flavorwatch.scoring.domain import Ruler
from flavorwatch.scoring.form import Form
from flavorwatch.scoring.manifest import Predictor
from flavorwatch.scoring.prediction import Prediction, PredictionStatus
from flavorwatch.scoring.readings import Readings
from flavorwatch.scoring.shipped import SHIPPED, find_bundle
from flavorwatch.scoring.summary import accuracy_text, form_name
from flavorwatch.wording import Notes

log = logging.getLogger(__name__)
# A lab's values are the model's own if their means are within this many standard deviations of its
# means, as a root mean square, and it scores this share of them as they are.
SAME_UNITS_SHIFT, SCORED_SHARE = 0.4, 0.7


def adapt(bundle: Bundle | str | Path, source: Source | str | Path, out: str | Path) -> Bundle:
    """Write a bundle that takes a lab's measurements, anchored on any ratings among them.

    `bundle` may be a folder or a shipped model's name. A bare path for `source` is a table.
    """
    folder = Path(out)
    check_destination(folder)
    if folder.resolve().parent == SHIPPED.resolve():
        raise UserError(f"{folder} is among the shipped models. Give --out another folder.")
    home = bundle if isinstance(bundle, Bundle) else load_bundle(find_bundle(bundle))
    samples = load_samples(source if isinstance(source, Source) else Source(source), home.manifest)
    notes, readings = Notes(), _as_they_are(home, samples)
    if readings is None:
        model = _moved(home, samples, notes)
        columns = [each.name for each in samples.inputs]
        own = [columns.index(each.name) for each in model.manifest.inputs]
        readings = list(map(Readings, samples.rows[:, own]))
    else:
        model = home
    rated = {
        form: _rated(form, samples, readings) for forms in model.forms.values() for form in forms
    }
    predictors = tuple(_anchored(form.predictor, own) for form, own in rated.items())
    if model is home and not any(len(own.ratings) >= MIN_ANCHORS for own in rated.values()):
        raise UserError(
            f"{samples.source} has {samples.count} samples. Adapting needs {MIN_SAMPLES} to move "
            f"the model to a lab's own measurements, or {MIN_ANCHORS} rated ones that it scores "
            f"as they are. Add samples, or ratings under {', '.join(home.manifest.targets)}."
        )
    _note_targets(predictors, samples, notes)
    done = "anchored on" if model is home else "moved to"
    manifest = model.manifest.model_copy(
        update={
            "name": folder.resolve().name,
            "simulated": home.manifest.simulated or samples.simulated,
            "provenance": home.manifest.provenance.model_copy(
                update={
                    "source": f"{home.name} ({home.version}), {done} {samples.source}",
                    "created": str(date.today()),
                }
            ),
            "predictors": predictors,
            "warnings": home.manifest.warnings,
            "adaptation_notes": tuple(notes),
            "batch_column": samples.batch_column or home.manifest.batch_column,
            "learnt_from": _learnt_from(home, predictors, samples),
        }
    )
    adapted = save_bundle(folder, manifest, model.files)
    write_report(folder / PAGE, adapted, samples, list(rated.values()))
    for note in notes:
        log.warning(note)
    for each in predictors:
        log.info(f"{form_name(each, manifest.inputs)}: {accuracy_text(each)}.")
    kind = "a SIMULATED model" if manifest.simulated else "the model"
    log.info(f"Wrote {kind} {adapted.name} ({adapted.version}) to {folder}. Read {folder / PAGE}.")
    return adapted


def _as_they_are(home: Bundle, samples: LabSamples) -> list[Readings] | None:
    """Return the samples in the model's own units, or None if the model must be moved to theirs."""
    readings = samples.readings(home)
    if samples.count < MIN_SAMPLES:
        # Too few to move it. If they are in other units too, none is scored, and none anchors it.
        return readings or [Readings(np.full(len(samples.inputs), np.nan))] * len(samples.rows)
    numeric = [target for target, forms in home.forms.items() if not forms[0].predictor.classes]
    if readings is None or all(np.isnan(samples.ratings(target)).all() for target in numeric):
        return None
    first = home.forms[numeric[0]][0]
    names = [each.name for each in home.manifest.inputs]
    rows = np.array([r.values for r in readings])[:, list(map(names.index, first.predictor.inputs))]
    ruler, measured = Ruler(first.predictor.domain.extents), measured_inputs(rows)
    shifts = np.mean([ruler.measure(row).deviations for row in rows], axis=0)[measured]
    scored = np.mean([any(p.value is not None for p in home.score(r)) for r in readings])
    alike = scored >= SCORED_SHARE and np.sqrt(np.mean(shifts**2)) <= SAME_UNITS_SHIFT
    return readings if alike else None


def _moved(home: Bundle, samples: LabSamples, notes: Notes) -> Bundle:
    sound = sound_rows(samples)
    notes.name("Left out, as empty or unlike the rest", np.array(samples.names)[~sound].tolist())
    if (count := len(set(samples.numbers[sound]))) < 0.8 * MIN_SAMPLES:
        raise UserError(
            f"Only {count} samples in {samples.source} are sound, and adapting needs "
            f"{MIN_SAMPLES}. {' '.join(notes)} Add samples."
        )
    outcomes = {target: move_target(home, target, samples, sound) for target in home.forms}
    lost = [f"{target}: {why}" for target, why in outcomes.items() if isinstance(why, str)]
    trained = [each for forms in outcomes.values() if not isinstance(forms, str) for each in forms]
    if not trained:
        raise UserError(f"{home.name} cannot be moved to {samples.source}. {lost[0]}")
    notes.extend(f"Left out {why}" for why in lost)
    used = {each.name for one in trained for each in one.inputs}
    absent = (each.name for each in home.manifest.inputs if each.name not in used)
    notes.name("Inputs that are not measured here, or too seldom found", absent)
    with TemporaryDirectory() as scratch:
        return write_bundle(
            Path(scratch),
            trained,
            home.manifest.provenance,
            description=home.manifest.description,
            method=samples.method,
            noise=samples.noise,
        )


def _rated(form: Form, samples: LabSamples, readings: Sequence[Readings]) -> Rated:
    """Return the rated samples that a form scores, before any earlier anchors, a value for each."""
    predictor, count = form.predictor, len(readings)
    ratings = np.full(count, np.nan) if predictor.classes else samples.ratings(predictor.target)
    blank, values = Prediction("", "", "", PredictionStatus.WITHHELD, False), np.full(count, np.nan)
    for row in np.flatnonzero(~np.isnan(ratings)).tolist():
        if form.is_ready(readings[row].values):
            values[row] = np.float64(form.answer(readings[row], blank).value)
    if anchors := predictor.anchors:
        values = (values - anchors.correction("").offset) / anchors.slope
    rows = np.flatnonzero(~np.isnan(values))
    _, first, numbers = np.unique(samples.numbers[rows], return_index=True, return_inverse=True)
    means = [group_means(v[rows], numbers) if len(rows) else v[rows] for v in (values, ratings)]
    names = [samples.names[row] for row in rows[first]]
    return Rated(names, means[0], means[1], samples.batches[rows[first]])


def _anchored(predictor: Predictor, rated: Rated) -> Predictor:
    if len(rated.ratings) < MIN_ANCHORS:
        return predictor
    errors = errors_of(predictor)
    if reason := why_refuted(rated, errors):
        return predictor.model_copy(update={"withheld": reason})
    # A moved predictor has no accuracy of its own, and keeps that mark when anchored again.
    anchors = fit_anchors(rated, errors, moved=not predictor.accuracy)
    return predictor.model_copy(update={"anchors": anchors, "ranking_only": False})


def _learnt_from(
    home: Bundle, predictors: Sequence[Predictor], samples: LabSamples
) -> dict[str, tuple[str, ...]]:
    """Add the rated runs of each anchored target to those that the model already knows."""
    known = dict(home.manifest.learnt_from)
    for target in dict.fromkeys(each.target for each in predictors if each.anchors):
        if rated := list(compress(samples.run_ids, ~np.isnan(samples.ratings(target)))):
            known[target] = tuple(dict.fromkeys([*known.get(target, ()), *rated]))
    return known


def _note_targets(predictors: Sequence[Predictor], samples: LabSamples, notes: Notes) -> None:
    best = {each.target: each for each in reversed(predictors)}.values()
    notes.name(
        "Only a ranking among this lab's samples, with no intervals",
        (each.target for each in reversed(best) if each.ranking_only),
        f"Add ratings of {MIN_ANCHORS} or more samples; `flavorlab pick` says which.",
    )
    notes.name(
        "The ratings are on another scale than the model's, which was stretched to it",
        (each.target for each in best if each.anchors and each.anchors.slope != 1),
    )
    notes.extend(
        f"{each.target}: {each.withheld} Its predictions are withheld."
        for each in best
        if each.withheld
    )
    if any(each.anchors for each in best) and not samples.batch_column:
        notes.append(
            "No column names the rated samples' season or panel, so their offset applies to every "
            "sample. Adapt again when either changes, or add --group."
        )
