"""Path, error and coefficient plots of sparse models."""

import numpy as np
from matplotlib.figure import Figure

from flavorlab.algebra import standardise
from flavorlab.analyses.sparse.study import SparseStudy
from flavorlab.estimators.sparse.criteria import Criterion
from flavorlab.estimators.sparse.path import PenaltyPath
from flavorlab.estimators.sparse.penalized import INNER_FOLDS, PenalizedRegression
from flavorlab.report.style import COLOURS, GREY, INK, new_figure, plot_style
from flavorlab.validation.folds import Folds

MAX_VARIABLES = 30
LOSS_TITLES = {
    Criterion.CV: "Cross-validated error",
    Criterion.LOO: "Hat-matrix error",
    Criterion.AIC: "AIC",
    Criterion.BIC: "BIC",
}


@plot_style()
def path_plot(study: SparseStudy) -> Figure:
    """Draw each mixture's coefficients against its penalty, and mark each criterion's choice."""
    figure, paths = new_figure(6), _paths(study)
    named = study.order[: len(COLOURS) - 1]
    for axes, path in zip(figure.subplots(2, 2, sharey=True).flat, paths, strict=True):
        used = path.weights.any(axis=0)
        axes.plot(path.penalties, path.weights[:, used], color=GREY, linewidth=0.4)
        lines = [
            axes.plot(path.penalties, path.weights[:, column], color=colour)[0]
            for column, colour in zip(named, COLOURS, strict=False)
        ]
        models = [model for model in _penalized(study) if model.ridge_share == path.ridge_share]
        for place, model in enumerate(models):
            penalty = path.penalties[model.chosen_]
            axes.axvline(penalty, color=INK, linestyle=":", linewidth=0.8)
            label = f" {model.criterion.upper()}"
            axes.text(penalty, 0.95 - 0.07 * place, label, transform=axes.get_xaxis_transform())
        axes.set(xscale="log", title=_title(path), xlabel="penalty λ")
    figure.supylabel("standardised coefficient", fontsize=9)
    names = [study.dataset.inputs[column] for column in named]
    figure.legend(lines, names, loc="outside lower center", ncols=4)
    return figure


@plot_style()
def error_plot(study: SparseStudy) -> Figure:
    """Draw every criterion along every path, with a dot at its lowest."""
    figure, paths = new_figure(5.5), _paths(study)
    data = study.inputs, standardise(study.dataset.target), study.dataset.groups
    folds = Folds(INNER_FOLDS, _penalized(study)[0].seed)
    for axes, (criterion, title) in zip(
        figure.subplots(2, 2).flat, LOSS_TITLES.items(), strict=True
    ):
        for path in paths:
            losses = path.losses(criterion, *data, folds)
            axes.plot(path.penalties, losses, "o-", markevery=[losses.argmin()], label=_title(path))
        axes.set(xscale="log", title=title, xlabel="penalty λ")
        if criterion in (Criterion.CV, Criterion.LOO):
            axes.set_ylim(0, 1.2)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(paths))
    return figure


@plot_style()
def coefficient_plot(study: SparseStudy) -> Figure:
    """Draw the standardised coefficients of the variables that most models use."""
    weights = np.column_stack([fit.model.weights_ for fit in study.fits])
    ranked = np.lexsort((-np.abs(weights).sum(axis=1), -np.count_nonzero(weights, axis=1)))
    shown = ranked[weights[ranked].any(axis=1)][:MAX_VARIABLES]
    figure = new_figure(1.5 + 0.22 * len(shown))
    axes, cells = figure.subplots(), np.ma.masked_equal(weights[shown], 0)
    limit = np.abs(cells).max()
    axes.pcolormesh(cells, cmap="RdBu", vmin=-limit, vmax=limit)
    for row, column in np.argwhere(weights[shown]):
        value = cells[row, column]
        colour = "white" if abs(value) > 0.6 * limit else INK
        place = column + 0.5, row + 0.5
        axes.text(*place, f"{value:z.2f}", ha="center", va="center", color=colour, fontsize=7)
    models = [fit.name for fit in study.fits]
    axes.set_xticks(np.arange(len(models)) + 0.5, models, rotation=40, ha="right")
    axes.set_yticks(np.arange(len(shown)) + 0.5, [study.dataset.inputs[j] for j in shown])
    axes.invert_yaxis()
    axes.grid(visible=False)
    return figure


def _penalized(study: SparseStudy) -> list[PenalizedRegression]:
    return [fit.model for fit in study.fits if isinstance(fit.model, PenalizedRegression)]


def _paths(study: SparseStudy) -> list[PenaltyPath]:
    return list({model.ridge_share: model.path_ for model in _penalized(study)}.values())


def _title(path: PenaltyPath) -> str:
    return f"Elastic net, α = {path.ridge_share}" if path.ridge_share else "Lasso"
