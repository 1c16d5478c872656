"""The accuracy of the default regressor: beside the flavor paper's, and on other tables."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from flavor_accuracy import ABBREVIATIONS as PAPER_MODELS

from flavorlab.analyses.trials import Trial, run_trials
from flavorlab.data.dataset import load_datasets, read_inputs
from flavorlab.estimators.blend.process import fit_process
from flavorlab.estimators.blend.regressor import DefaultRegressor
from flavorlab.estimators.entry import Task
from flavorlab.estimators.registry import find_entry
from flavorlab.validation.conformal import covered_rows
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.folds import Folds
from flavorwatch.parallel import workers
from flavorwatch.tables.reading import read_table

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from timing import DATA, print_table

TABLES = DATA / "tables"
# Blueberry firmness has no stated unit and may be a panel's rating, so it is no input here.
NOT_CHEMISTRY = {"tomato": ["genotype", "panel"], "blueberry": ["genotype", "season", "firmness"]}
APPLE_TRAITS = ("date_jul_17_harv", "brix_17_harv", "acidity_17_harv", "firmness_avg_17_harv")


def undistilled_r(held, rows):
    """Return the r of the folds' models, had each kept its Gaussian process's training rows."""
    predicted = np.empty(len(rows))
    for fold, model in enumerate(held.models):
        members, out = model.members_, held.folds == fold
        target = (held.truth[~out] - members.target_mean) / members.target_scale
        scores, random = members.scaling.transform(rows[~out]), np.random.default_rng(model.seed)
        exact = fit_process(members.process.views, scores, target, None, random)
        predicted[out] = replace(members, process=exact).predict(rows[out]) @ model.weights_
    return replace(held, predicted=predicted).metrics()["r"]


def flavor_scores(dataset, repeat):
    held = cross_validate(
        DefaultRegressor(repeat), dataset.rows, dataset.target, None, Folds(10, repeat)
    )
    covered = covered_rows(held).mean()
    scores = held.metrics()["r"], undistilled_r(held, dataset.rows), covered
    print(dataset.target_name, repeat, *scores, file=sys.stderr)
    return scores


def flavor(fruit, repeats):
    published = read_table(TABLES / "flavor" / f"published_accuracy_{fruit}.csv")
    traits, models = published.columns[3:], np.array(published.texts("Abbreviation"))
    values = np.column_stack([published.numbers(trait) for trait in traits])
    theirs = np.array([values[models == model].mean(axis=0) for model in np.unique(models)])
    theirs = np.column_stack([theirs, theirs.mean(axis=1)])
    path = TABLES / "flavor" / f"{fruit}.csv"
    datasets = load_datasets(path, traits, ignore=NOT_CHEMISTRY[fruit])
    ours = np.array([[flavor_scores(each, r) for each in datasets] for r in range(repeats)])
    ours = np.concatenate([ours, ours.mean(axis=1, keepdims=True)], axis=1)
    rows = [
        [
            f"{fruit} {trait}",
            f"{r.mean():.3f} ± {r.std():.3f}",
            f"{best.max():.3f} ({np.unique(models)[best.argmax()]})",
            f"{exact.mean():.3f}",
            f"{covered.mean():.1%}",
        ]
        for trait, (r, exact, covered), best in zip(
            [*traits, "mean"], ours.transpose(1, 2, 0), theirs.T, strict=True
        )
    ]
    print_table(["Trait", "`default`", "Best published", "Undistilled", "Coverage"], rows)


def joined(inputs_file, targets_file, key, targets):
    """Yield each target's name, rows and values, from two tables that share a key."""
    left, right = read_table(TABLES / inputs_file), read_table(TABLES / targets_file)
    rows = dict(zip(left.texts(key), read_inputs(left, [key])[1], strict=True))
    for name in targets or right.columns[1::6]:
        values = zip(right.texts(key), right.numbers(name), strict=True)
        known = {each: value for each, value in values if each in rows and not np.isnan(value)}
        label = f"{Path(inputs_file).parent}: {name}"
        yield label, np.array([rows[each] for each in known]), np.array(list(known.values()))


def other_tables():
    tables = [
        *joined("apple_aroma/volatiles.csv", "apple_aroma/traits.csv", "apple_id", APPLE_TRAITS),
        *joined("qtl_multitrait/genotypes.csv", "qtl_multitrait/phenotypes.csv", "individual", ()),
    ]
    for name in ("diabetes", "diabetes_quadratic"):
        [dataset] = load_datasets(TABLES / "diabetes" / f"{name}.csv", ["y"])
        tables.append((name, dataset.rows, dataset.target))
    for name, rows, target in tables:
        yield name, rows, target, Folds(5).assign(target)


def against_the_paper_models(tables):
    """Print `default` beside the model that turned out best on each table, and on all of them."""
    names, labels, scores = ["default", *PAPER_MODELS], [], []
    for label, rows, target, folds in tables:
        entries = [find_entry(name, Task.REGRESSION) for name in names]
        outcomes = run_trials([Trial(e, rows, target, None, folds, 0) for e in entries])
        scores.append([o.held_out.metrics()["r"] if o.held_out else 0.0 for o in outcomes])
        labels.append(label)
        print(label, *np.round(scores[-1], 3), file=sys.stderr)
    rows = [
        [
            label,
            f"{r[0]:.3f}",
            f"{r[1:].max():.3f} (`{names[1 + r[1:].argmax()]}`)",
            1 + sum(r > r[0]),
        ]
        for label, r in zip([*labels, "mean"], np.vstack([scores, np.mean(scores, 0)]), strict=True)
    ]
    print_table(["Table", "`default`", "Best of the 18", "Rank of 19"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*NOT_CHEMISTRY, "other"], help="default: all")
    parser.add_argument("--repeats", type=int, default=10, help="of the flavor tables' ten folds")
    parser.add_argument("--jobs", type=int, help="default: one a core")
    options = parser.parse_args()
    with workers(options.jobs):
        for fruit in NOT_CHEMISTRY:
            if options.only in (None, fruit):
                flavor(fruit, options.repeats)
        if options.only in (None, "other"):
            against_the_paper_models(other_tables())
