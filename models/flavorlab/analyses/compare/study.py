"""Repeated, nested cross-validation of several models on the same folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.stats import t

from flavorlab.analyses.trials import Outcome, Progress, Trial, run_trials
from flavorlab.data.dataset import Dataset
from flavorlab.estimators.entry import ModelEntry, Task
from flavorlab.estimators.registry import entries, find_entry
from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.folds import Folds, Target, group_numbers, is_grouped
from flavorwatch.arrays import Floats
from flavorwatch.errors import UserError

SIGNIFICANCE = 0.05
Key = TypeVar("Key")


@dataclass(frozen=True)
class Result:
    """One model's repeats. If any of them failed, it has a `failure` and no scores."""

    outcomes: Sequence[Outcome]

    @property
    def failure(self) -> str:
        return next((outcome.failure for outcome in self.outcomes if outcome.failure), "")

    @property
    def passes(self) -> list[HeldOut]:
        return [o.held_out for o in self.outcomes if o.held_out and not self.failure]

    @cached_property
    def metrics(self) -> dict[str, Floats]:
        """Each metric's value in each repeat."""
        repeats = [held_out.metrics() for held_out in self.passes]
        return {name: np.array([r[name] for r in repeats]) for one in repeats[:1] for name in one}

    def mean(self, metric: str) -> float:
        return float(self.metrics[metric].mean()) if self.metrics else np.nan

    def deviation(self, metric: str) -> float:
        """Return the standard deviation between repeats, or NaN for want of two."""
        return float(self.metrics[metric].std(ddof=1)) if len(self.passes) > 1 else np.nan

    def losses(self) -> Floats:
        """Return each row's squared error, or rate of wrong classes, over the repeats."""
        losses = [
            (one.predicted - one.truth) ** 2 if one.classes is None else called(one) != one.truth
            for one in self.passes
        ]
        return np.asarray(np.mean(losses, axis=0))


@dataclass(frozen=True)
class ValidationPlan:
    """How to cross-validate, where to save finished passes, and how to report progress."""

    folds: int = 10
    repeats: int = 1
    seed: int = 0
    saved: Path | None = None
    progress: Progress = lambda done, total: None

    def trials(self, entry: ModelEntry, data: Dataset) -> list[Trial]:
        """Return one trial a repeat. The folds depend on the dataset alone, not on the model."""
        return [
            Trial(entry, data.rows, data.target, data.groups, folds, seed)
            for seed in range(self.seed, self.seed + self.repeats)
            for folds in [Folds(self.folds, seed).assign(data.target, data.groups)]
        ]

    def run(self, plans: Mapping[Key, Sequence[Trial]]) -> dict[Key, Result]:
        trials = [trial for plan in plans.values() for trial in plan]
        outcomes = iter(run_trials(trials, self.saved, self.progress))
        return {key: Result(list(islice(outcomes, len(plan)))) for key, plan in plans.items()}


@dataclass(frozen=True)
class Comparison:
    """One target's results by model, the best first.

    With groups, `results` keeps each in one fold, and `random` is what ignoring them would claim.
    """

    dataset: Dataset
    results: dict[str, Result]
    random: dict[str, Result]

    @property
    def metric(self) -> str:
        return headline_metric(self.dataset)

    @property
    def best(self) -> str:
        return next(iter(self.results))

    def trails_best(self, model: str) -> bool:
        """Tell whether a model errs more than the best, by a paired t-test over the groups."""
        extra = self.results[model].losses() - self.results[self.best].losses()
        by_group = np.bincount(group_numbers(self.dataset.groups, len(extra)), extra)
        error = by_group.std(ddof=1) / np.sqrt(len(by_group))
        return bool(by_group.mean() > error * t.isf(SIGNIFICANCE, len(by_group) - 1))


def compare_models(
    datasets: Sequence[Dataset], names: Sequence[str], protocol: ValidationPlan
) -> list[Comparison]:
    """Compare the named models, or all that suit each target if none is named."""
    chosen = choose_entries(datasets, names)
    results = protocol.run(
        {
            (data.target_name, entry.name, random): protocol.trials(
                entry, replace(data, groups=None) if random else data
            )
            for data in datasets
            for entry in chosen[data.task]
            for random in ([False, True] if is_grouped(data.groups) else [False])
        }
    )
    comparisons = []
    for data in datasets:
        name = data.target_name
        own = {m: r for (of, m, ungrouped), r in results.items() if of == name and not ungrouped}
        random = {m: r for (of, m, ungrouped), r in results.items() if of == name and ungrouped}
        scores = {m: np.nan_to_num(r.mean(headline_metric(data)), nan=-2) for m, r in own.items()}
        ranked = {m: own[m] for m in sorted(own, key=lambda m: -scores[m])}
        comparisons.append(Comparison(data, ranked, random))
        require_success(comparisons[-1].best, data, ranked[comparisons[-1].best])
    return comparisons


def choose_entries(
    datasets: Sequence[Dataset], names: Sequence[str]
) -> dict[Task, list[ModelEntry]]:
    """Return each task's models. Among targets of both kinds, a name need suit only one."""
    tasks = list(dict.fromkeys(data.task for data in datasets))
    chosen = {}
    for task in tasks:
        elsewhere = {name for other in tasks for name in entries(other)} - set(entries(task))
        suited = [name for name in names if name not in elsewhere] or names or entries(task)
        chosen[task] = [find_entry(name, task) for name in dict.fromkeys(suited)]
    return chosen


def headline_metric(dataset: Dataset) -> str:
    """Return the metric that leads. The paper's `r` does so only without `--group`."""
    if dataset.task is Task.CLASSIFICATION:
        return "accuracy"
    return "r" if dataset.individuals is None else "r_pooled"


def called(held_out: HeldOut) -> Target:
    """Return each row's predicted value, or its likeliest class."""
    classes = held_out.classes
    return held_out.predicted if classes is None else classes[held_out.predicted.argmax(axis=1)]


def require_success(model: str, dataset: Dataset, result: Result) -> None:
    """Raise a `UserError` with the reason if a model could not be fitted."""
    if result.failure:
        raise UserError(f"{model} cannot be fitted to {dataset.target_name!r}: {result.failure}")
