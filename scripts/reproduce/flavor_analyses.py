"""The analyses of Colantonio et al. (2022) beside the published results, where there are any."""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from flavorlab.analyses.compare.study import ValidationPlan
from flavorlab.analyses.compound_classes import read_classes
from flavorlab.analyses.genomic.study import GENOMIC, METABOLOMIC, compare_genomic, read_markers
from flavorlab.analyses.importance.study import compound_importance
from flavorlab.analyses.modules.study import correlation_network
from flavorlab.analyses.variance.study import RESIDUAL, variance_shares
from flavorlab.data.dataset import load_datasets
from flavorlab.estimators.entry import Task
from flavorlab.estimators.metabolomic.bayesian import BayesianRegression
from flavorlab.estimators.metabolomic.gibbs import Prior
from flavorlab.estimators.metabolomic.standardised import Standardised
from flavorlab.estimators.registry import find_entry
from flavorlab.validation.folds import Folds
from flavorwatch.tables.reading import read_table

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from timing import DATA, print_table

FLAVOR = DATA / "tables" / "flavor"
TRAITS = ["liking", "sweetness", "sour", "intensity"]
RKHS = find_entry("rkhs", Task.REGRESSION)
# The authors' class files have sugars and acids as one class, and their shares have them as two.
SUGARS = {"Soluble solids", "glucose", "fructose", "sucrose"}
PUBLISHED_NAMES = {
    "sugar": "sugar",
    "Acid/Sugar": "acids",
    "AA derived": "AA",
    "Phe derived": "phe",
    "Carotenoid": "carot",
    "Carotenoid/Terpenoid": "carot",
    "Lipid": "lipid",
    "Ester": "ester",
    RESIDUAL: "residual",
}


def variance(fruits):
    table = read_table(FLAVOR / "published_variance_shares.csv")
    keys = zip(*map(table.texts, ["species", "trait", "sensory"]), strict=True)
    published = dict(zip(keys, table.numbers("var.comp"), strict=True))
    rows = []
    for fruit, datasets in fruits.items():
        inputs = datasets[0].inputs
        classes = read_classes(FLAVOR / f"{fruit}_compound_classes.csv", "GBLUP_cluster", inputs)
        labels = ["sugar" if n in SUGARS else c for n, c in zip(inputs, classes, strict=True)]
        for data in datasets:
            shares = variance_shares(data, labels)
            gap = max(
                abs(s.component - published[fruit, data.target_name, PUBLISHED_NAMES[s.name]])
                for s in shares
            )
            residual = f"{shares[-1].component:.1f}", f"{shares[-1].share:.1f}"
            rows.append([fruit, data.target_name, f"{gap:.2f}", *residual])
    print_table(["Fruit", "Trait", "Largest gap", "Residual component", "Residual share"], rows)


def effects(sweetness):
    bglr, rows = read_table(FLAVOR / "bglr_effects_tomato_sweetness.csv"), []
    for prior, name in zip(Prior, ["BRR", "BL", "BayesA", "BayesB", "BayesC"], strict=True):
        model = Standardised(BayesianRegression(prior)).fit(sweetness.rows, sweetness.target).model_
        agreement = np.corrcoef(model.coef_, bglr.numbers(name))[0, 1]
        rows.append([name, f"{agreement:.4f}", f"{model.rhat_:.3f}"])
    print_table(["Prior", "r with BGLR's effects", "Largest R-hat"], rows)
    result = compound_importance(sweetness, Folds(10))
    measures = {"Boosting": result.error_rise, "BayesA": result.effects}
    leaders = [
        [name, "; ".join(sweetness.inputs[j] for j in np.argsort(-values)[:5])]
        for name, values in measures.items()
    ]
    print_table(["Model", "First for tomato sweetness"], leaders)


def modules(fruits):
    rows = []
    for fruit, (data, *_) in fruits.items():
        path = FLAVOR / f"{fruit}_compound_classes.csv"
        theirs = read_classes(path, "WGCNA_cluster_assignment_notused", data.inputs)
        ours = correlation_network(data.rows, 0.4).modules
        known = np.array(theirs) != ""
        agreement = adjusted_rand_score(np.array(theirs)[known], ours[known])
        rows.append([fruit, ours.max(), len({*theirs} - {"", "grey"}), f"{agreement:.2f}"])
    print_table(["Fruit", "Modules", "Published modules", "Adjusted Rand index"], rows)


def genomic():
    """The tomato SNPs are not public, so Arabidopsis lines stand in: each metabolite in turn."""
    folder = DATA / "tables" / "qtl_multitrait"
    markers, scores = read_markers(folder / "genotypes.csv", "individual"), []
    for trait in read_table(folder / "phenotypes.csv").columns[1:]:
        datasets = load_datasets(folder / "phenotypes.csv", [trait], group="individual")
        (comparison,) = compare_genomic(datasets, markers, RKHS, ValidationPlan())
        scores.append([comparison.results[source].mean("r") for source in (GENOMIC, METABOLOMIC)])
    means = [f"{mean:.2f}" for mean in np.mean(scores, axis=0)]
    print_table(["Arabidopsis traits", "GBLUP r", "Metabolomic r"], [[len(scores), *means]])


if __name__ == "__main__":
    fruits = {
        "tomato": load_datasets(FLAVOR / "tomato.csv", [*TRAITS, "umami"], ignore=["panel"]),
        "blueberry": load_datasets(FLAVOR / "blueberry.csv", TRAITS, ignore=["season"]),
    }
    variance(fruits)
    effects(fruits["tomato"][TRAITS.index("sweetness")])
    modules(fruits)
    genomic()
