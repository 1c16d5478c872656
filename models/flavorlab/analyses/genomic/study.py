"""Genomic against metabolomic prediction, on the same individuals and the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from flavorlab.analyses.compare.study import Result, ValidationPlan, require_success
from flavorlab.analyses.network.linking import Genotypes, id_key
from flavorlab.analyses.trials import NEVER_HELD_OUT, Trial
from flavorlab.data.dataset import MIN_ROWS, Dataset
from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.metabolomic.rkhs import KernelBlup
from flavorlab.estimators.metabolomic.standardised import Standardised
from flavorwatch.arrays import Mask
from flavorwatch.errors import UserError
from flavorwatch.tables.reading import read_table
from flavorwatch.wording import Notes

GBLUP = ModelEntry("gblup", Task.REGRESSION, "GBLUP", lambda *_: Standardised(KernelBlup("linear")))
MOST_MARKERS = 200_000
GENOMIC, METABOLOMIC, METABOLOMIC_ALL = "genomic", "metabolomic", "metabolomic, all rows"


@dataclass(frozen=True)
class GenomicComparison:
    """One target's results by source of information, tested on the `typed` individuals."""

    dataset: Dataset
    typed: int
    results: dict[str, Result]


def read_markers(path: Path, individual: str) -> Genotypes:
    """Read a table with one individual a row, named in the column `individual` or the first."""
    return Genotypes(read_table(path, keys=[individual]), individual, max_markers=MOST_MARKERS)


def untyped_notes(datasets: Sequence[Dataset], genotypes: Genotypes) -> list[str]:
    """Name the rated individuals that have no markers, as a misspelt id has none."""
    ids = (name for data in datasets for name in np.asarray(data.individuals).tolist())
    notes = Notes()
    notes.name(
        "Not tested, for want of markers", (i for i in ids if id_key(i) not in genotypes.rows)
    )
    return notes


def compare_genomic(
    datasets: Sequence[Dataset], genotypes: Genotypes, entry: ModelEntry, protocol: ValidationPlan
) -> list[GenomicComparison]:
    """Compare GBLUP with `entry`. Each dataset must name its individuals.

    Where some individuals lack markers, `entry` also gets a turn with them in its training rows.
    """
    plans, typed = {}, {}
    for data in datasets:
        ids = np.asarray(data.individuals)
        places = np.array([genotypes.rows.get(id_key(name), -1) for name in ids])
        known = places >= 0
        typed[data.target_name] = len(set(places[known]))
        if typed[data.target_name] < MIN_ROWS:
            raise UserError(
                f"{genotypes.table.source} has markers for {typed[data.target_name]} of the "
                f"individuals with {data.target_name!r}, and a model needs {MIN_ROWS}. "
                "Check that both tables spell the ids alike."
            )
        shared = data.where(known)
        markers = replace(shared, inputs=(), rows=genotypes.dosages[places[known]])
        plans[data.target_name, GENOMIC] = protocol.trials(GBLUP, markers)
        plans[data.target_name, METABOLOMIC] = trials = protocol.trials(entry, shared)
        if not known.all():
            plans[data.target_name, METABOLOMIC_ALL] = [_widened(t, data, known) for t in trials]
    results = protocol.run(plans)
    comparisons = []
    for data in datasets:
        own = {source: r for (name, source), r in results.items() if name == data.target_name}
        for source, result in own.items():
            require_success(f"The {source} model", data, result)
        comparisons.append(GenomicComparison(data, typed[data.target_name], own))
    return comparisons


def _widened(trial: Trial, data: Dataset, known: Mask) -> Trial:
    folds = np.full(len(known), NEVER_HELD_OUT)
    folds[known] = trial.folds
    return replace(trial, rows=data.rows, target=data.target, groups=data.groups, folds=folds)
