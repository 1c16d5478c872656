"""The plots of `flavorlab fingerprint`."""

import numpy as np
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram, ward
from scipy.spatial.distance import pdist, squareform

from flavorlab.analyses.class_report import draw_class_matrix
from flavorlab.analyses.fingerprint.discrimination import FOREST
from flavorlab.analyses.fingerprint.study import FingerprintStudy
from flavorlab.report.style import BLUE, GREY, ORANGE, new_figure, plot_style

FEATURE_SIGNIFICANCE = 0.05


@plot_style()
def confusion_plot(study: FingerprintStudy) -> Figure:
    """Draw the confusion matrices of the paper's forest and of the default classifier."""
    figure = new_figure(2.4 + 0.2 * len(study.classes))
    for axes, model in zip(figure.subplots(1, 2), (FOREST, "default"), strict=True):
        counts = study.discrimination.in_folds[model].confusion(study.classes)
        draw_class_matrix(axes, counts / counts.sum(axis=1, keepdims=True), study.classes, ".0%")
        axes.set(title=model, xlabel="Predicted", ylabel="True")
    return figure


@plot_style()
def margin_plot(study: FingerprintStudy) -> Figure:
    """Draw the pairwise margins beside their Sammon map."""
    figure = new_figure(3.2 + 0.1 * len(study.classes))
    matrix, plane = figure.subplots(1, 2)
    apart = np.where(np.eye(len(study.classes), dtype=bool), np.nan, study.margins)
    draw_class_matrix(matrix, apart, study.classes, "z.2f")
    matrix.set_title("Forest margins")
    colours = [ORANGE if name == study.reference else BLUE for name in study.classes]
    plane.scatter(*study.sammon.points.T, c=colours, s=40)
    for name, point in zip(study.classes, study.sammon.points, strict=True):
        plane.annotate(name, point, xytext=(5, 5), textcoords="offset points")
    plane.set_title(f"Sammon map, stress {study.sammon.stress:.3f}")
    plane.set_aspect("equal", adjustable="datalim")
    plane.margins(0.15)
    return figure


@plot_style()
def cluster_plot(study: FingerprintStudy) -> Figure:
    """Draw Ward's clustering of the classes by margins and by discriminant functions."""
    figure = new_figure(1.2 + 0.22 * len(study.classes))
    measures = {
        "By forest margins": squareform(study.distances),
        "By PC-LDA": pdist(study.discriminant_means),
    }
    for axes, (title, distances) in zip(figure.subplots(1, 2), measures.items(), strict=True):
        dendrogram(
            ward(distances),
            labels=study.classes,
            orientation="right",
            leaf_font_size=9,
            link_color_func=lambda _: BLUE,
            ax=axes,
        )
        axes.set(title=title, xlabel="Ward distance")
        axes.grid(visible=False, axis="y")
    return figure


@plot_style()
def consistency_plot(study: FingerprintStudy) -> Figure:
    """Draw the forest's accuracy on pooled experiments against the ratio of margins."""
    figure = new_figure(3.0)
    axes = figure.subplots()
    for contrast in study.contrasts:
        point = contrast.margin_ratio, contrast.discrimination.in_folds[FOREST].accuracy
        axes.scatter(*point, c=BLUE)
        axes.annotate(contrast.label, point, xytext=(5, 5), textcoords="offset points")
    axes.axvline(1, color=GREY, linestyle="--")
    axes.set(xlabel="Class margin / experiment margin", ylabel="Forest accuracy, pooled")
    axes.margins(0.15)
    return figure


@plot_style()
def f_plot(study: FingerprintStudy) -> Figure:
    """Draw each class's significant F values, from the largest down."""
    figure = new_figure(3.0)
    axes = figure.subplots()
    lines, labels = [], []
    for contrast in study.contrasts:
        differs = contrast.welch_p < FEATURE_SIGNIFICANCE
        ranked = np.sort(contrast.measures["Welch F"][differs])[::-1]
        lines += axes.plot(np.arange(len(ranked)) + 1, ranked, marker=".", markersize=2)
        labels.append(f"{contrast.label} ({differs.mean():.0%})")
    axes.set(
        xlabel="Rank", ylabel="Welch F", ylim=(1, max(2 * axes.get_ylim()[1], 10)), yscale="log"
    )
    figure.legend(lines, labels, loc="outside right upper", ncols=1 + len(labels) // 15)
    return figure
