"""Many passes of cross-validation, in parallel by the fold, each saved as it ends."""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import joblib
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from flavorlab.estimators.entry import ModelEntry
from flavorlab.validation.crossvalidation import HeldOut
from flavorlab.validation.fitting import fit_model, predict_rows
from flavorlab.validation.folds import Groups, Target, is_classes
from flavorwatch.arrays import Floats, Ints, Mask
from flavorwatch.errors import UserError

NEVER_HELD_OUT = -1
LIBRARIES = ("numba", "numpy", "scikit-learn", "scipy", "xgboost-cpu")

# Told the number of fits that are done, and their total.
Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Trial:
    """One model on one set of folds. Only rows in `trainable`, if given, are trained on."""

    entry: ModelEntry
    rows: Floats
    target: Target
    groups: Groups
    folds: Ints
    seed: int
    trainable: Mask | None = None

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    def training(self, fold: int) -> Mask:
        """Return which rows train the model that predicts `fold`."""
        others: Mask = self.folds != fold
        return others if self.trainable is None else others & self.trainable

    def key(self) -> str:
        """Return a hash of all that the result depends on, down to the code."""
        settings = {**vars(self), "entry": (self.entry.name, self.entry.task.value)}
        return str(joblib.hash((settings, _code_version()), hash_name="sha1"))


@dataclass(frozen=True)
class Outcome:
    """A trial's predictions, or else the reason why the model failed."""

    held_out: HeldOut | None
    converged: bool = True
    failure: str = ""


def run_trials(
    trials: Sequence[Trial], saved: Path | None = None, progress: Progress = lambda *_: None
) -> list[Outcome]:
    """Run the trials, but for those whose results are in the folder `saved`."""
    paths = [saved and saved / f"{trial.key()}.npz" for trial in trials]
    known = [_load(trial, path) for trial, path in zip(trials, paths, strict=True)]
    pending = [trial for trial, outcome in zip(trials, known, strict=True) if not outcome]
    fits = _fits(pending, sum(trial.fold_count for trial in trials), progress)
    outcomes = [
        outcome or _gather(trial, list(islice(fits, trial.fold_count)), path)
        for trial, outcome, path in zip(trials, known, paths, strict=True)
    ]
    # Running off the end lets the pool close in good order.
    next(fits, None)
    return outcomes


@dataclass(frozen=True)
class _Fit:
    predicted: Floats
    converged: bool = True
    failure: str = ""


def _fits(trials: Sequence[Trial], total: int, progress: Progress) -> Iterator[_Fit]:
    tasks = (
        joblib.delayed(_fit)(trial.entry.build(trial.seed), trial, fold)
        for trial in trials
        for fold in range(trial.fold_count)
    )
    done = total - sum(trial.fold_count for trial in trials)
    progress(done, total)
    for count, fit in enumerate(joblib.Parallel(return_as="generator")(tasks), done + 1):
        progress(count, total)
        yield fit


def _fit(estimator: BaseEstimator, trial: Trial, fold: int) -> _Fit:
    train = trial.training(fold)
    groups = None if trial.groups is None else trial.groups[train]
    classes = np.unique(trial.target) if is_classes(trial.target) else None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            model = fit_model(estimator, trial.rows[train], trial.target[train], groups)
            predicted = predict_rows(model, trial.rows[trial.folds == fold], classes)
        # One model that cannot take this table must not cost the user the others.
        except (UserError, ValueError) as error:
            return _Fit(np.empty(0), failure=str(error).strip().split("\n")[0] or repr(error))
    failure = "" if np.isfinite(predicted).all() else "It predicted values that are not finite."
    return _Fit(predicted, not any(w.category is ConvergenceWarning for w in caught), failure)


def _gather(trial: Trial, fits: Sequence[_Fit], path: Path | None) -> Outcome:
    if failures := [fit.failure for fit in fits if fit.failure]:
        return Outcome(None, failure=failures[0])
    predicted = np.full((len(trial.rows), *fits[0].predicted.shape[1:]), np.nan)
    for fold, fit in enumerate(fits):
        predicted[trial.folds == fold] = fit.predicted
    converged = all(fit.converged for fit in fits)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, predicted=predicted, converged=converged)
    return _outcome(trial, predicted, converged)


def _load(trial: Trial, path: Path | None) -> Outcome | None:
    if path is None:
        return None
    try:
        with path.open("rb") as file, np.load(file) as saved:
            return _outcome(trial, saved["predicted"], bool(saved["converged"]))
    # The archive's checksums catch a file that an interruption cut short.
    except (FileNotFoundError, BadZipFile, EOFError, ValueError):
        return None


def _outcome(trial: Trial, predicted: Floats, converged: bool) -> Outcome:
    held = trial.folds != NEVER_HELD_OUT
    return Outcome(HeldOut(trial.target[held], predicted[held], trial.folds[held], ()), converged)


@cache
def _code_version() -> str:
    digest = hashlib.sha256(" ".join(map(version, LIBRARIES)).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
