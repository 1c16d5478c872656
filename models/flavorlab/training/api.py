"""From a table or a ledger to a bundle and its report. Progress and warnings go to the log."""

import logging
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from flavorlab.data.batches import with_batches
from flavorlab.data.source import Source
from flavorlab.data.training_set import TrainingSet
from flavorlab.report.folder import PAGE
from flavorlab.training import report
from flavorlab.training.models import train_models
from flavorlab.training.predictor import TrainedModel
from flavorlab.training.writing import check_destination, write_bundle
from flavorlab.validation.folds import Folds
from flavorwatch.scoring.bundle import Bundle
from flavorwatch.scoring.manifest import Provenance

log = logging.getLogger(__name__)


def train(
    source: Source | str | Path,
    targets: str | Sequence[str],
    out: str | Path,
    *,
    model: str = "default",
    folds: int = 10,
    seed: int = 0,
) -> Bundle:
    """Validate and fit a model of each target, and write its bundle. A bare path is a table."""
    check_destination(Path(out))
    origin = source if isinstance(source, Source) else Source(source)
    data = with_batches(
        origin.load([targets] if isinstance(targets, str) else targets), origin.group
    )
    count = min(folds, *(dataset.fold_group_count for dataset in data.datasets))
    by = dict.fromkeys(filter(None, [data.datasets[0].grouped_by, data.batch_column]))
    grouping = f", grouped by {' and '.join(by)}" if by else ""
    models = train_models(data, model, Folds(folds, seed))
    return publish(Path(out), data, models, f"{count}-fold cross-validation{grouping}, seed {seed}")


def publish(
    out: Path, data: TrainingSet, models: Iterable[TrainedModel], validation: str
) -> Bundle:
    """Log the data, and each model as it is fitted. Then write the bundle and its report."""
    log.info(f"{data.source}: {report.inputs_text(data.inputs)}")
    for reason, files in report.left_out_by_reason(data):
        log.info(f"Left out ({reason}): {files}")
    for note in data.notes:
        log.warning(note)
    trained = []
    for each in models:
        trained.append(each)
        log.info(report.headline(each))
        if warning := report.skill_warning(each):
            log.warning(warning)
    provenance = Provenance(source=data.source, validation=validation, created=str(date.today()))
    bundle = write_with_report(out, data, trained, provenance)
    kind = "a SIMULATED model" if data.simulated else "the model"
    log.info(f"Wrote {kind} {bundle.name} ({bundle.version}) to {out}. Read {out / PAGE}.")
    return bundle


def write_with_report(
    out: Path,
    data: TrainingSet,
    trained: Sequence[TrainedModel],
    provenance: Provenance,
    name: str | None = None,
) -> Bundle:
    """Write a bundle that carries its training set's method and warnings, and its report."""
    bundle = write_bundle(
        out,
        trained,
        provenance,
        name=name or out.resolve().name,
        method=data.method,
        simulated=data.simulated,
        warnings=(*filter(None, map(report.skill_warning, trained)), *data.notes),
        batch_column=data.batch_column,
        noise=data.noise,
        learnt_from=data.learnt_from,
    )
    report.write_report(out / PAGE, bundle, data, trained)
    return bundle
