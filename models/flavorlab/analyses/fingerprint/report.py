"""The report of `flavorlab fingerprint`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import pdist, squareform

from flavorlab.analyses.class_data import ClassData
from flavorlab.analyses.class_report import (
    cautions,
    score_plot,
    score_table,
    source_section,
    subtitle,
)
from flavorlab.analyses.fingerprint import plots, tables
from flavorlab.analyses.fingerprint.discrimination import FOREST, ClassCalls
from flavorlab.analyses.fingerprint.study import FingerprintStudy
from flavorlab.report.folder import Report
from flavorlab.report.page import Block, Caution, Grid, Plot, Section, cell_text
from flavorlab.validation.metrics import correlation

SIGNIFICANCE = 0.01
FAIR_STRESS = 0.1
LISTED_FEATURES = 4
FILES: dict[str, Callable[[ClassData, FingerprintStudy], Grid]] = {
    "pca_shares.csv": lambda _, study: tables.variance_shares(study),
    "pca_scores.csv": lambda _, study: score_table(study.components, study.samples),
    "score_tests.csv": lambda _, study: tables.score_tests(study),
    "classifiers.csv": lambda _, study: tables.classifiers(study),
    "confusion.csv": lambda _, study: tables.confusions(study),
    "margins.csv": lambda _, study: tables.margins(study),
    "sample_margins.csv": lambda _, study: tables.sample_margins(study),
    "sammon.csv": lambda _, study: tables.sammon(study),
    "across_experiments.csv": lambda _, study: tables.across_experiments(study),
    "margin_ratios.csv": lambda _, study: tables.margin_ratios(study),
    "features.csv": lambda source, study: tables.features(study.contrasts, source.inputs),
    "rank_correlations.csv": lambda _, study: tables.rank_correlations(study),
}


def fingerprint_report(source: ClassData, study: FingerprintStudy) -> Report:
    """Return the page and the tables."""
    sections = _sections(source, study)
    return Report(
        f"Fingerprints by {source.target}",
        subtitle(source),
        sections,
        {name: table(source, study) for name, table in FILES.items()},
        [_accuracies(study)],
        cautions(sections),
    )


def _summary(study: FingerprintStudy) -> str:
    default, forest = (study.discrimination.in_folds[model] for model in ("default", FOREST))
    return (
        f"In cross-validation the default classifier classes {default.accuracy:.1%} of "
        f"{len(default.truth)} samples rightly, and a random forest {forest.accuracy:.1%}; "
        f"chance is {default.chance:.1%}."
    )


def _sections(source: ClassData, study: FingerprintStudy) -> list[Section]:
    leading = tables.features(study.contrasts, source.inputs, LISTED_FEATURES)
    caption = "Each class's inputs with the highest F. features.csv has them all."
    return [
        Section("Can the classes be told apart?", _discrimination(study)),
        Section(
            "Principal components",
            [
                Plot(
                    score_plot(study.components, study.samples),
                    "Centred and not scaled. Components that cross-validation finds informative: "
                    f"{study.informative}.",
                ),
                _readable(tables.score_tests(study)),
            ],
        ),
        Section("How far apart are they?", _distance(study)),
        Section("Do the differences hold across experiments?", _consistency(study)),
        Section(
            f"Which inputs differ from {study.reference}?",
            [
                _readable(replace(leading, caption=caption), ("Kruskal-Wallis", "loading", "P")),
                Plot(
                    plots.f_plot(study),
                    f"Inputs with P < {plots.FEATURE_SIGNIFICANCE}, and their share of all inputs. "
                    f"Chance alone gives {plots.FEATURE_SIGNIFICANCE:.0%}.",
                ),
                tables.rank_correlations(study),
            ],
        ),
        source_section(source),
    ]


def _accuracies(study: FingerprintStudy) -> Grid:
    models = list(study.discrimination.in_folds)
    rows = [
        (comparison, *_accuracy_cells(tested.in_folds, models))
        for comparison, tested in tables.comparisons(study).items()
    ]
    caption = (
        "Cross-validated accuracy. Chance is the largest class's share, and stars give the "
        "binomial probability of doing so well by it: * under 0.05, ** 0.01, *** 0.001."
    )
    return Grid(("comparison", "chance", *models), rows, caption)


def _discrimination(study: FingerprintStudy) -> list[Block]:
    blocks: list[Block] = [_summary(study), _accuracies(study), Plot(plots.confusion_plot(study))]
    if all(verdicts.p > SIGNIFICANCE for verdicts in study.discrimination.in_folds.values()):
        blocks.insert(0, Caution(f"No classifier beats chance at P < {SIGNIFICANCE}."))
    return blocks


def _distance(study: FingerprintStudy) -> list[Block]:
    blocks: list[Block] = [
        "A sample's margin is the share of trees, among those that never saw it, that vote for "
        "its class, less the largest share for another: 1 is unanimous, and 0 is a toss-up. "
        f"One forest on all the classes is right for {np.mean(study.sample_margins > 0):.1%} of "
        f"the samples, with a mean margin of {study.sample_margins.mean():.3f}."
    ]
    if len(study.classes) > 2:
        agreement = correlation(squareform(study.margins), pdist(study.sammon.points))
        caption = f"Distances on the map correlate with the margins at r = {agreement:.2f}."
        blocks += [Plot(plots.margin_plot(study), caption), Plot(plots.cluster_plot(study))]
    if study.sammon.stress > FAIR_STRESS:
        blocks.append(Caution(f"The map's stress is over {FAIR_STRESS}: read the margins instead."))
    return blocks


def _consistency(study: FingerprintStudy) -> list[Block]:
    if len(set(study.samples.experiments)) < 2:
        return [
            "All samples count as one experiment. Classifiers also learn the day, the batch and "
            "the growth room, so name the column that records these with --experiment."
        ]
    models = list(study.discrimination.in_folds)
    rows = [
        (comparison, experiment, *_accuracy_cells(verdicts, models))
        for comparison, tested in tables.comparisons(study).items()
        for experiment, verdicts in tested.elsewhere.items()
    ]
    caption = "The accuracy of models trained on one experiment and tested on the others."
    blocks: list[Block] = [
        Grid(("comparison", "trained on", "chance", *models), rows, caption)
        if rows
        else Caution(
            "No experiment shares two classes with other samples elsewhere, so a difference "
            "between classes may be a difference between experiments."
        ),
        tables.margin_ratios(study),
    ]
    if any(np.isfinite(contrast.margin_ratio) for contrast in study.contrasts):
        blocks.append(Plot(plots.consistency_plot(study)))
    return blocks


def _accuracy_cells(verdicts: Mapping[str, ClassCalls], models: Sequence[str]) -> list[object]:
    """Return the chance accuracy, and then each model's with stars for its significance."""
    starred = {
        model: f"{v.accuracy:.3f} {'*' * sum(v.p < level for level in (0.05, 0.01, 0.001))}".strip()
        for model, v in verdicts.items()
    }
    return [verdicts[FOREST].chance, *map(starred.get, models)]


def _readable(grid: Grid, hidden: Sequence[str] = ()) -> Grid:
    """Leave out the `hidden` columns, and write P values that would round to 0 as text."""
    shown = [
        (i, name.split()[-1] == "P") for i, name in enumerate(grid.header) if name not in hidden
    ]
    rows = [[_p_text(row[i]) if is_p else row[i] for i, is_p in shown] for row in grid.rows]
    return replace(grid, header=[grid.header[i] for i, _ in shown], rows=rows)


def _p_text(p: object) -> str:
    text = cell_text(p)
    return "<0.001" if text == "0.000" else text
