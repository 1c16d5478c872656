"""Ranking genotypes by a selection index on their predicted ratings."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from flavorlab.data.dataset import Dataset, checked, load_datasets, read_groups
from flavorlab.estimators.entry import ModelEntry
from flavorlab.training.domain import fit_domain
from flavorlab.training.tolerance import measure_tolerances
from flavorlab.validation.crossvalidation import cross_validate
from flavorlab.validation.fitting import fit_model, predict_rows
from flavorlab.validation.folds import Folds, Target, group_means
from flavorwatch.arrays import Floats, Ints
from flavorwatch.errors import UserError
from flavorwatch.scoring.domain import Ruler
from flavorwatch.scoring.inputs import header_input
from flavorwatch.tables.reading import read_table
from flavorwatch.wording import listing


@dataclass(frozen=True)
class Population:
    """Every row of a table, rated or not, and the rated rows of each trait of the index."""

    genotypes: Target
    rows: Floats
    lines: Ints
    datasets: tuple[Dataset, ...]
    weights: Floats


@dataclass(frozen=True)
class Ranking:
    """The genotypes, best first and unranked last. `predicted` and `rated` are [genotypes, traits].

    `index` comes from the chemistry alone and `panel_index` from the ratings. Each is NaN where it
    lacks a trait. `withheld` says why a genotype's rows, some or all, were not used.
    """

    population: Population
    genotypes: Target
    samples: Ints
    index: Floats
    panel_index: Floats
    predicted: Floats
    rated: Floats
    withheld: tuple[str, ...]


def load_population(
    path: Path,
    individual: str,
    weights: Mapping[str, float],
    ignore: Collection[str],
    keep: Collection[str] = (),
) -> Population:
    """Read a table in which the candidates are the rows whose ratings are empty."""
    table = read_table(path, keys=[individual])
    by_column = {table.column(name): weight for name, weight in weights.items()}
    datasets = load_datasets(
        path, list(by_column), ignore=ignore, keep=keep, group=individual, numeric=True
    )
    inputs = datasets[0].inputs
    rows = np.column_stack([table.numbers(name) for name in inputs])
    lines = np.array(table.lines)
    rated = np.isin(lines, np.concatenate([data.lines for data in datasets]))
    candidates = rows[~rated & ~np.isnan(rows).all(axis=1)]
    # Another rating of the panel would predict the rated rows well, and no candidate at all.
    lacking = np.isnan(candidates).all(axis=0) & bool(len(candidates))
    names = np.array(inputs)
    note = f"Not used, as no unrated row has them: {listing(names[lacking].tolist())}."
    if lacking.any():
        used = tuple(names[~lacking].tolist())
        datasets = [
            checked(replace(d, inputs=used, rows=d.rows[:, ~lacking], notes=(*d.notes, note)))
            for d in datasets
        ]
    genotypes, values = read_groups(table, individual), np.array([*by_column.values()])
    return Population(genotypes, rows[:, ~lacking], lines, tuple(datasets), values)


def rank_genotypes(population: Population, entry: ModelEntry, folds: Folds) -> Ranking:
    """Rank by the weighted mean of the traits' standard scores.

    No genotype is predicted by a model that saw its ratings, so the rated and the unrated compete
    on equal terms, and the rated ones test the index.
    """
    datasets = population.datasets
    values, faults = zip(*(_predict(population, d, entry, folds) for d in datasets), strict=True)
    reasons = np.array([next(filter(None, row), "") for row in zip(*faults, strict=True)])
    names, used = np.unique(population.genotypes), reasons == ""
    if not used.any():
        raise UserError(f"No row can be scored. {reasons[0]}")
    predicted = np.column_stack(
        [_means(names, population.genotypes[used], v[used]) for v in values]
    )
    rated = np.column_stack([_means(names, np.asarray(d.individuals), d.target) for d in datasets])
    centres, scales = np.array([(d.target.mean(), d.target.std()) for d in datasets]).T
    shares = population.weights / np.abs(population.weights).sum()
    index, panel_index = (((means - centres) / scales) @ shares for means in (predicted, rated))
    order = np.argsort(-index, kind="stable")
    members = names[order, None] == population.genotypes
    return Ranking(
        population,
        names[order],
        (members & used).sum(axis=1),
        index[order],
        panel_index[order],
        predicted[order],
        rated[order],
        tuple(" ".join(reasons[own & ~used]) for own in members),
    )


def _predict(
    population: Population, data: Dataset, entry: ModelEntry, folds: Folds
) -> tuple[Floats, list[str]]:
    """Return each row's prediction, and why it is not to be trusted, or ""."""
    estimator, rows = entry.build(folds.seed), population.rows
    held_out = cross_validate(estimator, data.rows, data.target, data.groups, folds)
    predicted = predict_rows(fit_model(estimator, data.rows, data.target, data.groups), rows)
    for fold, model in enumerate(held_out.models):
        unseen = np.isin(population.genotypes, np.asarray(data.individuals)[held_out.folds == fold])
        predicted[unseen] = predict_rows(model, rows[unseen])

    domain = fit_domain(data.rows, [header_input(name) for name in data.inputs], data.groups)
    ruler, allowed = Ruler(domain.extents), measure_tolerances(data.rows, [held_out])[-1].unmeasured
    faults = []
    for row, line in zip(rows, population.lines, strict=True):
        if (gaps := np.isnan(row).sum()) > allowed:
            fault: str | None = f"{gaps} inputs are missing, and the model can spare {allowed}."
        else:
            fault = domain.fault(row, ruler.measure(row), data.inputs)
        faults.append(f"Line {line}: {fault}" if fault else "")
    return predicted, faults


def _means(names: Target, genotypes: Target, values: Floats) -> Floats:
    """Return the mean of each of the sorted `names`, or NaN if it has no value."""
    return group_means(values, np.searchsorted(names, genotypes), len(names))
