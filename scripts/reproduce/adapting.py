"""What `flavorlab adapt` gives in a simulated other lab, and what anchors give in a new batch.

A model is trained without some panels or seasons, whose fruit then play the new lab or batch.
The other lab is simulated: every column gets a random factor, and half of the volatiles are gone.

    python scripts/reproduce/adapting.py WORK_DIR
"""

import logging
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import flavorlab
from flavorlab.validation.folds import Folds
from flavorwatch.scoring.bundle import load_bundle
from flavorwatch.tables.reading import read_table
from flavorwatch.tables.writing import write_csv

sys.path.append(str(Path(__file__).parents[1]))
sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from build_bundles import FRUITS, TABLES
from timing import print_table

OUTER_FOLDS = {"tomato": 4, "blueberry": 3}
ANCHORS_A_BATCH = {"tomato": 2, "blueberry": 10}
UNRATED, RATED, DRAWS = 50, 5, 10


def columns_of(fruit):
    table = read_table(TABLES / f"{fruit.name}.csv")
    columns = {c: table.numbers(c) for c in table.columns if c not in fruit.ignored}
    return {"sample": np.array([f"fruit{line}" for line in table.lines])} | columns


def rows_of(columns, kept):
    return {name: values[kept] for name, values in columns.items()}


def written(path, columns):
    write_csv(path, list(columns), zip(*(v.tolist() for v in columns.values()), strict=True))
    return path


def trained(folder, columns, targets):
    if not folder.exists():
        flavorlab.train(written(folder.with_suffix(".csv"), columns), targets, folder, folds=5)
    return load_bundle(folder)


def rated_only(columns, targets, rated):
    return columns | {target: np.where(rated, columns[target], np.nan) for target in targets}


def outcomes(bundle, columns, targets):
    """Return [targets, rows, 2]: each error, and whether the interval covers. NaN if not given."""
    found = np.full((len(targets), len(columns["sample"]), 2), np.nan)
    for row, predictions in enumerate(bundle.predict(columns)):
        for each in (each for each in predictions if each.value is not None):
            true = columns[each.target][row]
            covers = np.nan if each.lower is None else each.lower <= true <= each.upper
            found[targets.index(each.target), row] = each.value - true, covers
    return found


def other_lab(columns, fruit, rng):
    same = ["sample", fruit.group, *fruit.targets]
    volatiles = [name for name in columns if name not in (*same, *fruit.bench)]
    kept = [*fruit.bench, *rng.permutation(volatiles)[: len(volatiles) // 2]]
    areas = {f"{name} area": columns[name] * rng.lognormal(8, 1.5) for name in kept}
    return {name: columns[name] for name in same} | areas


def trials(work, fruit, home, new, rng):
    """Yield each way of using the model, with its outcomes and the rows that were not rated."""
    targets, count = fruit.targets, len(new["sample"])

    def adapted(table, rated, given=slice(None)):
        path = written(work / "new.csv", rows_of(rated_only(table, targets, rated), given))
        return flavorlab.adapt(home, path, work / "adapted")

    lab, order = other_lab(new, fruit, rng), rng.permutation(count)
    nobody, few = np.zeros(count, dtype=bool), np.isin(np.arange(count), order[:RATED])
    for name, rated in ("unrated", nobody), (f"{RATED} rated", few):
        bundle = adapted(lab, rated, order[:UNRATED])
        yield f"Simulated lab, {name}", outcomes(bundle, lab, targets), ~rated
    each, batches = ANCHORS_A_BATCH[fruit.name], new[fruit.group]
    drawn = np.concatenate([order[batches[order] == b][:each] for b in np.unique(batches)])
    unrated = written(work / "new.csv", rated_only(new, targets, nobody))
    picked = [one.name for one in flavorlab.pick(home, unrated, len(drawn))]
    for name, chosen in ("at random", new["sample"][drawn]), ("by `pick`", picked):
        rated = np.isin(new["sample"], chosen)
        label = f"{each} rated a {fruit.group}, {name}"
        yield label, outcomes(adapted(new, rated), new, targets), ~rated


def fruit_rows(work, fruit):
    columns, rng, results = columns_of(fruit), np.random.default_rng(0), defaultdict(list)
    batches = columns[fruit.group]
    for fold, (kept, out) in enumerate(
        Folds(OUTER_FOLDS[fruit.name]).split(batches, batches, batches)
    ):
        home = trained(work / f"{fruit.name}-{fold}", rows_of(columns, kept), fruit.targets)
        new = rows_of(columns, out)
        before = outcomes(home, new, fruit.targets)
        for _ in range(DRAWS):
            for name, after, tested in trials(work, fruit, home, new, rng):
                results[name].append(np.concatenate([before, after], axis=2)[:, tested])
    for name, parts in results.items():
        before, _, after, covers = np.moveaxis(np.concatenate(parts, axis=1), 2, 0)
        both = ~np.isnan(before + after)
        ratios = {
            target: np.sqrt(np.sum(new[own] ** 2) / np.sum(old[own] ** 2))
            for target, old, new, own in zip(fruit.targets, before, after, both, strict=True)
            if own.any()
        }
        yield (
            f"{fruit.name}: {name}",
            ", ".join(f"{t} {r:.2f}" for t, r in ratios.items()),
            f"{np.mean([*ratios.values()]):.2f}",
            f"{both.sum() / (~np.isnan(before)).sum():.0%}",
            "" if np.isnan(covers).all() else f"{np.nanmean(covers):.0%}",
        )


def next_season(work):
    """Blueberry sourness, trained to 2015 and asked about 2016."""
    columns, targets = columns_of(FRUITS[1]), ("sour",)
    columns = {k: v for k, v in columns.items() if k in targets or k not in FRUITS[1].targets}
    home = trained(work / "to-2015", rows_of(columns, columns["season"] <= 2015), targets)
    new, rng = rows_of(columns, columns["season"] == 2016), np.random.default_rng(0)
    for count in 0, 2, 5, 10:
        found = []
        for _ in range(2 * DRAWS if count else 1):
            rated = rng.permutation(len(new["sour"])) < count
            table = written(work / "new.csv", rated_only(new, targets, rated))
            bundle = flavorlab.adapt(home, table, work / "adapted") if count else home
            found.append(outcomes(bundle, new, targets)[0, ~rated])
        errors, covers = np.concatenate(found).T
        rmse = np.sqrt(np.nanmean(errors**2))
        yield count, f"{np.nanmean(errors):+.1f}", f"{rmse:.1f}", f"{np.nanmean(covers):.0%}"


if __name__ == "__main__":
    logging.getLogger("flavorlab").setLevel(logging.ERROR)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    header = ["Case", "RMSE over the home model's", "Mean", "Scored", "Covered"]
    print_table(header, [row for fruit in FRUITS for row in fruit_rows(folder, fruit)])
    print_table(["Anchors in 2016", "Bias", "RMSE", "Covered"], list(next_season(folder)))
