"""The report on a trained model, for a QC manager to sign."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from scipy.stats import binomtest, pearsonr

from flavorlab.data.training_set import TrainingSet
from flavorlab.report.page import Block, Caution, Grid, Section, write_page
from flavorlab.training.evidence import evidence
from flavorlab.training.predictor import TrainedModel
from flavorlab.validation.significance import chance_accuracy
from flavorwatch.files import replacing
from flavorwatch.method.loading import method_version
from flavorwatch.scoring.bundle import SIMULATED, Bundle
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.summary import accuracy_text, form_name
from flavorwatch.wording import listing

_SIGNIFICANCE = 0.05
_LINE = "_" * 28


def write_report(
    path: Path, bundle: Bundle, study: TrainingSet, trained: Sequence[TrainedModel]
) -> None:
    """Write what a model was trained on, how well it does, where it errs and what matters."""
    cautions = [SIMULATED if study.simulated else None, *map(skill_warning, trained), *study.notes]
    summary: list[Block] = [*map(headline, trained), *(Caution(text) for text in cautions if text)]
    roles = [(role, _LINE, _LINE, _LINE[:14]) for role in ("Trained by", "Approved by")]
    sections = [
        Section("Summary", summary),
        Section("What it was trained on", list(_training(bundle, study))),
        *(
            Section(form_name(each.predictor, each.inputs), evidence(each, study))
            for each in trained
        ),
        Section(
            "Approval",
            [
                f"This applies to version {bundle.version} alone, which the ledger records with "
                "every prediction. Training again makes another version.",
                Grid(["Role", "Name", "Signature", "Date"], roles),
            ],
        ),
    ]
    with replacing(path) as temporary:
        write_page(
            temporary, f"Model {bundle.name}", sections, subtitle=f"Version {bundle.version}"
        )


def headline(trained: TrainedModel) -> str:
    """Return a predictor's accuracy in one line."""
    predictor = trained.predictor
    name = form_name(predictor, trained.inputs)
    groups = (
        f" in {predictor.groups} groups"
        if predictor.groups not in (None, predictor.samples)
        else ""
    )
    return f"{name}: {accuracy_text(predictor)}, on {predictor.samples} samples{groups}."


def skill_warning(trained: TrainedModel) -> str | None:
    """Return a warning if the held-out predictions are not clearly better than no model."""
    if not trained.passes:
        return None
    held, samples = trained.passes[0], trained.dataset.sample_count
    if held.classes is None:
        skilled = held.metrics()["r2"] > 0 and (
            pearsonr(held.truth, held.predicted, alternative="greater").pvalue < _SIGNIFICANCE
        )
    else:
        right, chance = round(held.metrics()["accuracy"] * samples), chance_accuracy(held.truth)
        skilled = binomtest(right, samples, chance, alternative="greater").pvalue < _SIGNIFICANCE
    name = form_name(trained.predictor, trained.inputs)
    return None if skilled else f"The model of {name} is not clearly better than a guess."


def inputs_text(inputs: Sequence[Input]) -> str:
    """Return how many inputs there are of each kind, with the first few names."""
    kinds = Counter(each.kind for each in inputs if each.quantity is not Quantity.UNSTATED)
    stated = f" ({listing(f'{count} as {kind}' for kind, count in kinds.items())})" if kinds else ""
    return f"{len(inputs)} inputs{stated}: {listing(each.name for each in inputs)}"


def left_out_by_reason(study: TrainingSet) -> list[tuple[str, str]]:
    """Return each reason for which runs were left out, with the first of their files."""
    files = defaultdict(list)
    for file, reason in study.left_out:
        files[reason].append(file)
    return [(reason, listing(names, 12)) for reason, names in files.items()]


def _training(bundle: Bundle, study: TrainingSet) -> Iterator[Block]:
    manifest, method = bundle.manifest, study.method
    provenance = manifest.provenance
    facts = [
        ("Data", provenance.source),
        ("Inputs", inputs_text(study.inputs)),
        ("Method", f"{method.name} ({method_version(method)})" if method else "none"),
        ("Model", listing(dict.fromkeys(each.model for each in manifest.predictors))),
        ("Validation", provenance.validation),
        ("Made", f"{provenance.created}, with {provenance.software}"),
    ]
    yield Grid(["Item", "Detail"], facts)
    if study.left_out:
        yield Grid(
            ["Run", "Reason"],
            sorted(study.left_out, key=lambda pair: pair[::-1]),
            "Runs that were left out",
        )
