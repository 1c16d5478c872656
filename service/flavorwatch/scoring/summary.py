"""A bundle in words, for the command line and for reports."""

from collections.abc import Iterable

from flavorwatch.scoring.domain import Extent
from flavorwatch.scoring.inputs import Input, Quantity
from flavorwatch.scoring.manifest import CONFIDENCE, Manifest, Predictor
from flavorwatch.wording import listing


def form_name(predictor: Predictor, inputs: Iterable[Input]) -> str:
    """Return a predictor's target, with the bench values that it takes."""
    bench = [e.name for e in inputs if e.quantity is Quantity.BENCH and e.name in predictor.inputs]
    return predictor.target + (f" (with {listing(bench, 2)})" if bench else "")


def accuracy_text(predictor: Predictor) -> str:
    """Return a predictor's held-out accuracy, or what it rests on if it was adapted."""
    accuracy, margin = predictor.accuracy, predictor.tolerances[0].margin
    interval = f"{CONFIDENCE:.0%} interval +/-"
    if anchors := predictor.anchors:
        text = (
            f"anchored on {anchors.count} samples, {interval} {anchors.correction('').margin:.3g}"
        )
    elif predictor.ranking_only:
        text = "a ranking only"
    elif "accuracy" in accuracy:
        text = f"accuracy {accuracy['accuracy']:.2f} over {len(predictor.classes)} classes"
    elif "r_pooled" in accuracy:
        text = (
            f"r = {accuracy['r_pooled']:z.2f}, R² = {accuracy['r2']:z.2f}, "
            f"bias {accuracy['bias']:+z.2g}, {interval} {margin or 0:.3g}"
        )
    elif "r" in accuracy:
        text = f"r = {accuracy['r']:.2f} within folds, {interval} {margin or 0:.3g}"
    else:
        text = "accuracy not measured"
    return f"withheld ({text})" if predictor.withheld else text


def input_extents(manifest: Manifest) -> dict[str, Extent]:
    """Return each input's training range, from the first predictor that takes it."""
    return {
        name: extent
        for each in reversed(manifest.predictors)
        for name, extent in zip(each.inputs, each.domain.extents, strict=True)
    }


def tolerance_table(
    predictor: Predictor,
) -> tuple[list[str], list[tuple[int, float, float | None]]]:
    """Return the header and the rows of what unmeasured inputs cost."""
    header = [
        f"Unmeasured, of {len(predictor.inputs)}",
        "Loss of accuracy" if predictor.classes else "Loss of r",
        "Least probability in a set" if predictor.classes else "Half width of the interval",
    ]
    return header, [(each.unmeasured, each.loss, each.margin) for each in predictor.tolerances]
