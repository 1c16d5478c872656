"""The report on a trained model, for a QC manager to sign."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from flavorlab.data.training_set import TrainingSet
from flavorlab.report.page import Block, Caution, Grid, Section, write_page
from flavorlab.training.evidence import evidence
from flavorlab.training.predictor import TrainedModel
from flavorwatch.files import replacing
from flavorwatch.method.loading import method_version
from flavorwatch.scoring.bundle import SIMULATED, Bundle
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.manifest import Manifest
from flavorwatch.scoring.summary import accuracy_text, form_name, input_extents
from flavorwatch.wording import listing

_LINE = "_" * 28


def write_report(
    path: Path, bundle: Bundle, study: TrainingSet, trained: Sequence[TrainedModel]
) -> None:
    """Write what a model was trained on, how well it does, where it errs and what matters."""
    cautions = [SIMULATED if study.simulated else None, *bundle.manifest.warnings]
    summary: list[Block] = [*map(headline, trained), *(Caution(text) for text in cautions if text)]
    sections = [
        Section("Summary", summary),
        Section("What it was trained on", list(_training(bundle, study))),
        *(
            Section(form_name(each.predictor, each.inputs), evidence(each, study))
            for each in trained
        ),
        approval(bundle),
    ]
    with replacing(path) as temporary:
        write_page(
            temporary, f"Model {bundle.name}", sections, subtitle=f"Version {bundle.version}"
        )


def approval(bundle: Bundle) -> Section:
    """Return the lines for signatures."""
    roles = [(role, _LINE, _LINE, _LINE[:14]) for role in ("Trained by", "Approved by")]
    scope = (
        f"This applies to version {bundle.version} alone, which the ledger records with "
        "every prediction. Training or adapting again makes another version."
    )
    return Section("Approval", [scope, Grid(["Role", "Name", "Signature", "Date"], roles)])


def input_ranges(manifest: Manifest) -> Grid:
    """Return every input, with the range that the model knows."""
    extents = input_extents(manifest)
    ranges = [
        (each.name, each.kind, *(f"{value:.4g}" for value in (e.low, e.median, e.high)))
        for each in manifest.inputs
        for e in [extents[each.name]]
    ]
    return Grid(["Input", "Quantity", "Lowest", "Median", "Highest"], ranges, "Every input")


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
    """Return a warning if a predictor is withheld for being no better than a guess."""
    name, reason = form_name(trained.predictor, trained.inputs), trained.predictor.withheld
    return reason and f"{name}: {reason} Its predictions are withheld."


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
    yield input_ranges(manifest)
    if study.left_out:
        yield Grid(
            ["Run", "Reason"],
            sorted(study.left_out, key=lambda pair: pair[::-1]),
            "Runs that were left out",
        )
