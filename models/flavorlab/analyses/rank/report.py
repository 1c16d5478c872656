"""The report of `flavorlab rank`."""

import numpy as np
from matplotlib.figure import Figure

from flavorlab.analyses.rank.study import Ranking
from flavorlab.report.folder import Report, inputs_section
from flavorlab.report.page import Caution, Grid, Plot, Section
from flavorlab.report.style import BLUE, GREY, ORANGE, new_figure, plot_style
from flavorlab.validation.metrics import correlation
from flavorwatch.arrays import Mask

FILE = "ranking.csv"
LEADERS = 20
SELECTED_SHARE = 0.2
WEAK_R, LEAST_TESTED = 0.3, 10


def selection_report(ranking: Ranking, model: str) -> Report:
    """Return the ranking, and how well it agrees with the panel where there is one."""
    datasets, weights = ranking.population.datasets, ranking.population.weights
    traits = [dataset.target_name for dataset in datasets]
    ranked = ~np.isnan(ranking.index)
    tested = ranked & ~np.isnan(ranking.panel_index)
    header = ["rank", "genotype", "samples", "index", "panel_index"]
    header += [f"{trait}_{kind}" for kind in ("predicted", "rated") for trait in traits]
    ranks = [place if known else None for place, known in enumerate(ranked, start=1)]
    columns = ranks, ranking.genotypes, ranking.samples, ranking.index, ranking.panel_index
    rows = [*zip(*columns, *ranking.predicted.T, *ranking.rated.T, ranking.withheld, strict=True)]
    grid = Grid([*header, "withheld"], rows, decimals=2)
    formula = ", ".join(f"{t} {weight:+g}" for t, weight in zip(traits, weights, strict=True))
    method = (
        f"The index is the weighted mean ({formula}) of the ratings that {model} predicts, each in "
        "standard deviations from the panel's mean. A genotype's samples are averaged, and its "
        "own ratings never train the model that predicts it. The panel index is the same sum of "
        "its real ratings."
    )
    verdict, cautions = _verdict(ranking, tested)
    if count := sum(map(bool, ranking.withheld)):
        cautions.append(
            f"Genotypes with samples unlike the rated ones, which were left out: {count}, of which "
            f"{(~ranked).sum()} have no rank. The column 'withheld' says why."
        )
    return Report(
        "Genotypes ranked by flavor",
        datasets[0].source,
        [
            Section("Selection", [method, verdict, *map(Caution, cautions), Plot(_plot(ranking))]),
            Section("Ranking", [grid]),
            inputs_section(datasets),
        ],
        {FILE: grid},
        [Grid(header[:5], [row[:5] for row in rows[:LEADERS]], decimals=2)],
        cautions,
        [verdict],
    )


def _verdict(ranking: Ranking, tested: Mask) -> tuple[str, list[str]]:
    index, panel = ranking.index[tested], ranking.panel_index[tested]
    caution = "The panel does not bear this ranking out. Rate more genotypes before selecting."
    if len(panel) < LEAST_TESTED:
        return f"Only {len(panel)} genotypes have every rating: too few for a test.", [caution]
    r, chosen = correlation(panel, index), round(SELECTED_SHARE * len(panel))
    verdict = (
        f"Among {len(panel)} rated genotypes, the index correlates with the panel's at "
        f"r = {r:.2f}. Selecting its top {chosen} changes the panel index by "
        f"{panel[:chosen].mean() - panel.mean():+.2f}; the panel's own top {chosen} would, by "
        f"{np.sort(panel)[-chosen:].mean() - panel.mean():+.2f}."
    )
    # Two standard errors of a correlation that is truly nil.
    return verdict, [caution] if r < max(WEAK_R, 2 / np.sqrt(len(panel))) else []


@plot_style()
def _plot(ranking: Ranking) -> Figure:
    figure = new_figure(4.8)
    left, right = figure.subplots(1, 2)
    count = min(LEADERS, int((~np.isnan(ranking.index)).sum()))
    for rated, colour, label in (True, BLUE, "rated"), (False, ORANGE, "not rated"):
        places = np.flatnonzero(np.isnan(ranking.panel_index[:count]) != rated)
        if len(places):
            left.barh(places, ranking.index[places], color=colour, label=label)
    left.set_yticks(range(count), ranking.genotypes[:count])
    left.set(title=f"The top {count}", xlabel="index", ylim=(count - 0.5, -0.5))
    left.legend(loc="lower right")
    right.axline((0, 0), slope=1, color=GREY, linewidth=1)
    right.plot(ranking.index, ranking.panel_index, "o", alpha=0.6, markeredgewidth=0)
    right.set(title="Against the panel", xlabel="index, held out", ylabel="panel index")
    return figure
