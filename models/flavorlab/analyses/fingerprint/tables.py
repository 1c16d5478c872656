"""The tables of `flavorlab fingerprint`."""

import warnings
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.stats import ConstantInputWarning, false_discovery_control, spearmanr

from flavorlab.analyses.fingerprint.study import Contrast, Discrimination, FingerprintStudy
from flavorlab.report.page import Grid

ALL_CLASSES = "all classes"


def variance_shares(study: FingerprintStudy) -> Grid:
    """Return each principal component's share of the variance."""
    return Grid(
        ("component", "share", "informative"),
        [(i + 1, s, i < study.informative) for i, s in enumerate(study.components.shares)],
    )


def score_tests(study: FingerprintStudy) -> Grid:
    """Return the tests on the scores of each class's PCA with the reference."""
    return Grid(
        (
            *("class", "informative PCs", "best PC", "its share", "parted by an axis"),
            *("axis P", "Mann-Whitney P", "Mahalanobis distance", "Mahalanobis P"),
        ),
        [
            (
                *(label, t.informative, t.best + 1, t.best_share, t.axis_accuracy),
                *(t.axis_p, t.mann_whitney_p, t.mahalanobis, t.mahalanobis_p),
            )
            for label, t in ((c.label, c.score_tests) for c in study.contrasts)
        ],
        f"Each class against {study.reference}, in a PCA of those two alone.",
    )


def classifiers(study: FingerprintStudy) -> Grid:
    """Return each classifier's cross-validated accuracy."""
    return Grid(
        ("comparison", "model", "samples", "accuracy", "chance", "P"),
        [
            (comparison, model, len(v.truth), v.accuracy, v.chance, v.p)
            for comparison, tested in comparisons(study).items()
            for model, v in tested.in_folds.items()
        ],
    )


def confusions(study: FingerprintStudy) -> Grid:
    """Return the cells of every confusion matrix that are not empty."""
    return Grid(
        ("comparison", "model", "true", "predicted", "samples"),
        [
            (comparison, model, study.classes[true], study.classes[predicted], count)
            for comparison, tested in comparisons(study).items()
            for model, verdicts in tested.in_folds.items()
            for (true, predicted), count in np.ndenumerate(verdicts.confusion(study.classes))
            if count
        ],
    )


def across_experiments(study: FingerprintStudy) -> Grid:
    """Return the accuracy of models trained on one experiment and tested on the others."""
    return Grid(
        ("comparison", "trained on", "model", "samples", "accuracy", "chance", "P"),
        [
            (comparison, experiment, model, len(v.truth), v.accuracy, v.chance, v.p)
            for comparison, tested in comparisons(study).items()
            for experiment, verdicts in tested.elsewhere.items()
            for model, v in verdicts.items()
        ],
    )


def margin_ratios(study: FingerprintStudy) -> Grid:
    """Return each class's margin from the reference, beside that between its experiments."""
    return Grid(
        ("class", "class margin", "experiment margin", "ratio"),
        [(c.label, c.margin, c.experiment_margin, c.margin_ratio) for c in study.contrasts],
        "Under a ratio of 1, the experiments differ more than the classes do. There is no ratio "
        "where a forest cannot tell the experiments apart.",
    )


def margins(study: FingerprintStudy) -> Grid:
    """Return the forest margin of each pair of classes, and its length on the Sammon map."""
    points = study.sammon.points
    return Grid(
        ("class", "other class", "margin", "map distance"),
        [
            (first, second, study.margins[i, j], np.linalg.norm(points[i] - points[j]))
            for (i, first), (j, second) in combinations(enumerate(study.classes), 2)
        ],
    )


def sample_margins(study: FingerprintStudy) -> Grid:
    """Return each sample's margin in a forest on all the classes; under 0, it is misclassed."""
    columns = study.samples.names, study.samples.labels, study.sample_margins
    return Grid(("sample", "class", "margin"), list(zip(*columns, strict=True)))


def sammon(study: FingerprintStudy) -> Grid:
    """Return the classes' places on the Sammon map."""
    places = zip(study.classes, study.sammon.points, strict=True)
    return Grid(
        ("class", "x", "y", "stress"), [(name, *xy, study.sammon.stress) for name, xy in places]
    )


def features(contrasts: Sequence[Contrast], inputs: Sequence[str], most: int | None = None) -> Grid:
    """Return every measure of each class's features, by falling Welch F."""
    rows = []
    for c in contrasts:
        adjusted = false_discovery_control(c.welch_p)
        for i in np.argsort(-c.measures["Welch F"], kind="stable")[:most]:
            measures = [values[i] for values in c.measures.values()]
            change = "higher" if c.shift[i] > 0 else "lower" if c.shift[i] < 0 else "same"
            rows.append((c.label, inputs[i], change, *measures, c.welch_p[i], adjusted[i]))
    return Grid(("class", "input", "change", *contrasts[0].measures, "P", "FDR-adjusted P"), rows)


def rank_correlations(study: FingerprintStudy) -> Grid:
    """Return Spearman's correlation of each measure with Welch's F."""
    first, *others = study.contrasts[0].measures
    with warnings.catch_warnings(action="ignore", category=ConstantInputWarning):
        rows = [
            (c.label, *(spearmanr(c.measures[first], c.measures[m]).statistic for m in others))
            for c in study.contrasts
        ]
    caption = "Rank correlations with Welch's F. Inputs that no tree used tie in forest importance."
    return Grid(("class", *others), rows, caption, decimals=2)


def comparisons(study: FingerprintStudy) -> dict[str, Discrimination]:
    """Return all the classes together and then, if there are more than two, each pair."""
    pairs = {f"{c.label} against {study.reference}": c.discrimination for c in study.contrasts}
    return pairs if len(pairs) == 1 else {ALL_CLASSES: study.discrimination, **pairs}
