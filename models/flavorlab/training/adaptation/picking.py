"""Choosing the samples that are most worth sending to a tasting panel."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from flavorlab.data.source import Source
from flavorlab.training.adaptation.samples import LabSamples, load_samples
from flavorlab.validation.folds import group_means
from flavorwatch.arrays import Floats, Mask
from flavorwatch.errors import UserError
from flavorwatch.scoring.bundle import Bundle, load_bundle
from flavorwatch.scoring.prediction import Prediction
from flavorwatch.scoring.shipped import find_bundle
from flavorwatch.tables.numbers import is_missing


@dataclass(frozen=True)
class Pick:
    """A sample to rate, with its season or panel and what the model says of it."""

    name: str
    batch: str
    predictions: tuple[Prediction, ...]


def pick(bundle: Bundle | str | Path, source: Source | str | Path, count: int = 10) -> list[Pick]:
    """Return up to `count` unrated samples, the most useful first.

    Each stands for as many others as possible, in its predictions and its season or panel. So the
    first is typical, and later ones span the range and the batches. Rated samples count as picked.
    """
    model = bundle if isinstance(bundle, Bundle) else load_bundle(find_bundle(bundle))
    samples = load_samples(source if isinstance(source, Source) else Source(source), model.manifest)
    answers = [model.score(each) for each in samples.readings(model) or ()]
    points = np.array([_coordinates(model, each) for each in answers])
    scored = np.flatnonzero(~np.isnan(points).all(axis=1)) if answers else np.arange(0)
    if not len(scored):
        why = f" {answers[0][0].reason}" if answers else ""
        raise UserError(
            f"{model.name} scores no sample of {samples.source}.{why} If these are another lab's "
            "measurements, run `flavorlab adapt` first, and pick with the model that it writes."
        )
    _, first, numbers = np.unique(samples.numbers[scored], return_index=True, return_inverse=True)
    rows, points = scored[first], group_means(points[scored], numbers)
    points = points[:, ~np.isnan(points).all(axis=0)]
    points = np.nan_to_num((points - np.nanmean(points, 0)) / (np.nanstd(points, 0) + 1e-12))
    batches = samples.batches[rows]
    # A sample of another batch says nothing of this batch's offset, however alike the two are.
    distances = cdist(points, points) + 4 * np.sqrt(points.shape[1]) * (batches[:, None] != batches)
    rated = np.isin(samples.numbers[rows], samples.numbers[_is_rated(model, samples)])
    chosen = rows[_most_representative(distances, rated, count)]
    return [Pick(samples.names[row], str(samples.batches[row]), answers[row]) for row in chosen]


def _coordinates(model: Bundle, predictions: tuple[Prediction, ...]) -> list[float]:
    """Return a sample's values and class probabilities, with NaN where withheld."""
    coordinates: list[float] = []
    for each in predictions:
        classes = model.forms[each.target][0].predictor.classes
        shares = {share.label: share.probability for share in each.probabilities}
        value = np.nan if each.value is None else each.value
        coordinates += [shares.get(label, np.nan) for label in classes] or [value]
    return coordinates


def _is_rated(model: Bundle, samples: LabSamples) -> Mask:
    rated = np.zeros(len(samples.rows), dtype=bool)
    for column in filter(None, map(samples.sheet.find, model.manifest.targets)):
        rated |= [not is_missing(text) for text in samples.sheet.texts(column)]
    return rated


def _most_representative(distances: Floats, taken: Mask, count: int) -> list[int]:
    """Add, one at a time, the sample that most shortens all distances to the nearest one taken."""
    taken, chosen = taken.copy(), []
    for _ in range(min(count, int((~taken).sum()))):
        nearest = distances[:, taken].min(axis=1, initial=np.inf)
        totals = np.minimum(distances, nearest[:, None]).sum(axis=0)
        chosen.append(int(np.where(taken, np.inf, totals).argmin()))
        taken[chosen[-1]] = True
    return chosen
