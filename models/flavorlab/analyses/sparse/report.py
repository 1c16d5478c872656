"""The report of `flavorlab sparse`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from flavorlab.analyses.sparse.plots import coefficient_plot, error_plot, path_plot
from flavorlab.analyses.sparse.study import MODEL_COLUMNS, SparseStudy
from flavorlab.estimators.sparse.stepwise import StepwiseRegression
from flavorlab.report.folder import Report
from flavorlab.report.page import Block, Caution, Grid, Plot, Section
from flavorlab.validation.metrics import correlation

FILES = MODELS, COEFFICIENTS, ORDER = "models.csv", "coefficients.csv", "entry_order.csv"
MAX_LISTED = 15
# Among many models, the best reaches about this R² on noise.
CHANCE_R2 = 0.05


def sparse_report(studies: Sequence[SparseStudy], notes: Sequence[str]) -> Report:
    """Return a report with a section for each target."""
    sections = [Section(study.dataset.target_name, _blocks(study)) for study in studies]
    if notes:
        sections.insert(0, Section("About the table", [Caution(note) for note in notes]))
    source = Path(studies[0].dataset.source).name
    findings = [_summary(study) for study in studies]
    return Report("Sparse models", source, sections, _tables(studies), findings=findings)


def _tables(studies: Sequence[SparseStudy]) -> dict[str, Grid]:
    scores, coefficients, orders = [], [], []
    for study in studies:
        target, names = study.dataset.target_name, study.dataset.inputs
        orders += [(target, rank, names[j]) for rank, j in enumerate(study.order, start=1)]
        for fit in study.fits:
            scores.append((target, *fit.row()))
            weights, slopes = fit.model.weights_, fit.model.coefficients()
            coefficients += [
                (target, fit.name, names[j], slopes[j], weights[j], fit.fold_shares[j])
                for j in np.flatnonzero(weights)
            ]
    header = ("target", "model", "variable", "coefficient", "standardised", "share_of_folds")
    return {
        MODELS: Grid(("target", *MODEL_COLUMNS), scores),
        COEFFICIENTS: Grid(header, coefficients),
        ORDER: Grid(("target", "rank", "variable"), orders),
    }


def _summary(study: SparseStudy) -> str:
    """Name the leading variables, or say that no model predicts well enough to tell."""
    name, scores = study.dataset.target_name, [fit.metrics["r2"] for fit in study.fits]
    if max(scores) < CHANCE_R2:
        return f"No model predicts {name} on new samples, so its variables may be there by chance."
    first = "; ".join(study.dataset.inputs[column] for column in study.order[:5])
    return f"{name}: held-out R² from {min(scores):.2f} to {max(scores):.2f}. First in: {first}."


def _blocks(study: SparseStudy) -> list[Block]:
    rows, count = study.dataset.rows.shape
    blocks: list[Block] = [
        f"{_summary(study)} Rows: {rows}. Inputs: {count}.",
        Grid(
            ("Model", "Variables", "df", "Fitted R²", "Hat R²", "Held-out R²", "r", "RMSE"),
            [fit.row() for fit in study.fits],
            "Hat R² is leave-one-out accuracy from the hat matrix. It takes the chosen variables "
            "as given, and so flatters. The last three columns repeat every choice inside each "
            "fold: judge by them. A model without a criterion in its name is cross-validated.",
        ),
    ]
    if count >= rows - 1:
        blocks.append("With as many inputs as rows, AIC and BIC take their corrected forms.")
    if any(fit.model.weights_.any() for fit in study.fits):
        caption = (
            "Standardised coefficients; an empty cell is a variable left out. Of two compounds "
            "that vary together, a model may keep either, so an empty cell clears neither."
        )
        blocks.append(Plot(coefficient_plot(study), caption))
    if study.order:
        blocks += [
            Plot(path_plot(study), "Paths. α weighs the ridge term. Dotted lines are the choices."),
            Plot(error_plot(study), "Errors are shares of the target's variance."),
            _entry_grid(study),
        ]
    for fit in study.fits:
        if isinstance(fit.model, StepwiseRegression) and fit.model.steps_:
            steps = [
                ("add" if added else "drop", study.dataset.inputs[column], bic)
                for column, added, bic in fit.model.steps_
            ]
            caption = "Stepwise regression, from the empty model at BIC 0."
            blocks.append(Grid(("Step", "Variable", "BIC"), steps, caption, decimals=1))
    return blocks


def _entry_grid(study: SparseStudy) -> Grid:
    shares = np.mean([fit.fold_shares for fit in study.fits], axis=0)
    return Grid(
        ("Place", "Variable", "Correlation with the target", "Share of the folds' models"),
        [
            (
                place,
                study.dataset.inputs[column],
                correlation(study.dataset.target, study.inputs[:, column]),
                shares[column],
            )
            for place, column in enumerate(study.order[:MAX_LISTED], start=1)
        ],
        "The order of entry into the lasso.",
        decimals=2,
    )
