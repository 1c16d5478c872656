"""The phenotyping of Scott et al. (2010): discrimination, distance, consistency and features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import squareform
from sklearn.base import BaseEstimator

from flavorlab.analyses.class_data import ClassData
from flavorlab.analyses.class_samples import ClassSamples
from flavorlab.analyses.components import (
    Components,
    ScoreTests,
    compare_scores,
    informative_components,
    principal_components,
)
from flavorlab.analyses.fingerprint import rankings
from flavorlab.analyses.fingerprint.discrimination import (
    ClassCalls,
    calls_elsewhere,
    calls_in_folds,
    paper_classifiers,
)
from flavorlab.analyses.fingerprint.margins import Forests
from flavorlab.analyses.fingerprint.sammon import SammonMap, sammon_map
from flavorlab.analyses.trials import Progress
from flavorlab.estimators.classifiers.candidates import LabelledRows
from flavorlab.estimators.classifiers.committee import DefaultClassifier
from flavorlab.estimators.classifiers.linear import discriminant_axes
from flavorlab.validation.folds import Folds
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError
from flavorwatch.wording import listing

# Classes that a forest cannot part have a margin about 0, or below, but a distance is positive.
LEAST_DISTANCE = 0.02
FEWEST_IN_EXPERIMENT = 3
MOST_DISCRIMINANT_COMPONENTS = 22


@dataclass(frozen=True)
class Discrimination:
    """Each classifier's calls in folds, and on other experiments by the one it learnt from."""

    in_folds: dict[str, ClassCalls]
    elsewhere: dict[str, dict[str, ClassCalls]]


@dataclass(frozen=True)
class Contrast:
    """One class against the reference. `measures` rank the columns, Welch's F first.

    `experiment_margin` is the mean margin between experiments in these two classes, or NaN.
    """

    label: str
    score_tests: ScoreTests
    discrimination: Discrimination
    margin: float
    experiment_margin: float
    measures: dict[str, Floats]
    welch_p: Floats
    shift: Floats

    @property
    def margin_ratio(self) -> float:
        """The class margin over the experiment margin, or NaN if the experiments look alike."""
        distinct = self.experiment_margin > LEAST_DISTANCE
        return self.margin / self.experiment_margin if distinct else np.nan


@dataclass(frozen=True)
class FingerprintStudy:
    """All the results. Matrices and maps follow the order of `classes`."""

    samples: ClassSamples
    classes: Sequence[str]
    reference: str
    components: Components
    informative: int
    discrimination: Discrimination
    sample_margins: Floats
    margins: Floats
    distances: Floats
    sammon: SammonMap
    discriminant_means: Floats
    contrasts: Sequence[Contrast]


def as_fingerprints(source: ClassData, *, normalise: bool) -> ClassData:
    """Divide each row by its total and average the replicates, as the paper does, and say so."""
    samples, notes = source.samples, list(source.notes)
    if normalise and (samples.rows < 0).any():
        notes.append("Some values are negative, so the rows were not divided by their totals.")
    elif normalise:
        if empty := samples.names[np.nansum(samples.rows, axis=1) == 0].tolist():
            raise UserError(f"No signal in {listing(empty)}, so no fingerprint. Remove such rows.")
        samples = samples.normalised()
        notes.append("Each row was divided by its total; --no-normalise keeps it as measured.")
    averaged = samples.averaged()
    if not averaged.filled_rows().std(axis=0).max() > 0:
        raise UserError("Every sample has the same fingerprint. Add inputs, or --no-normalise.")
    if len(averaged.rows) < len(samples.rows):
        notes.append(f"Replicates were averaged: {len(samples.rows)} rows to {len(averaged.rows)}.")
    if len(set(zip(averaged.groups, averaged.labels, strict=True))) < len(averaged.rows):
        notes.append(
            "Some groups lie in several experiments, and count once in each. If they are the same "
            "material, the margins and P values overstate the evidence."
        )
    return replace(source, samples=averaged, notes=notes)


def study_fingerprints(
    samples: ClassSamples,
    reference: str,
    folds: Folds,
    forests: Forests,
    progress: Progress,
) -> FingerprintStudy:
    """Analyse all the classes together, and then each against the reference."""
    classes, rows = samples.classes, samples.filled_rows()
    progress(0, len(classes))
    models = paper_classifiers(forests.trees, forests.seed)
    together = _discriminate({**models, "default": DefaultClassifier(forests.seed)}, samples, folds)
    margins = forests.pairwise_margins(rows, samples.labels, classes)
    distances = squareform(np.maximum(squareform(margins), LEAST_DISTANCE))
    training = LabelledRows(rows, samples.codes, {}, None, forests.seed)
    axes = discriminant_axes(training, MOST_DISCRIMINANT_COMPONENTS)
    contrasts: list[Contrast] = []
    progress(1, len(classes))
    for label, margin in zip(classes, margins[classes.index(reference)], strict=True):
        if label != reference:
            pair = samples.where(np.isin(samples.labels, [label, reference]))
            tested = together if len(classes) == 2 else _discriminate(models, pair, folds)
            contrasts.append(_contrast(pair, label, tested, margin, forests))
            progress(len(contrasts) + 1, len(classes))
    return FingerprintStudy(
        samples=samples,
        classes=classes,
        reference=reference,
        components=principal_components(rows),
        informative=informative_components(rows),
        discrimination=together,
        sample_margins=forests.sample_margins(rows, samples.labels),
        margins=margins,
        distances=distances,
        sammon=sammon_map(distances, np.random.default_rng(forests.seed)),
        discriminant_means=training.means @ axes,
        contrasts=contrasts,
    )


def _discriminate(
    models: dict[str, BaseEstimator], samples: ClassSamples, folds: Folds
) -> Discrimination:
    return Discrimination(
        {name: calls_in_folds(model, samples, folds) for name, model in models.items()},
        {
            experiment: verdicts
            for experiment in _experiments(samples)
            if (verdicts := calls_elsewhere(models, samples, experiment))
        },
    )


def _experiments(samples: ClassSamples) -> list[str]:
    names, counts = np.unique(samples.experiments, return_counts=True)
    return [str(name) for name in names[counts >= FEWEST_IN_EXPERIMENT]]


def _contrast(
    pair: ClassSamples, label: str, tested: Discrimination, margin: float, forests: Forests
) -> Contrast:
    rows, is_class = pair.filled_rows(), pair.labels == label
    score_tests = compare_scores(rows, is_class, np.random.default_rng(forests.seed))
    welch_f, welch_p = rankings.welch_test(rows, is_class)
    between = squareform(forests.pairwise_margins(rows, pair.experiments, _experiments(pair)))
    return Contrast(
        label=label,
        score_tests=score_tests,
        discrimination=tested,
        margin=margin,
        experiment_margin=between.mean() if between.size else np.nan,
        measures={
            "Welch F": welch_f,
            "Kruskal-Wallis": rankings.kruskal_wallis(rows, is_class),
            "AUC": rankings.area_under_curve(rows, is_class),
            "mutual information": rankings.mutual_information(rows, is_class),
            "ReliefF": rankings.relief(rows, is_class),
            "forest importance": forests.importance(rows, is_class),
            "loading": np.abs(score_tests.best_loadings),
        },
        welch_p=welch_p,
        shift=rows[is_class].mean(axis=0) - rows[~is_class].mean(axis=0),
    )
