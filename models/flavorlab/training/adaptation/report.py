"""The report on an adapted model: what was done, on which samples, and what it now gives."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from flavorlab.report.page import Block, Caution, Grid, Section, write_page
from flavorlab.training.adaptation.anchoring import Rated
from flavorlab.training.adaptation.samples import LabSamples
from flavorlab.training.report import approval, input_ranges
from flavorwatch.files import replacing
from flavorwatch.scoring.bundle import SIMULATED, Bundle
from flavorwatch.scoring.manifest import Predictor
from flavorwatch.scoring.summary import accuracy_text, form_name


def write_report(path: Path, bundle: Bundle, samples: LabSamples, rated: Sequence[Rated]) -> None:
    """Write the page. `rated` has the anchors of each of the bundle's predictors."""
    manifest = bundle.manifest
    cautions = [*[SIMULATED] * manifest.simulated, *manifest.adaptation_notes, *manifest.warnings]
    summary: list[Block] = [
        f"This is {manifest.provenance.source}, which has {samples.count} samples.",
        "Its accuracy here has not been measured. The intervals rest on the original model's "
        "errors and on the rated samples below, so compare it with further ratings as they come.",
        *map(Caution, cautions),
    ]
    sections = [
        Section("Summary", summary),
        *(
            Section(form_name(each, manifest.inputs), list(_anchors(each, own)))
            for each, own in zip(manifest.predictors, rated, strict=True)
        ),
        Section("Inputs", [input_ranges(manifest)]),
        approval(bundle),
    ]
    with replacing(path) as temporary:
        write_page(
            temporary, f"Model {bundle.name}", sections, subtitle=f"Version {bundle.version}"
        )


def _anchors(predictor: Predictor, rated: Rated) -> Iterator[Block]:
    text = accuracy_text(predictor)
    yield f"{text[0].upper()}{text[1:]}."
    if (anchors := predictor.anchors) and rated.names:
        corrections = {**anchors.batches, "any other": anchors.other}
        rows = [(name or "none given", c.offset, c.margin) for name, c in corrections.items()]
        yield Grid(["Season or panel", "Offset", "Half width of the interval"], rows, decimals=2)
        after = [
            anchors.slope * value + anchors.correction(batch).offset
            for value, batch in zip(rated.predicted, rated.batches, strict=True)
        ]
        columns = rated.names, rated.batches, rated.ratings, rated.predicted, after
        header = ["Sample", "Season or panel", "Rating", "Before", "After"]
        yield Grid(header, list(zip(*columns, strict=True)), "The anchors", 2)
